/* Contracts one line of values with a 1-D basis, for both kinds of device. A fused_lane is one
 * scalar on a GPU and a vector of elements on a CPU. Every size is a constant once these are
 * inlined, so the loops vanish and the lines live in registers. */

/* Its part of fused_table: values and derivatives as [point][node], both again folded, weights. */
struct fused_basis {
    int nodes, points;
    bool folded;     /* use the matrices' symmetry, which halves the multiplications */
    bool collocated; /* the values are the identity */
    bool linear;     /* a line is its first node plus a multiple of the difference */
    int table;
};

ELSTAR_STAGE elstar_scalar fused_entry(const struct fused_basis basis, bool derivative, bool folded,
                                       int point, int node)
{
    return fused_table[basis.table +
                       ((2 * folded + derivative) * basis.points + point) * basis.nodes + node];
}

ELSTAR_STAGE elstar_scalar fused_weight(const struct fused_basis basis, int point)
{
    return fused_table[basis.table + 4 * basis.points * basis.nodes + point];
}

ELSTAR_STAGE void fused_copy_line(int length, const fused_lane *from, int from_stride,
                                  fused_lane *to, int to_stride)
{
    ELSTAR_UNROLL
    for (int i = 0; i < length; i++)
        to[i * to_stride] = from[i * from_stride];
}

/* Sums of mirrored pairs go to the first half, and differences to the second. */
ELSTAR_STAGE void fused_fold(int length, const fused_lane *line, fused_lane *folded)
{
    ELSTAR_UNROLL
    for (int i = 0; i < (length + 1) / 2; i++) {
        const fused_lane low = line[i], high = line[length - 1 - i];
        folded[length - 1 - i] = low - high;
        folded[i] = 2 * i + 1 == length ? low : low + high;
    }
}

/* Part of a row of a matrix times a line. */
ELSTAR_STAGE fused_lane fused_row(const struct fused_basis basis, bool derivative, bool folded,
                                  int point, int first, int end, const fused_lane *line)
{
    fused_lane sum = fused_entry(basis, derivative, folded, point, first) * line[first];
    ELSTAR_UNROLL
    for (int node = first + 1; node < end; node++)
        sum += fused_entry(basis, derivative, folded, point, node) * line[node];
    return sum;
}

/* One value of B in, or G in. */
ELSTAR_STAGE fused_lane fused_at(const struct fused_basis basis, bool derivative, int point,
                                 const fused_lane *in)
{
    if (!basis.linear)
        return fused_row(basis, derivative, false, point, 0, basis.nodes, in);
    const fused_lane rise =
        fused_entry(basis, derivative, false, derivative ? 0 : point, 1) * (in[1] - in[0]);
    return derivative ? rise : in[0] + rise;
}

/* out = B in, or G in. `in` is a line of the caller's own, which `out` does not overlap. */
ELSTAR_STAGE void fused_evaluate(const struct fused_basis basis, bool derivative,
                                 const fused_lane *in, fused_lane *out, int stride)
{
    const int P = basis.nodes, Q = basis.points;
    if (basis.collocated && !derivative) {
        fused_copy_line(P, in, 1, out, stride);
    } else if (!basis.folded) {
        ELSTAR_UNROLL
        for (int q = 0; q < Q; q++)
            out[q * stride] = fused_at(basis, derivative, q, in);
    } else {
        fused_lane folded[FUSED_LONGEST_LINE];
        fused_fold(P, in, folded);
        ELSTAR_UNROLL
        for (int q = 0; q < (Q + 1) / 2; q++) {
            const fused_lane even = fused_row(basis, derivative, true, q, 0, (P + 1) / 2, folded);
            const fused_lane odd = fused_row(basis, derivative, true, q, (P + 1) / 2, P, folded);
            if (2 * q + 1 == Q) {
                out[q * stride] = derivative ? odd : even;
            } else {
                out[q * stride] = even + odd;
                out[(Q - 1 - q) * stride] = derivative ? odd - even : even - odd;
            }
        }
    }
}

/* sums (+)= Bᵀ in, or Gᵀ in; still folded if the basis is. */
ELSTAR_STAGE void fused_accumulate(const struct fused_basis basis, bool derivative,
                                   const fused_lane *in, int stride, bool fresh, fused_lane *sums)
{
    const int P = basis.nodes, Q = basis.points;
    ELSTAR_UNROLL
    for (int q = 0; q < (basis.folded ? (Q + 1) / 2 : Q); q++) {
        const bool paired = basis.folded && 2 * q + 1 < Q;
        const fused_lane low = in[q * stride], high = in[(paired ? Q - 1 - q : q) * stride];
        const fused_lane even = !paired ? low : derivative ? low - high : low + high;
        const fused_lane odd = !paired ? low : derivative ? low + high : low - high;
        ELSTAR_UNROLL
        for (int node = 0; node < P; node++) {
            const bool is_odd = 2 * node >= P;
            if (basis.folded && !paired && is_odd != derivative)
                continue; /* the middle row has only one of the two parts */
            const fused_lane term =
                fused_entry(basis, derivative, basis.folded, q, node) * (is_odd ? odd : even);
            sums[node] = fresh && q == 0 ? term : sums[node] + term;
        }
    }
}

/* out = Bᵀ values + Gᵀ derivatives, with either or both. `out` may be where the values are. */
ELSTAR_STAGE void fused_project(const struct fused_basis basis, bool has_values,
                                const fused_lane *values, bool has_derivatives,
                                const fused_lane *derivatives, int stride, fused_lane *out,
                                int out_stride)
{
    const int P = basis.nodes;
    const bool contracts_values = has_values && !basis.collocated;
    if (!contracts_values && !has_derivatives) {
        fused_copy_line(P, values, stride, out, out_stride);
        return;
    }
    fused_lane sums[FUSED_LONGEST_LINE], result[FUSED_LONGEST_LINE];
    if (contracts_values)
        fused_accumulate(basis, false, values, stride, true, sums);
    if (has_derivatives)
        fused_accumulate(basis, true, derivatives, stride, !contracts_values, sums);
    if (basis.folded)
        fused_fold(P, sums, result);
    ELSTAR_UNROLL
    for (int node = 0; node < P; node++) {
        const fused_lane sum = basis.folded ? result[node] : sums[node];
        out[node * out_stride] = has_values && basis.collocated ? values[node * stride] + sum : sum;
    }
}
