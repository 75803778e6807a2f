/* The work on whole cells around a stage: the survey, the sensor and the limiter. A team shares out
 * the nodes. On a GPU it is one warp on one cell, and on a CPU one thread on a group of cells. */
#define DG_FOR_TEAM(i, count) for (int i = DG_RANK; i < (count); i += DG_TEAM)

/* It drops a NaN in `candidate`. */
ELSTAR_STAGE dg_value dg_larger(dg_value candidate, dg_value so_far)
{
    return dg_select(candidate > so_far, candidate, so_far);
}

ELSTAR_STAGE dg_value dg_team_largest(dg_value value)
{
    for (int distance = DG_TEAM / 2; distance > 0; distance /= 2)
        value = dg_larger(dg_team_swap(value, distance), value);
    return value;
}

ELSTAR_STAGE dg_value dg_team_sum(dg_value value)
{
    for (int distance = DG_TEAM / 2; distance > 0; distance /= 2)
        value += dg_team_swap(value, distance);
    return value;
}

/* A warp would wait for the state, and then again for the metric terms of each direction. */
ELSTAR_STAGE void dg_expect_geometry(const struct dg_cells *cells, int node)
{
    DG_FOR(c, DG_DIMENSION * DG_DIMENSION)
        DG_EXPECT(cells->metrics, c * DG_NODES + node);
    DG_EXPECT(cells->inverse_jacobian, node);
}

/* w J */
ELSTAR_STAGE dg_value dg_mass(const struct dg_cells *cells, int node)
{
    dg_value mass = 1 / DG_AT(cells->inverse_jacobian, node);
    DG_FOR(r, DG_DIMENSION)
        mass *= dg_weights[node / dg_stride(r) % DG_N];
    return mass;
}

/* ---- Survey: checks the state, and finds how fast waves cross each cell ---- */

ELSTAR_STAGE dg_mask dg_is_rate(dg_value value)
{
    return (value >= 0) & (value < (elstar_scalar)INFINITY);
}

/* Fills rates[direction], and says where they are all numbers that a speed can be. */
ELSTAR_STAGE dg_mask dg_rates(struct dg_law *law, const struct dg_cells *cells, int node,
                              const dg_value *given, dg_value *rates)
{
    dg_mask good = dg_splat(0) == 0;
    dg_value q[DG_PREPARED];
    dg_prepare(law, given, q);
    DG_FOR(r, DG_DIMENSION) {
        dg_value n[DG_DIMENSION], speed = dg_splat(0);
#ifdef ELSTAR_DG_WAVE_SPEED
        dg_read(cells->metrics, r * DG_DIMENSION, DG_DIMENSION, node, n);
        DG_CALL(ELSTAR_DG_WAVE_SPEED, law, &speed, 0, DG_IN(q), DG_IN(n));
#endif
        rates[r] = speed * DG_AT(cells->inverse_jacobian, node);
        good &= dg_is_rate(speed);
    }
    return good;
}

/* The diffusivity times a bound on |Σ_r ±Ja^r|² / J², which is exact where the Ja^r are at right
 * angles. */
ELSTAR_STAGE dg_value dg_diffusion_rate(struct dg_law *law, const struct dg_cells *cells, int node,
                                        const dg_value *given)
{
    dg_value rate = dg_splat(0);
#ifdef ELSTAR_DG_DIFFUSIVITY
    dg_value q[DG_PREPARED], metrics[DG_DIMENSION * DG_DIMENSION], diffusivity;
    dg_prepare(law, given, q);
    DG_CALL(ELSTAR_DG_DIFFUSIVITY, law, &diffusivity, 0, DG_IN(q));
    dg_read(cells->metrics, 0, DG_DIMENSION * DG_DIMENSION, node, metrics);
    DG_FOR(c, DG_DIMENSION * DG_DIMENSION)
        metrics[c] *= DG_AT(cells->inverse_jacobian, node);
    DG_FOR(r, DG_DIMENSION)
        DG_FOR(s, DG_DIMENSION) {
            dg_value product = dg_splat(0);
            DG_FOR(axis, DG_DIMENSION)
                product += metrics[r * DG_DIMENSION + axis] * metrics[s * DG_DIMENSION + axis];
            rate += dg_larger(product, -product);
        }
    rate *= diffusivity;
#endif
    return rate;
}

#ifdef ELSTAR_DG_OUTER_STATE
/* Raises largest[direction] to the rates of the states beyond one side. A state that is bad only
 * because the inner one is has nothing to report. */
ELSTAR_STAGE void dg_survey_beyond(const struct dg_arguments *a, struct dg_law *law,
                                   const struct dg_cells *cells, int side, dg_value *largest)
{
    struct dg_boundary boundary = dg_no_boundary();
    for (int lane = 0; lane < cells->width; lane++) {
        const struct dg_link *link = &a->links[(int64_t)(cells->start + lane) * DG_SIDES + side];
        if (link->kind == DG_LINK_BOUNDARY)
            dg_put_on_boundary(&boundary, lane, link->index);
    }
    if (boundary.any_lane < 0)
        return;
    DG_FOR_TEAM(i, DG_FACE) {
        const int node = dg_side_node(side, i);
        struct dg_boundary_node at;
        dg_value given[DG_GIVEN], q[DG_PREPARED], outer[DG_VARIABLES], rates[DG_DIMENSION];
        dg_read_given(cells, node, given);
        const dg_mask is_bad_inside = dg_is_unphysical(law, given);
        dg_prepare(law, given, q);
        dg_view_boundary(a, cells, &boundary, side, node, q, &at);
        DG_CALL(ELSTAR_DG_OUTER_STATE, law, outer, 0, DG_IN_BOUNDARY(&at));
        DG_FOR(v, DG_VARIABLES)
            given[v] = dg_select(boundary.lanes, outer[v], given[v]);
        const dg_mask has_rates = dg_rates(law, cells, node, given, rates);
        DG_FOR(r, DG_DIMENSION)
            largest[r] = dg_larger(rates[r], largest[r]);
        const dg_mask is_good = has_rates & (dg_is_unphysical(law, given) == 0);
        dg_report(a, cells, node, is_good | is_bad_inside | (boundary.lanes == 0),
                  DG_NO_OUTER_STATE);
    }
}
#endif

ELSTAR_STAGE void dg_survey(const struct dg_arguments *a, struct dg_law *law,
                            const struct dg_cells *cells)
{
    dg_value given[DG_GIVEN], rates[DG_DIMENSION], largest[DG_DIMENSION], sum = dg_splat(0);
    dg_value diffusion = dg_splat(0);
    dg_mask suspect = dg_splat(0) != 0;
    DG_FOR(r, DG_DIMENSION)
        largest[r] = dg_splat(0);
    DG_FOR_TEAM(node, DG_NODES) {
        dg_expect_geometry(cells, node);
        dg_read_given(cells, node, given);
        suspect |= dg_is_unphysical(law, given) | (dg_rates(law, cells, node, given, rates) == 0);
        DG_FOR(r, DG_DIMENSION)
            largest[r] = dg_larger(rates[r], largest[r]);
        const dg_value own = dg_diffusion_rate(law, cells, node, given);
        suspect |= dg_is_rate(own) == 0;
        diffusion = dg_larger(own, diffusion);
    }
#ifdef ELSTAR_DG_OUTER_STATE
    DG_FOR_ROLLED(side, DG_SIDES)
    dg_survey_beyond(a, law, cells, side, largest);
#endif
    if (DG_GRADIENTS > 0)
        sum = (elstar_scalar)a->diffusion_weight * dg_team_largest(diffusion);
    DG_FOR(r, DG_DIMENSION)
        sum += dg_team_largest(largest[r]);
    for (int lane = 0; DG_RANK == 0 && lane < cells->width; lane++)
        dg_keep_rate(a->findings, DG_LANE(sum, lane));
    if (!dg_any(suspect))
        return;
    DG_FOR_TEAM(node, DG_NODES) {
        dg_diagnose(a, law, cells, node);
        dg_read_given(cells, node, given);
        dg_report(a, cells, node, dg_rates(law, cells, node, given, rates), DG_NO_WAVE_SPEED);
        dg_report(a, cells, node, dg_is_rate(dg_diffusion_rate(law, cells, node, given)),
                  DG_NO_DIFFUSIVITY);
    }
}

/* ---- Sensor: how much of a cell's energy is in its highest modes ---- */

#ifdef ELSTAR_DG_SENSOR
ELSTAR_STAGE void dg_to_modes(dg_value *values)
{
    for (int r = 0; r < DG_DIMENSION; r++) {
        dg_team_barrier();
        DG_FOR_TEAM(line, DG_FACE) {
            dg_value nodal[DG_N], *first = values + dg_line_start(r, line);
            DG_FOR(i, DG_N)
                nodal[i] = first[i * dg_stride(r)];
            DG_FOR(k, DG_N) {
                dg_value sum = dg_splat(0);
                DG_FOR(i, DG_N)
                    sum += dg_modal[k * DG_N + i] * nodal[i];
                first[k * dg_stride(r)] = sum;
            }
        }
    }
    dg_team_barrier();
}

/* From the energies of the modes whose largest index is the degree, one less, and any other. */
ELSTAR_STAGE double dg_blend_of(double top, double next, double rest, double limit)
{
    const double threshold = ELSTAR_THRESHOLD;
    const double first = top > 0 ? top / (top + next + rest) : 0;
    const double second = next > 0 && DG_N > 2 ? next / (next + rest) : 0;
    const double energy = first > second ? first : second;
    const double blend = 1 / (1 + exp(-log(9999.0) * (energy - threshold) / threshold));
    return blend < 0.001 ? 0 : blend < limit ? blend : limit;
}

/* `modes` is the team's room for one value at each node. */
ELSTAR_STAGE void dg_sense(const struct dg_arguments *a, struct dg_law *law,
                           const struct dg_cells *cells, dg_value *modes)
{
    DG_FOR_TEAM(node, DG_NODES) {
        dg_value given[DG_GIVEN], q[DG_PREPARED], value;
        dg_read_given(cells, node, given);
        dg_prepare(law, given, q);
        DG_CALL(ELSTAR_DG_SENSOR, law, &value, 0, DG_IN(q));
        modes[node] = value;
    }
    dg_to_modes(modes);
    dg_value energies[3] = {dg_splat(0), dg_splat(0), dg_splat(0)};
    DG_FOR_TEAM(mode, DG_NODES) {
        int below_top = 2;
        DG_FOR(r, DG_DIMENSION) {
            const int below = DG_N - 1 - mode / dg_stride(r) % DG_N;
            below_top = below < below_top ? below : below_top;
        }
        DG_FOR(i, 3)
            if (i == below_top)
                energies[i] += modes[mode] * modes[mode];
    }
    DG_FOR(i, 3)
        energies[i] = dg_team_sum(energies[i]);
    for (int lane = 0; DG_RANK == 0 && lane < cells->width; lane++)
        ((elstar_scalar *)a->blend)[cells->start + lane] =
            (elstar_scalar)dg_blend_of(DG_LANE(energies[0], lane), DG_LANE(energies[1], lane),
                                       DG_LANE(energies[2], lane), a->shock_limit);
}
#endif

/* ---- Limiter: Zhang and Shu's scaling towards the mean ---- */

ELSTAR_STAGE void dg_find_least(struct dg_law *law, const struct dg_cells *cells, dg_value *least)
{
    DG_FOR(b, DG_POSITIVE)
        least[b] = dg_splat(INFINITY);
    DG_FOR_TEAM(node, DG_NODES) {
        dg_value given[DG_GIVEN], values[DG_POSITIVE + 1];
        dg_read_given(cells, node, given);
        dg_positive(law, given, values);
        DG_FOR(b, DG_POSITIVE)
            least[b] = dg_select(values[b] < least[b], values[b], least[b]);
    }
    DG_FOR(b, DG_POSITIVE)
        least[b] = -dg_team_largest(-least[b]);
}

ELSTAR_STAGE void dg_find_mean(const struct dg_cells *cells, dg_value *mean)
{
    dg_value measure = dg_splat(0), given[DG_GIVEN];
    DG_FOR(c, DG_GIVEN)
        mean[c] = dg_splat(0);
    DG_FOR_TEAM(node, DG_NODES) {
        const dg_value mass = dg_mass(cells, node);
        dg_read_given(cells, node, given);
        measure += mass;
        DG_FOR(c, DG_GIVEN)
            mean[c] += mass * given[c];
    }
    measure = dg_team_sum(measure);
    DG_FOR(c, DG_GIVEN)
        mean[c] = dg_team_sum(mean[c]) / measure;
}

/* Says whether it has changed u. */
ELSTAR_STAGE bool dg_limit(const struct dg_arguments *a, struct dg_law *law,
                           const struct dg_cells *cells)
{
    const elstar_scalar floor = (elstar_scalar)a->floor;
    dg_value least[DG_POSITIVE + 1], mean[DG_GIVEN], at_mean[DG_POSITIVE + 1];
    bool changed = false;
    dg_find_least(law, cells, least);
    for (int b = 0; b < DG_POSITIVE; b++) {
        const dg_mask is_low = least[b] < floor;
        if (!dg_any(is_low))
            continue;
        if (!changed) {
            dg_find_mean(cells, mean);
            dg_positive(law, mean, at_mean);
        }
        const dg_value theta = dg_select(
            at_mean[b] > floor, (at_mean[b] - floor) / (at_mean[b] - least[b]), dg_splat(0));
        DG_FOR_TEAM(node, DG_NODES)
            DG_FOR(v, DG_VARIABLES) {
                const dg_value u = DG_AT(cells->u, v * DG_NODES + node);
                DG_AT(cells->u, v * DG_NODES + node) =
                    dg_select(is_low, mean[v] + theta * (u - mean[v]), u);
            }
        changed = true;
        if (b + 1 < DG_POSITIVE)
            dg_find_least(law, cells, least);
    }
    return changed;
}
