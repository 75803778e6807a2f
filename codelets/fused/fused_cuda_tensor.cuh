/* The stages of the fused CUDA kernel in the tensor form.
 *
 * A thread holds one whole line in registers and contracts it; shared memory only turns lines from
 * one direction to the next. Nodes are gathered as lines along y, then come x and z, so that the
 * threads that hold the z-lines at the points read stored data side by side. The axes that a lower
 * dimension lacks are y, then x.
 *
 * Shared memory is a stack of planes for each element. A tensor field has up to three channels for
 * each component, of `depth` planes each: plain, d/dy and d/dx. Sinks lie over sources. That needs
 * no barrier, because around the points each thread keeps to its own column of the stack. The
 * corners of a trilinear source, which all threads read, lie above both. */

namespace elstar_fused_stages
{

constexpr int Q = ELSTAR_POINTS;
constexpr int QX = DIMENSION > 1 ? Q : 1, QY = DIMENSION > 2 ? Q : 1, COLUMNS = QX * QY;
constexpr int ROW = ELSTAR_ROW_STRIDE, PLANE = ELSTAR_PLANE_STRIDE, STACK = ELSTAR_ELEMENT_STRIDE;

/* As enum holding in fused_shape.h. */
enum { HOLD_POINTS, HOLD_NODES, HOLD_IN_SHARED, HOLD_CORNERS };

constexpr int HOLDINGS[] = {ELSTAR_HOLDINGS}, FIRST_PLANES[] = {ELSTAR_FIRST_PLANES},
              DEPTHS[] = {ELSTAR_DEPTHS}, COPY_PLACES[] = {ELSTAR_COPY_PLACES},
              COPY_STRIDES[] = {ELSTAR_COPY_STRIDES};

/* Small elements lie so close in a bulk copy that a warp's threads meet in a few banks. Then the
 * threads do the copying, and leave room between the elements. */
struct padded_copies {
    static ELSTAR_STAGE void copy(scalar *to, const scalar *from)
    {
        if constexpr (ELSTAR_FETCH == FETCH_PADDED)
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                             (uint32_t)__cvta_generic_to_shared(to)),
                         "l"(from), "n"(sizeof(scalar))
                         : "memory");
    }

    /* Before a __syncthreads(). */
    static ELSTAR_STAGE void wait()
    {
        if constexpr (ELSTAR_FETCH == FETCH_PADDED)
            asm volatile("cp.async.wait_all;" ::: "memory");
    }
};

template <int Number, int Kind, int C, int Table, int Value, int Gradient, int P, bool Folded,
          bool Collocated, bool Linear, int Matrices, bool Oriented, int... Rows>
struct field {
    static constexpr bool TENSOR = Kind == FUSED_TENSOR;
    static constexpr int PX = DIMENSION > 1 ? P : 1, PY = DIMENSION > 2 ? P : 1;
    static constexpr int NODES = TENSOR ? PX * PY * P : Kind == FUSED_POINTS ? COLUMNS * Q : 1;
    static constexpr int ENTRY_SETS = Table == FUSED_TABLE_PER_SCALAR ? C : 1;
    static constexpr bool HAS_X = Gradient >= 0 && DIMENSION > 1,
                          HAS_Y = Gradient >= 0 && DIMENSION > 2;
    static constexpr int CHANNELS = Gradient >= 0 ? DIMENSION : 1;
    static constexpr int PLAIN = 0, DY = 1, DX = DIMENSION - 1;
    static constexpr int HOLDING = HOLDINGS[Number], DEPTH = DEPTHS[Number];
    static constexpr int FIRST_PLANE = FIRST_PLANES[Number];
    static constexpr int COPY_PLACE = COPY_PLACES[Number], COPY_STRIDE = COPY_STRIDES[Number];
    static constexpr bool CORNERS = HOLDING == HOLD_CORNERS,
                          AT_NODES = CORNERS || HOLDING == HOLD_NODES;
    /* At the points: d/dz takes the plain channel's place, or follows the channels if there are
     * values too. */
    static constexpr int DZ = Value >= 0 ? CHANNELS : PLAIN;
    static constexpr int LINES = CHANNELS + (Gradient >= 0 && Value >= 0);
    static constexpr int ARRAYS = HOLDING == HOLD_IN_SHARED ? LINES : CORNERS ? 1 : CHANNELS;
    static constexpr int Y_LINES = ELEMENTS * PX * P, Y_ROUNDS = (Y_LINES + THREADS - 1) / THREADS;
    static constexpr int X_LINES = ELEMENTS * QY * P, X_ROUNDS = (X_LINES + THREADS - 1) / THREADS;

    const fused_operand operand;
    const block elements;
    uint32_t entries[Y_ROUNDS][ENTRY_SETS][PY];
    scalar nodes[Y_ROUNDS][C][PY];
    scalar held[C][LINES][AT_NODES ? P : Q];

    static ELSTAR_STAGE fused_basis along(bool present = true)
    {
        return present ? fused_basis{P, Q, Folded, Collocated, Linear, Matrices}
                       : fused_basis{1, 1, false, true, false, 0};
    }

    static ELSTAR_STAGE scalar *array(int e, int c, int channel)
    {
        return shared + e * STACK + (FIRST_PLANE + (c * ARRAYS + channel) * DEPTH) * PLANE;
    }

    /* ---- Restriction, and the contraction along y ---- */

    struct y_line {
        int round, e, first_node, in_shared;
    };

    template <class Body>
    static ELSTAR_STAGE void for_y_lines(Body body)
    {
        ELSTAR_UNROLL
        for (int round = 0; TENSOR && round < Y_ROUNDS; round++) {
            const unsigned line = round * THREADS + threadIdx.x;
            const place<PX, P> own(line);
            if (line < Y_LINES)
                body(y_line{round, own.e, own.outer * PX * PY + own.inner,
                            own.outer * PLANE + own.inner});
        }
    }

    ELSTAR_STAGE const scalar *stored_from(int element) const
    {
        return (const scalar *)operand.data + (int64_t)min(element, elements.end) * C * NODES;
    }

    ELSTAR_STAGE void start_bulk_copy() const
    {
        if (Kind == FUSED_POINTS && bulk_copies::issues())
            bulk_copies::copy(shared + COPY_PLACE, stored_from(elements.first),
                              stored_from(elements.first + ELEMENTS));
    }

    ELSTAR_STAGE void start_padded_copy() const
    {
        constexpr bool COPIES = Kind == FUSED_POINTS && ELSTAR_FETCH == FETCH_PADDED;
        constexpr unsigned SCALARS = C * NODES, PADDING = COPY_STRIDE - SCALARS;
        const unsigned count = min(elements.end - elements.first, ELEMENTS) * SCALARS;
        ELSTAR_UNROLL
        for (unsigned first = 0; COPIES && first < ELEMENTS * SCALARS; first += THREADS) {
            const unsigned i = first + threadIdx.x;
            if (i < count)
                padded_copies::copy(shared + COPY_PLACE + i + i / SCALARS * PADDING,
                                    stored_from(elements.first) + i);
        }
    }

    ELSTAR_STAGE void prefetch_array() const
    {
        if (Kind == FUSED_POINTS && ELSTAR_FETCH == FETCH_TO_CACHE)
            prefetch((const scalar *)operand.data, C * NODES, elements.first, elements.end);
    }

    /* For the block that will take this one's place. */
    ELSTAR_STAGE void prefetch_table() const
    {
        if (Table != FUSED_NO_TABLE)
            prefetch(operand.table, ENTRY_SETS * NODES, elements.first + ELSTAR_AHEAD,
                     elements.end);
    }

    ELSTAR_STAGE void read_table()
    {
        for_y_lines([&](y_line line) {
            const auto table =
                elements.view(operand.table, line.e, ENTRY_SETS * NODES, line.first_node);
            ELSTAR_UNROLL
            for (int set = 0; Table != FUSED_NO_TABLE && set < ENTRY_SETS; set++) {
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++)
                    entries[line.round][set][j] = __ldg(&table[set * NODES + j * PX]);
            }
        });
    }

    /* A sink may keep the entries that a source with the same table has read. */
    template <class Source>
    ELSTAR_STAGE void take_table(const Source &source)
    {
        static_assert(sizeof entries == sizeof source.entries, "the table is the same");
        ELSTAR_UNROLL
        for (int i = 0; i < Y_ROUNDS * ENTRY_SETS * PY; i++)
            (&entries[0][0][0])[i] = (&source.entries[0][0][0])[i];
    }

    ELSTAR_STAGE uint32_t entry(y_line line, int c, int j) const
    {
        return Table == FUSED_NO_TABLE ? ELSTAR_ENTRY_SOLE : entries[line.round][c % ENTRY_SETS][j];
    }

    ELSTAR_STAGE scalar *address(y_line line, int c, int j) const
    {
        scalar *data = (scalar *)operand.data;
        if (Table == FUSED_NO_TABLE)
            return &elements.view(data, line.e, C * NODES, line.first_node)[c * NODES + j * PX];
        return data + (Table == FUSED_TABLE_PER_NODE ? c * operand.component_stride : 0) +
               (entry(line, c, j) & ELSTAR_ENTRY_OFFSET);
    }

    ELSTAR_STAGE void gather()
    {
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++)
                    nodes[line.round][c][j] = __ldg(address(line, c, j));
            }
        });
    }

    ELSTAR_STAGE void y_in() const
    {
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                scalar in[PY];
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++)
                    in[j] = entry(line, c, j) & operand.masked
                                ? 0
                                : orient<Oriented>(entry(line, c, j), nodes[line.round][c][j]);
                scalar *plain = array(line.e, c, PLAIN) + line.in_shared;
                if (CORNERS) {
                    plain[0] = in[0];
                    plain[ROW] = in[PY - 1] - in[0];
                } else
                    fused_evaluate(along(DIMENSION > 2), false, in, plain, ROW);
                if (HAS_Y && !CORNERS)
                    fused_evaluate(along(), true, in, array(line.e, c, DY) + line.in_shared, ROW);
            }
        });
    }

    /* For `Count` components from `first` on, which have the same entries. */
    template <int Count, bool Merges>
    ELSTAR_STAGE void y_out_and_write(y_line line, int first) const
    {
        scalar out[PY][Count];
        ELSTAR_UNROLL
        for (int c = 0; c < Count; c++)
            fused_project(along(DIMENSION > 2), true,
                          array(line.e, first + c, PLAIN) + line.in_shared, HAS_Y,
                          array(line.e, first + c, DY) + line.in_shared, ROW, &out[0][c], Count);
        ELSTAR_UNROLL
        for (int j = 0; j < PY; j++) {
            const uint32_t own = entry(line, first, j);
            uint32_t flags = own & (operand.masked | operand.stored);
            ELSTAR_UNROLL
            for (int c = 0; c < Count; c++)
                out[j][c] = orient<Oriented>(own, out[j][c]);
            if (Merges && !merge(own & ~ELSTAR_ENTRY_NEGATED, out[j]))
                flags = ELSTAR_ENTRY_CONSTRAINED;
            ELSTAR_UNROLL
            for (int c = 0; c < Count; c++)
                write(address(line, first + c, j), out[j][c], flags);
        }
    }

    ELSTAR_STAGE void y_out_and_scatter() const
    {
        constexpr bool MERGES = ELSTAR_MERGES && Table != FUSED_NO_TABLE;
        constexpr int TOGETHER = MERGES && Table == FUSED_TABLE_PER_NODE ? C : 1;
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C && elements.has(line.e); c += TOGETHER)
                y_out_and_write<TOGETHER, MERGES>(line, c);
        });
    }

    /* ---- The contraction along x, in place ---- */

    template <class Body>
    static ELSTAR_STAGE void for_x_lines(Body body)
    {
        ELSTAR_UNROLL
        for (int round = 0; TENSOR && !CORNERS && DIMENSION > 1 && round < X_ROUNDS; round++) {
            const unsigned line = round * THREADS + threadIdx.x;
            const place<QY, P> own(line);
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++)
                if (line < X_LINES)
                    body([&](int channel) {
                        return array(own.e, c, channel) + own.outer * PLANE + own.inner * ROW;
                    });
        }
    }

    /* Leaves a trilinear source as its coefficients of 1, x, y, xy, z and so on, for coordinates
     * that run from 0 at one node to 1 at the other. The differences along y have been taken. */
    ELSTAR_STAGE void take_differences() const
    {
        for (unsigned i = threadIdx.x; i < ELEMENTS * C * 2; i += THREADS) {
            scalar *low = array(i / (2 * C), i / 2 % C, PLAIN) + i % 2 * ROW, *high = low + PLANE;
            const scalar first = low[0], along_x = low[1] - first, above = high[0];
            high[1] = high[1] - above - along_x;
            high[0] = above - first;
            low[1] = along_x;
        }
    }

    ELSTAR_STAGE void x_in() const
    {
        if (CORNERS)
            take_differences();
        for_x_lines([](auto line) {
            scalar plain[P], dy[P];
            fused_copy_line(P, line(PLAIN), 1, plain, 1);
            if (HAS_Y && !Collocated)
                fused_copy_line(P, line(DY), 1, dy, 1);
            if (!Collocated)
                fused_evaluate(along(), false, plain, line(PLAIN), 1);
            if (HAS_X)
                fused_evaluate(along(), true, plain, line(DX), 1);
            if (HAS_Y && !Collocated)
                fused_evaluate(along(), false, dy, line(DY), 1);
        });
    }

    ELSTAR_STAGE void x_out() const
    {
        for_x_lines([](auto line) {
            if (!Collocated || HAS_X)
                fused_project(along(), true, line(PLAIN), HAS_X, line(DX), 1, line(PLAIN), 1);
            if (HAS_Y && !Collocated)
                fused_project(along(), true, line(DY), false, nullptr, 1, line(DY), 1);
        });
    }

    /* ---- The contraction along z, and the points ---- */

    static ELSTAR_STAGE place<QX, QY> own_column()
    {
        return place<QX, QY>(threadIdx.x);
    }

    static ELSTAR_STAGE scalar *in_column(int c, int channel)
    {
        const auto own = own_column();
        return array(own.e, c, channel) + own.outer * ROW + own.inner;
    }

    static constexpr int HELD_STRIDE = HOLDING == HOLD_IN_SHARED ? PLANE : 1;

    ELSTAR_STAGE scalar *line_at_points(int c, int line)
    {
        return HOLDING == HOLD_IN_SHARED ? in_column(c, line) : held[c][line];
    }

    /* Each thread evaluates those coefficients for its own column. What it holds is the value at
     * the first node along z, and the rise to the second. */
    ELSTAR_STAGE void corners_in(int c, int k)
    {
        const auto own = own_column();
        const scalar x = fused_entry(along(), false, false, own.inner, 1);
        const scalar y = fused_entry(along(), false, false, own.outer, 1);
        const scalar slope = fused_entry(along(), true, false, 0, 1);
        const scalar *terms = array(own.e, c, PLAIN) + k * PLANE;
        const scalar along_x = terms[1] + y * terms[ROW + 1];
        held[c][PLAIN][k] = terms[0] + y * terms[ROW] + x * along_x;
        if (HAS_Y) {
            held[c][DY][k] = slope * (terms[ROW] + x * terms[ROW + 1]);
            held[c][DX][k] = slope * along_x;
        }
    }

    ELSTAR_STAGE void z_in()
    {
        ELSTAR_UNROLL
        for (int ck = 0; CORNERS && ck < C * P; ck++)
            corners_in(ck / P, ck % P);
        ELSTAR_UNROLL
        for (int c = 0; TENSOR && !CORNERS && c < C; c++) {
            ELSTAR_UNROLL
            for (int channel = 0; channel < CHANNELS; channel++) {
                scalar line[P];
                fused_copy_line(P, in_column(c, channel), PLANE, line, 1);
                if (HOLDING == HOLD_NODES) {
                    fused_copy_line(P, line, 1, held[c][channel], 1);
                    continue;
                }
                if ((channel != PLAIN || Value >= 0) && !(Collocated && HOLDING == HOLD_IN_SHARED))
                    fused_evaluate(along(), false, line, line_at_points(c, channel), HELD_STRIDE);
                if (channel == PLAIN && Gradient >= 0)
                    fused_evaluate(along(), true, line, line_at_points(c, DZ), HELD_STRIDE);
            }
        }
    }

    ELSTAR_STAGE void z_out()
    {
        ELSTAR_UNROLL
        for (int c = 0; TENSOR && c < C; c++) {
            fused_project(along(), Value >= 0, line_at_points(c, PLAIN), Gradient >= 0,
                          line_at_points(c, DZ), HELD_STRIDE, in_column(c, PLAIN), PLANE);
            ELSTAR_UNROLL
            for (int channel = 1; channel < CHANNELS; channel++)
                if (!(Collocated && HOLDING == HOLD_IN_SHARED))
                    fused_project(along(), true, line_at_points(c, channel), false, nullptr,
                                  HELD_STRIDE, in_column(c, channel), PLANE);
        }
    }

    static ELSTAR_STAGE int line_of_direction(int direction)
    {
        return direction == DIMENSION - 1 ? DZ : direction == 0 ? DX : DY;
    }

    ELSTAR_STAGE scalar at_point(int c, int line, bool is_dz, int k)
    {
        if (CORNERS)
            return is_dz ? fused_entry(along(), true, false, 0, 1) * held[c][PLAIN][1]
                         : held[c][line][0] +
                               fused_entry(along(), false, false, k, 1) * held[c][line][1];
        return AT_NODES ? fused_at(along(), is_dz, k, held[c][is_dz ? PLAIN : line])
                        : line_at_points(c, line)[k * HELD_STRIDE];
    }

    ELSTAR_STAGE scalar *stored_at(int c, int k) const
    {
        const auto own = own_column();
        const bool varies = Kind == FUSED_POINTS;
        return &elements.view((scalar *)operand.data, own.e, C * NODES,
                              varies * own.within)[c * NODES + varies * k * COLUMNS];
    }

    ELSTAR_STAGE scalar read_stored(int c, int k) const
    {
        if (Kind != FUSED_POINTS || (ELSTAR_FETCH != FETCH_BULK && ELSTAR_FETCH != FETCH_PADDED))
            return __ldg(stored_at(c, k));
        const auto own = own_column();
        const int skipped = ELSTAR_FETCH == FETCH_BULK
                                ? (uint64_t)stored_from(elements.first) % 16 / sizeof(scalar)
                                : 0;
        const int e = min(own.e, elements.end - 1 - elements.first);
        return (shared + COPY_PLACE + skipped + e * COPY_STRIDE +
                own.within)[c * NODES + k * COLUMNS];
    }

    ELSTAR_STAGE void point_in(int k, scalar *values)
    {
        if (Kind == FUSED_WEIGHT) {
            const auto own = own_column();
            values[Value] = (DIMENSION > 1 ? fused_weight(along(), own.inner) : 1) *
                            (DIMENSION > 2 ? fused_weight(along(), own.outer) : 1) *
                            fused_weight(along(), k);
            return;
        }
        ELSTAR_UNROLL
        for (int c = 0; c < C; c++) {
            if (Value >= 0)
                values[Value + c] = TENSOR ? at_point(c, PLAIN, false, k) : read_stored(c, k);
            ELSTAR_UNROLL
            for (int d = 0; Gradient >= 0 && d < DIMENSION; d++)
                values[Gradient + d * C + c] =
                    at_point(c, line_of_direction(d), d == DIMENSION - 1, k);
        }
    }

    ELSTAR_STAGE void point_out(int k, const scalar *values)
    {
        ELSTAR_UNROLL
        for (int c = 0; c < C; c++) {
            if (TENSOR && Value >= 0)
                line_at_points(c, PLAIN)[k * HELD_STRIDE] = values[Value + c];
            if (!TENSOR && elements.has(own_column().e))
                *stored_at(c, k) =
                    operand.stored ? values[Value + c] : *stored_at(c, k) + values[Value + c];
            ELSTAR_UNROLL
            for (int d = 0; Gradient >= 0 && d < DIMENSION; d++)
                line_at_points(c, line_of_direction(d))[k * HELD_STRIDE] =
                    values[Gradient + d * C + c];
        }
    }
};

} // namespace elstar_fused_stages
