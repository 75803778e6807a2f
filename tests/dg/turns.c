/* A sector of a ring, whose periodicity is a rotation, against the whole ring. */
#include "dg/problem.h"

enum { SECTORS = 5, RADIAL = 3, AROUND = 2, AXIAL = 2 };

/* By `angle` about the ring's axis: z in 2-D, and in 3-D one that lies along no coordinate axis. */
static void rotate(int dimension, double angle, double *x)
{
    static const double upright[] = {0, 0, 1}, oblique[] = {2.0 / 7, -3.0 / 7, 6.0 / 7};
    const double *k = dimension == 3 ? oblique : upright;
    const double v[3] = {x[0], x[1], dimension == 3 ? x[2] : 0};
    const double along = k[0] * v[0] + k[1] * v[1] + k[2] * v[2];
    for (int i = 0; i < (dimension == 3 ? 3 : 2); i++) {
        const int j = (i + 1) % 3, l = (i + 2) % 3;
        x[i] = v[i] * cos(angle) + (k[j] * v[l] - k[l] * v[j]) * sin(angle) +
               k[i] * along * (1 - cos(angle));
    }
}

/* The box's last coordinate is the angle. */
static void roll(void *data, double *x)
{
    const int dimension = *(const int *)data;
    const double angle = x[dimension - 1];
    x[dimension - 1] = 0;
    x[0] += 2;
    if (dimension == 3) {
        x[2] = -x[1];
        x[1] = 0;
    }
    rotate(dimension, angle, x);
}

/* The sectors' cells follow each other, and each has the problem's values with vectors turned. */
static elstar_vector *repeat(const scheme *s, elstar_layout *layout, int sectors, bool of_fields)
{
    const problem *p = s->problem;
    const int components = of_fields ? p->law->fields : p->law->variables;
    const data *all = data_of_nans(layout);
    for (int64_t node = 0; node < sectors * p->node_count; node++) {
        const int64_t sector = node / p->node_count, own = node % p->node_count;
        double values[MOST_VALUES] = {0}, *fields = values + p->law->variables;
        for (int k = 0; k < p->law->variables; k++)
            values[k] = p->u[entry_of(p, p->law->variables, own, k)];
        for (int k = 0; k < p->law->fields; k++)
            fields[k] = p->fields[entry_of(p, p->law->fields, own, k)];
        for (int v = 0; v < s->law.vector_count; v++)
            rotate(p->dimension, 2 * M_PI * (double)sector / SECTORS, values + s->law.vectors[v]);
        for (int k = 0; k < components; k++)
            all->values[entry_of(p, components, node, k)] = (of_fields ? fields : values)[k];
    }
    assert_ok(elstar_vector_write(all->vector, all->length, all->values));
    return all->vector;
}

static const double *rate_on(const problem *p, elstar_runtime *runtime, int sectors, int batches)
{
    const int last = p->dimension - 1;
    elstar_box_options box = {
        .size = sizeof box, .dimension = p->dimension, .cells = {RADIAL, AXIAL}, .upper = {1, 1}};
    box.cells[last] = (int64_t)sectors * AROUND;
    box.upper[last] = 2 * M_PI * sectors / SECTORS;
    box.periodic[last] = true;
    scheme *s = scheme_describe(p, runtime);
    s->options.boundary_count = 0;
    s->options.batch_count = batches;
    s->options.map = roll;
    s->options.data = (void *)&p->dimension;
    assert_ok(elstar_dg_create(runtime, make_box(&box), &s->options, &s->dg));
    DEFER(elstar_dg_destroy, s->dg);
    s->info.size = sizeof s->info;
    assert_ok(elstar_dg_describe(s->dg, &s->info));
    assert_ok(elstar_dg_set_fields(s->dg, repeat(s, s->info.field_layout, sectors, true)));
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    assert_ok(elstar_dg_apply(s->dg, 0, repeat(s, s->info.layout, sectors, false), rate));
    return vector_values(rate);
}

/* The law has no symmetry, so only the ring's first sector compares. Noise blends each of its cells
 * fully, whatever the sensor makes of their turned neighbours. */
static void a_sector_has_the_rate_of_the_whole_ring(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const lattice *cells = LATTICE(.dimension = dimension, .extent = {RADIAL, AROUND, AXIAL});
        problem *p = PROBLEM(cells, FULL_LAW, .degree = 3);
        for (int64_t i = 0; i < p->length; i++)
            p->u[i] = 1 + test_random() / 2;
        const double *expected = rate_on(p, test_runtime(*state), SECTORS, 1);
        for (int batches = 1; batches <= 7; batches += 3)
            assert_all_close(p->length, rate_on(p, test_runtime(*state), 1, batches), expected,
                             1e-12);
    }
}

int main(void)
{
    TEST_ON_DEVICES(a_sector_has_the_rate_of_the_whole_ring);
    return test_run();
}
