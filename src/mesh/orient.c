/* Finds the sign of each cell's Jacobian, and turns inside-out cells round.
 *
 * In Bézier form, the derivative along a direction lies in the convex hull of the differences of
 * the control points. If those stay close enough to one regular matrix, the determinant cannot
 * vanish. Most cells pass that test at once; the others are halved until their pieces do, or until
 * the pieces' corners show both signs. */
#include <float.h>
#include <math.h>

#include "mesh/mesh.h"

enum { MAX_HALVINGS = 5 };

/* Relative to the cell's largest determinant. A corner of 180 degrees is valid, and gives noise. */
static const double FOLD_TOLERANCE = 1e-6;
/* Relative to the determinant that the cell would have with right angles. */
static const double FLAT_TOLERANCE = 1e-13;

/* [direction][axis], continued by the identity below three dimensions. */
typedef struct jacobian {
    double at[3][3];
} jacobian;

static const jacobian IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

typedef struct inspector {
    const elstar_mesh *mesh;
    int64_t length;     /* of one net of control points, [node][axis] */
    int64_t strides[3]; /* in a net */
    interpolation to_bezier, halves[2];
    double *nets; /* two for each level of halving */
    double least, greatest;
} inspector;

/* Row j holds the blossom of each Lagrange polynomial at j ones and order - j zeros. */
static void tabulate_bezier(int order, interpolation *matrix)
{
    matrix->from = matrix->to = order + 1;
    for (int i = 0; i <= order; i++) {
        long double product[ELSTAR_MAX_NODES] = {1};
        for (int root = 0, degree = 0; root <= order; root++) {
            if (root == i)
                continue;
            degree++;
            for (int j = degree; j >= 0; j--)
                product[j] = ((j > 0 ? j * product[j - 1] * (order - root) : 0) -
                              (degree - j) * product[j] * root) /
                             (degree * (i - root));
        }
        for (int j = 0; j <= order; j++)
            matrix->weights[j * (order + 1) + i] = (double)product[j];
    }
}

/* De Casteljau's algorithm at the midpoint. */
static void tabulate_halves(int order, interpolation halves[2])
{
    const int width = order + 1;
    halves[0] = halves[1] = (interpolation){.from = width, .to = width};
    double *lower = halves[0].weights;
    lower[0] = 1;
    for (int j = 1; j < width; j++)
        for (int i = 0; i <= j; i++)
            lower[j * width + i] =
                (lower[(j - 1) * width + i] + (i > 0 ? lower[(j - 1) * width + i - 1] : 0)) / 2;
    for (int k = 0; k < width * width; k++)
        halves[1].weights[width * width - 1 - k] = lower[k];
}

static double determinant(const jacobian *matrix)
{
    const double(*m)[3] = matrix->at;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) +
           m[0][1] * (m[1][2] * m[2][0] - m[1][0] * m[2][2]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/* The mean of the chords of the edges along each direction. */
static jacobian mean_jacobian(const inspector *self, const double *net)
{
    const elstar_mesh *mesh = self->mesh;
    const int dimension = mesh->dimension;
    jacobian mean = IDENTITY;
    for (int d = 0; d < dimension; d++)
        for (int axis = 0; axis < dimension; axis++) {
            double sum = 0;
            for (int corner = 0; corner < 1 << dimension; corner++) {
                const int64_t start = mesh->corner_nodes[corner] * self->strides[0] + axis;
                if (!(corner >> d & 1))
                    sum += net[start + mesh->order * self->strides[d]] - net[start];
            }
            mean.at[d][axis] = sum / (1 << (dimension - 1));
        }
    return mean;
}

static jacobian corner_jacobian(const inspector *self, const double *net, int corner)
{
    const elstar_mesh *mesh = self->mesh;
    jacobian result = IDENTITY;
    for (int d = 0; d < mesh->dimension; d++) {
        const double *start = &net[mesh->corner_nodes[corner] * self->strides[0] -
                                   (corner >> d & 1) * self->strides[d]];
        for (int axis = 0; axis < mesh->dimension; axis++)
            result.at[d][axis] = mesh->order * (start[self->strides[d] + axis] - start[axis]);
    }
    return result;
}

/* Lowers margin[i] by the most that any derivative along `d`, in the basis `dual`, strays from the
 * unit vector. */
static void bound_derivative(const inspector *self, const double *net, const jacobian *dual, int d,
                             double margin[3])
{
    const int dimension = self->mesh->dimension, order = self->mesh->order;
    const int64_t stride = self->strides[d];
    double stray[3] = {0};
    for (int64_t block = 0; block < self->length; block += (order + 1) * stride)
        for (int64_t at = block; at < block + order * stride; at += dimension) {
            double step[3] = {0};
            for (int axis = 0; axis < dimension; axis++)
                step[axis] = order * (net[at + stride + axis] - net[at + axis]);
            for (int i = 0; i < 3; i++) {
                const double *row = dual->at[i];
                const double off =
                    fabs(row[0] * step[0] + row[1] * step[1] + row[2] * step[2] - (i == d));
                stray[i] = MAX(off, stray[i]);
            }
        }
    for (int i = 0; i < 3; i++)
        margin[i] -= stray[i];
}

/* True if the bounds on mean⁻¹ J - I have a spectral radius below 1, which holds if I less those
 * bounds has positive leading minors. Unlike a norm, this does not mind thin cells. */
static bool is_regular(const inspector *self, const double *net, const jacobian *mean)
{
    const double volume = determinant(mean);
    if (fabs(volume) < DBL_MIN)
        return false;
    jacobian dual, margin = IDENTITY;
    for (int i = 0; i < 3; i++) {
        const double *a = mean->at[(i + 1) % 3], *b = mean->at[(i + 2) % 3];
        dual.at[i][0] = (a[1] * b[2] - a[2] * b[1]) / volume;
        dual.at[i][1] = (a[2] * b[0] - a[0] * b[2]) / volume;
        dual.at[i][2] = (a[0] * b[1] - a[1] * b[0]) / volume;
    }
    for (int d = 0; d < self->mesh->dimension; d++)
        bound_derivative(self, net, &dual, d, margin.at[d]);
    return margin.at[0][0] > 0 &&
           margin.at[0][0] * margin.at[1][1] > margin.at[0][1] * margin.at[1][0] &&
           determinant(&margin) > 0;
}

static void record(inspector *self, const jacobian *sample, int level)
{
    const double value = determinant(sample) * (1 << level * self->mesh->dimension);
    self->least = MIN(value, self->least);
    self->greatest = MAX(value, self->greatest);
}

static bool has_both_signs(const inspector *self)
{
    return MIN(-self->least, self->greatest) > FOLD_TOLERANCE * MAX(-self->least, self->greatest);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_HALVINGS deep */
static void inspect_piece(inspector *self, const double *net, int level)
{
    const int dimension = self->mesh->dimension;
    const jacobian mean = mean_jacobian(self, net);
    if (is_regular(self, net, &mean)) {
        record(self, &mean, level);
        return;
    }
    for (int corner = 0; corner < 1 << dimension; corner++) {
        const jacobian sample = corner_jacobian(self, net, corner);
        record(self, &sample, level);
    }
    if (level == MAX_HALVINGS)
        return;
    double *piece = &self->nets[self->length * 2 * (level + 1)];
    for (int child = 0; child < 1 << dimension && !has_both_signs(self); child++) {
        const interpolation *const matrices[3] = {
            &self->halves[child & 1], &self->halves[child >> 1 & 1], &self->halves[child >> 2]};
        for (int64_t i = 0; i < self->length; i++)
            piece[i] = net[i];
        inspect_piece(self,
                      cell_interpolate(dimension, dimension, matrices, piece, piece + self->length),
                      level + 1);
    }
}

/* Whether all steps between neighbouring nodes along a direction agree to rounding. */
static bool is_affine(const inspector *self, const double *points, const jacobian *mean)
{
    const int dimension = self->mesh->dimension, order = self->mesh->order;
    for (int axis = 0; axis < dimension; axis++) {
        double size = 0, error = 0;
        for (int64_t at = axis; at < self->length; at += dimension)
            size = MAX(fabs(points[at]), size);
        for (int d = 0; d < dimension; d++) {
            const int64_t stride = self->strides[d];
            const double step = mean->at[d][axis] / order;
            for (int64_t block = axis; block < self->length; block += (order + 1) * stride)
                for (int64_t at = block; at < block + order * stride; at += dimension)
                    error = MAX(fabs(points[at + stride] - points[at] - step), error);
        }
        if (error > 8 * DBL_EPSILON * size)
            return false;
    }
    return true;
}

/* `*affine` says whether all cells so far are. */
static elstar_status inspect_cell(inspector *self, int64_t cell, bool *affine, bool *inside_out)
{
    const int dimension = self->mesh->dimension;
    double *net = self->nets;
    mesh_cell_points(self->mesh, cell, net);
    for (int64_t i = 0; i < self->length; i++)
        if (!isfinite(net[i]))
            return FAIL(ELSTAR_ERROR_MESH, "has a coordinate that is not a finite number");

    const jacobian mean = mean_jacobian(self, net);
    self->least = self->greatest = 0;
    *affine = *affine && is_affine(self, net, &mean);
    if (*affine) {
        record(self, &mean, 0);
    } else {
        const interpolation *const matrices[3] = {&self->to_bezier, &self->to_bezier,
                                                  &self->to_bezier};
        if (self->mesh->order > 1)
            net = cell_interpolate(dimension, dimension, matrices, net, net + self->length);
        inspect_piece(self, net, 0);
    }

    double square = 1;
    for (int d = 0; d < dimension; d++)
        square *= fabs(mean.at[d][0]) + fabs(mean.at[d][1]) + fabs(mean.at[d][2]);
    if (!(self->greatest - self->least > FLAT_TOLERANCE * square))
        return FAIL(ELSTAR_ERROR_MESH, "is flat (its Jacobian vanishes)");
    if (has_both_signs(self))
        return FAIL(ELSTAR_ERROR_MESH, "is folded (its Jacobian changes sign)");
    *inside_out = -self->least > self->greatest;
    return ELSTAR_OK;
}

/* Reverses the cell's first direction. */
static void turn_cell(elstar_mesh *mesh, int64_t cell)
{
    for (int row = 0; row < mesh->nodes_per_cell; row += mesh->order + 1) {
        mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell + row];
        for (int low = 0, high = mesh->order; low < high; low++, high--) {
            const mesh_index node = nodes[low];
            nodes[low] = nodes[high];
            nodes[high] = node;
        }
    }
}

/* Follows a side through the turning of its cell, and returns what that does to its frame. */
static int turn_side(const bool *turned, int64_t *side)
{
    if (!turned[side_cell(*side)])
        return 0;
    if (side_number(*side) >= 2)
        return FLIP_FIRST;
    *side = side_code(side_cell(*side), 1 - side_number(*side));
    return 0;
}

static void turn_sides(elstar_mesh *mesh, const bool *turned)
{
    for (int64_t g = 0; g < mesh->group_count; g++)
        for (int64_t i = 0; mesh->groups[g].of_sides && i < mesh->groups[g].count; i++)
            turn_side(turned, &mesh->groups[g].members[i]);
    for (int64_t l = 0; l < mesh->link_count; l++) {
        mesh_link *link = &mesh->links[l];
        const int before = turn_side(turned, &link->sides[0]);
        const int after = turn_side(turned, &link->sides[1]);
        link->orientation =
            orientation_compose(orientation_compose(before, link->orientation), after);
    }
}

elstar_status mesh_orient(elstar_mesh *mesh, mesh_culprit *culprit)
{
    const int64_t dimension = mesh->dimension, width = mesh->order + 1;
    inspector self = {.mesh = mesh,
                      .length = mesh->nodes_per_cell * dimension,
                      .strides = {dimension, dimension * width, dimension * width * width}};
    tabulate_bezier(mesh->order, &self.to_bezier);
    tabulate_halves(mesh->order, self.halves);
    SCOPED double *nets = NULL;
    SCOPED bool *turned = NULL;
    TRY(ALLOCATE(nets, self.length * 2 * (MAX_HALVINGS + 1)));
    TRY(ALLOCATE(turned, mesh->cell_count));
    self.nets = nets;

    mesh->affine = true;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const elstar_status status = inspect_cell(&self, cell, &mesh->affine, &turned[cell]);
        if (status != ELSTAR_OK) {
            culprit->cell = cell;
            return status;
        }
        if (turned[cell])
            turn_cell(mesh, cell);
    }
    turn_sides(mesh, turned);
    return ELSTAR_OK;
}
