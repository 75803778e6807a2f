/* Finds the sign of a cell's Jacobian.
 *
 * In Bézier form, the derivative along a direction lies in the convex hull of the differences of
 * the control points. If those stay close enough to one regular matrix, the determinant cannot
 * vanish. Most cells pass that test at once; the others are halved until their pieces do, or until
 * the pieces' corners show both signs.
 *
 * A pyramid's map is rational, but its Jacobian is a polynomial on the cube that it is collapsed
 * from. So the net of that Jacobian takes the same test. */
#include "mesh/fold.h"

#include <float.h>
#include <math.h>

#include "cell/interpolation.h"
#include "cell/pyramid.h"
#include "cell/split.h"

enum { MAX_HALVINGS = 5 };

/* Relative to the cell's largest determinant. A corner of 180 degrees is valid, and gives noise. */
static const double FOLD_TOLERANCE = 1e-6;
/* Relative to the determinant that the cell would have with right angles. */
static const double FLAT_TOLERANCE = 1e-13;
/* Even the square of a determinant stays finite. */
static const double LARGEST_COORDINATE = 1e50;

/* [direction][axis], continued by the identity below three dimensions. */
typedef struct jacobian {
    double at[3][3];
} jacobian;

static const jacobian IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/* From one node to another, as places in a net. A net of Jacobians has only `to`. */
typedef struct step {
    int from, to;
} step;

struct inspector {
    object counted;
    const elstar_mesh *mesh;
    const cell_shape *shape;
    bool of_jacobians; /* its nets have those, and not points */
    int node_count, components;
    int64_t length; /* of one net, [node][component] */
    struct {
        int count, chord_count;
        step *steps;                  /* all between neighbours */
        step chords[MAX_CORNERS];     /* between corners */
        step at_corners[MAX_CORNERS]; /* the one that gives the derivative there */
    } directions[3];
    interpolation *to_bezier, *halves[MAX_PIECES]; /* made when first needed */
    double *nets;                                  /* two for each level of halving */
    double least, greatest, noise;                 /* of the determinant */
    /* For a pyramid, made when first needed: that of its Jacobians, and the matrix that gives them.
     */
    inspector *cube;
    double *to_cube;
};

static void inspector_clear(void *self)
{
    inspector *cleared = self;
    for (int d = 0; d < 3; d++)
        free(cleared->directions[d].steps);
    object_release(cleared->to_bezier);
    for (int child = 0; child < MAX_PIECES; child++)
        object_release(cleared->halves[child]);
    free(cleared->nets);
    object_release(cleared->cube);
    free(cleared->to_cube);
}

/* `to` is negative if it leads out of the cell. */
static step step_from(const inspector *self, const int start[3], int d, int length)
{
    int end[3] = {start[0], start[1], start[2]};
    end[d] += length;
    return (step){cell_node(self->shape, self->mesh->order, start) * self->mesh->axes,
                  cell_node(self->shape, self->mesh->order, end) * self->mesh->axes};
}

static elstar_status tabulate_direction(inspector *self, int d)
{
    const int order = self->mesh->order;
    __typeof__(self->directions[0]) *own = &self->directions[d];
    int at[3], factor = 0, first = 0;
    while (first + self->shape->factors[factor] <= d)
        first += self->shape->factors[factor++];
    TRY(ALLOCATE(own->steps, self->node_count));
    for (int node = 0; node < self->node_count; node++) {
        cell_node_place(self->shape, order, node, at);
        own->steps[own->count] = step_from(self, at, d, 1);
        own->count += own->steps[own->count].to >= 0;
    }
    for (int corner = 0; corner < self->shape->corner_count; corner++) {
        cell_node_place(self->shape, order, cell_corner_node(self->shape, order, corner), at);
        const step chord = step_from(self, at, d, order);
        if (chord.to >= 0)
            own->chords[own->chord_count++] = chord;
        /* The derivative has one degree less in the direction's own factor. */
        for (int i = first; i < first + self->shape->factors[factor]; i++)
            at[i] -= at[i] > 0;
        own->at_corners[corner] = step_from(self, at, d, 1);
    }
    return ELSTAR_OK;
}

static elstar_status tabulate_jacobian_direction(inspector *self, int d)
{
    __typeof__(self->directions[0]) *own = &self->directions[d];
    TRY(ALLOCATE(own->steps, self->node_count));
    for (; own->count < self->node_count; own->count++)
        own->steps[own->count].to = own->count * self->components + 3 * d;
    for (; own->chord_count < self->shape->corner_count; own->chord_count++)
        own->chords[own->chord_count] = own->at_corners[own->chord_count] =
            own->steps[cell_corner_node(self->shape, self->mesh->order, own->chord_count)];
    return ELSTAR_OK;
}

static elstar_status create(const elstar_mesh *mesh, const cell_shape *shape, bool of_jacobians,
                            inspector **result)
{
    SCOPED_OBJECT inspector *self = NULL;
    TRY(OBJECT_CREATE(self, inspector_clear));
    self->mesh = mesh;
    self->shape = shape;
    self->of_jacobians = of_jacobians;
    self->node_count = cell_node_count(shape, mesh->order);
    self->components = of_jacobians ? 9 : mesh->axes;
    self->length = self->node_count * self->components;
    TRY(ALLOCATE(self->nets, self->length * 2 * (MAX_HALVINGS + 1)));
    for (int d = 0; d < shape->dimension; d++)
        TRY(of_jacobians ? tabulate_jacobian_direction(self, d) : tabulate_direction(self, d));
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status inspector_create(const elstar_mesh *mesh, const cell_shape *shape, inspector **result)
{
    return create(mesh, shape, false, result);
}

/* The derivative that a step gives, if so many of them make an edge. */
static double slope_of(const inspector *self, const double *net, step own, int per_edge, int axis)
{
    return self->of_jacobians ? net[own.to + axis]
                              : per_edge * (net[own.to + axis] - net[own.from + axis]);
}

static double determinant(const jacobian *matrix)
{
    const double(*m)[3] = matrix->at;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) +
           m[0][1] * (m[1][2] * m[2][0] - m[1][0] * m[2][2]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/* The mean of the chords of the edges along each direction, in the first `axes` axes. */
static jacobian mean_jacobian(const inspector *self, const double *net, int axes)
{
    jacobian mean = IDENTITY;
    for (int d = 0; d < self->shape->dimension; d++)
        for (int axis = 0; axis < axes; axis++) {
            const step *chords = self->directions[d].chords;
            double sum = 0;
            for (int i = 0; i < self->directions[d].chord_count; i++)
                sum += slope_of(self, net, chords[i], 1, axis);
            mean.at[d][axis] = sum / self->directions[d].chord_count;
        }
    return mean;
}

static jacobian corner_jacobian(const inspector *self, const double *net, int corner)
{
    jacobian result = IDENTITY;
    for (int d = 0; d < self->shape->dimension; d++) {
        const step own = self->directions[d].at_corners[corner];
        for (int axis = 0; axis < self->shape->dimension; axis++)
            result.at[d][axis] = slope_of(self, net, own, self->mesh->order, axis);
    }
    return result;
}

/* Lowers margin[i] by the most that any derivative along `d`, in the basis `dual`, strays from the
 * unit vector. */
static void bound_derivative(const inspector *self, const double *net, const jacobian *dual, int d,
                             double margin[3])
{
    const int dimension = self->shape->dimension, order = self->mesh->order;
    double stray[3] = {0};
    for (int s = 0; s < self->directions[d].count; s++) {
        const step own = self->directions[d].steps[s];
        double slope[3] = {0};
        for (int axis = 0; axis < dimension; axis++)
            slope[axis] = slope_of(self, net, own, order, axis);
        for (int i = 0; i < 3; i++) {
            const double *row = dual->at[i];
            const double off =
                fabs(row[0] * slope[0] + row[1] * slope[1] + row[2] * slope[2] - (i == d));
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
    const double value =
        determinant(sample) * (self->of_jacobians ? 1 : 1 << level * self->mesh->dimension);
    self->least = MIN(value, self->least);
    self->greatest = MAX(value, self->greatest);
}

static bool has_both_signs(const inspector *self)
{
    return MIN(-self->least, self->greatest) > FOLD_TOLERANCE * MAX(-self->least, self->greatest);
}

static bool is_flat(const inspector *self)
{
    return !(self->greatest - self->least > self->noise);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_HALVINGS deep */
static elstar_status inspect_piece(inspector *self, const double *net, int level)
{
    const int dimension = self->shape->dimension;
    const jacobian mean = mean_jacobian(self, net, dimension);
    if (is_regular(self, net, &mean)) {
        record(self, &mean, level);
        return ELSTAR_OK;
    }
    for (int corner = 0; corner < self->shape->corner_count; corner++) {
        const jacobian sample = corner_jacobian(self, net, corner);
        record(self, &sample, level);
    }
    /* No piece of a flat cell is regular, so all would be halved to the end. */
    if (level == MAX_HALVINGS || (level > 0 && is_flat(self)))
        return ELSTAR_OK;
    double *piece = &self->nets[self->length * 2 * (level + 1)];
    for (int child = 0; child < 1 << dimension && !has_both_signs(self); child++) {
        interpolation **half = &self->halves[child];
        if (!*half)
            TRY(interpolation_to_child(self->shape, self->mesh->order, child, true, half));
        for (int64_t i = 0; i < self->length; i++)
            piece[i] = net[i];
        TRY(inspect_piece(self,
                          interpolation_apply(*half, self->components, piece, piece + self->length),
                          level + 1));
    }
    return ELSTAR_OK;
}

/* `net` is the first of `nets`, with values at equally spaced nodes. */
static elstar_status inspect_nodes(inspector *self, double *net)
{
    const int order = self->mesh->order;
    if (order > 1 && !self->to_bezier)
        TRY(interpolation_to_bezier(self->shape, order, &self->to_bezier));
    if (order > 1)
        net = interpolation_apply(self->to_bezier, self->components, net, net + self->length);
    return inspect_piece(self, net, 0);
}

static elstar_status prepare_cube(inspector *self)
{
    SCOPED_OBJECT inspector *cube = NULL;
    SCOPED double *matrix = NULL;
    TRY(create(self->mesh, cell_shape_of_kind(CELL_HEXAHEDRON), true, &cube));
    TRY(ALLOCATE(matrix, 3 * cube->node_count * self->node_count));
    TRY(pyramid_to_cube_of_gradients(self->mesh->order, matrix));
    self->cube = TAKE(cube);
    self->to_cube = TAKE(matrix);
    return ELSTAR_OK;
}

static elstar_status inspect_pyramid(inspector *self, const double *points)
{
    if (!self->cube)
        TRY(prepare_cube(self));
    inspector *cube = self->cube;
    const double *row = self->to_cube;
    for (int d = 0; d < 3; d++)
        for (int q = 0; q < cube->node_count; q++, row += self->node_count)
            for (int axis = 0; axis < 3; axis++) {
                double sum = 0;
                for (int n = 1; n < self->node_count; n++)
                    sum += row[n] * (points[3 * n + axis] - points[axis]);
                cube->nets[cube->directions[d].steps[q].to + axis] = sum;
            }
    cube->least = cube->greatest = 0;
    cube->noise = self->noise;
    TRY(inspect_nodes(cube, cube->nets));
    self->least = cube->least;
    self->greatest = cube->greatest;
    return ELSTAR_OK;
}

/* Whether all steps between neighbouring nodes along a direction agree to rounding. */
static bool is_affine(const inspector *self, const double *points, const jacobian *mean)
{
    const int axes = self->mesh->axes;
    for (int axis = 0; axis < axes; axis++) {
        double size = 0, error = 0;
        for (int64_t at = axis; at < self->length; at += axes)
            size = MAX(fabs(points[at]), size);
        for (int d = 0; d < self->shape->dimension; d++) {
            const step *steps = self->directions[d].steps;
            const double even = mean->at[d][axis] / self->mesh->order;
            for (int s = 0; s < self->directions[d].count; s++)
                error = MAX(fabs(points[steps[s].to + axis] - points[steps[s].from + axis] - even),
                            error);
        }
        if (error > 8 * DBL_EPSILON * size)
            return false;
    }
    return true;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A cell of a surface or a curve has no sign of its own, so its shadow on the span of its mean
 * directions stands in for it. That takes the place of the first coordinates. */
static void project(const inspector *self, jacobian frame, double *points)
{
    const int dimension = self->shape->dimension, axes = self->mesh->axes;
    for (int d = 0; d < dimension; d++) {
        double *own = frame.at[d];
        const double before = dot(own, own), overlap = d > 0 ? dot(own, frame.at[0]) : 0;
        for (int axis = 0; axis < 3; axis++)
            own[axis] -= overlap * frame.at[0][axis];
        const double length = sqrt(dot(own, own));
        for (int axis = 0; axis < 3; axis++)
            own[axis] = length > FLAT_TOLERANCE * sqrt(before) ? own[axis] / length : 0;
    }
    for (int node = self->node_count - 1; node >= 0; node--) {
        double offset[3] = {0};
        for (int axis = 0; axis < axes; axis++)
            offset[axis] = points[node * axes + axis] - points[axis];
        for (int d = 0; d < dimension; d++)
            points[node * axes + d] = dot(offset, frame.at[d]);
    }
}

elstar_status inspect_cell(inspector *self, int64_t cell, bool *affine, bool *inside_out)
{
    const elstar_mesh *mesh = self->mesh;
    double *net = self->nets;
    mesh_cell_points(mesh, cell, net);
    for (int64_t i = 0; i < self->length; i++)
        if (!(fabs(net[i]) <= LARGEST_COORDINATE))
            return FAIL(ELSTAR_ERROR_MESH,
                        "has the coordinate %g, which is not a finite number of at most %g in size",
                        net[i], LARGEST_COORDINATE);

    jacobian mean = mean_jacobian(self, net, mesh->axes);
    self->least = self->greatest = 0;
    *affine = *affine && is_affine(self, net, &mean);
    if (mesh->axes > mesh->dimension) {
        project(self, mean, net);
        mean = mean_jacobian(self, net, mesh->dimension);
    }
    self->noise = FLAT_TOLERANCE;
    for (int d = 0; d < mesh->dimension; d++)
        self->noise *= fabs(mean.at[d][0]) + fabs(mean.at[d][1]) + fabs(mean.at[d][2]);
    if (*affine)
        record(self, &mean, 0);
    else
        TRY(self->shape->kind == CELL_PYRAMID ? inspect_pyramid(self, net)
                                              : inspect_nodes(self, net));

    if (is_flat(self))
        return FAIL(ELSTAR_ERROR_MESH, "is flat (its Jacobian vanishes)");
    if (has_both_signs(self))
        return FAIL(ELSTAR_ERROR_MESH, "is folded (its Jacobian changes sign)");
    *inside_out = -self->least > self->greatest;
    return ELSTAR_OK;
}
