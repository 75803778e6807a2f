/* The stiffness of a neo-Hookean body about a deformed state, and solves with it. */
#include "elasticity/tangent.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

tangent tangent_create(const body *solid, elstar_vector *u)
{
    tangent self = {.solid = solid, .u = u, .form = solid->physics.form};
    if (problem_has_follower(solid->posed)) {
        self.symmetrized = body_symmetrize(solid, u);
        self.form = self.symmetrized.form;
    }
    return self;
}

void tangent_release(tangent *self)
{
    elstar_solver_destroy(self->solver);
    elstar_map_destroy(self->factor);
    elstar_operator_destroy(self->symmetric);
    elstar_operator_destroy(self->whole);
    self->solver = NULL;
    self->factor = NULL;
    self->symmetric = self->whole = NULL;
}

void tangent_destroy(tangent *self)
{
    tangent_release(self);
    formulation_destroy(&self->symmetrized);
    formulation_destroy(&self->inertia);
}

/* ---- Solves ---- */

elstar_status tangent_solve_symmetric(tangent *self, elstar_vector *b, elstar_vector *x)
{
    elstar_cg_result result = {.size = sizeof result};
    check(elstar_vector_fill(x, 0));
    const elstar_status status = elstar_solver_solve(self->solver, b, x, &result);
    self->solid->on->solver.iterations += result.iterations;
    return status;
}

static elstar_status precondition(void *self, elstar_vector *b, elstar_vector *x)
{
    return tangent_solve_symmetric(self, b, x);
}

elstar_status tangent_solve(tangent *self, elstar_vector *b, elstar_vector *x)
{
    if (self->factor)
        return elstar_map_apply(self->factor, b, x);
    if (!self->symmetrized.form)
        return tangent_solve_symmetric(self, b, x);
    elstar_callback_options inner = {.size = sizeof inner, .apply = precondition, .data = self};
    elstar_map *inverse = NULL;
    check(elstar_vector_layout(x, &inner.layout));
    check(elstar_map_from_callback(&inner, &inverse));
    check(elstar_vector_fill(x, 0));
    const elstar_status status = elstar_gmres_solve(
        ELSTAR_OPTIONS(elstar_krylov_options, .op = self->whole, .preconditioner = inverse,
                       .tolerance = 1e-4, .max_iterations = 200),
        b, x, NULL);
    elstar_map_destroy(inverse);
    return status;
}

/* ---- Stability ---- */

/* By Steele, Lea and Flood's SplitMix64, between -1 and 1. */
static double noise(uint64_t index)
{
    uint64_t z = (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return ldexp((double)(z ^ (z >> 31)), -63) - 1;
}

/* Its constrained entries are 0. */
static elstar_vector *create_random_load(const tangent *self)
{
    const study *on = self->solid->on;
    const int64_t length = on->space_info.length;
    double *values = allocate(length, sizeof *values);
    for (int64_t i = 0; i < length; i++)
        values[i] = noise((uint64_t)i);
    elstar_vector *load = nodes_create_vector(on->precise),
                  *zeros = nodes_create_vector(on->precise);
    check(elstar_vector_write(load, length, values));
    check(elstar_operator_lift(self->symmetric, zeros, load));
    elstar_vector_destroy(zeros);
    free(values);
    return load;
}

/* While conjugate gradients meet only positive curvatures, the residual's part along a mode of
 * negative stiffness cannot shrink. So they break down before they converge, if the load has such a
 * part. The body's own loads may have none, as on a straight column, but a random one has. */
static elstar_status try_conjugate_gradients(tangent *self, elstar_vector *random)
{
    const study *on = self->solid->on;
    /* Of n unknowns, any one mode has about 1 / √n of the load. This is the chance that it has less
     * than the tolerance. */
    const double chance = 1e-4;
    elstar_hierarchy_options multigrid;
    const elstar_solve_options given = solver_options(&on->chosen->solver, &multigrid);
    const elstar_solver_options options = {.size = sizeof options,
                                           .method = given.method,
                                           .multigrid = given.multigrid,
                                           .monitor = given.monitor,
                                           .tolerance =
                                               chance / sqrt((double)on->space_info.total_length),
                                           .max_iterations = given.max_iterations};
    elstar_vector *x = nodes_create_vector(on->precise);
    elstar_status status =
        elstar_solver_create(self->symmetric, on->precise, &options, &self->solver);
    if (status == ELSTAR_OK)
        status = tangent_solve_symmetric(self, random, x);
    elstar_vector_destroy(x);
    return status;
}

/* A uniform pressure on sides that are closed, or held at their edges, has a potential. */
static bool is_symmetric(const tangent *self, elstar_vector *random)
{
    const elstar_space *space = self->solid->on->precise;
    elstar_vector *force = nodes_create_vector(space), *skew = nodes_create_vector(space);
    double sizes[2] = {0};
    check(elstar_operator_apply(self->symmetric, random, force));
    check(elstar_operator_apply(self->whole, random, skew));
    check(elstar_vector_axpby(-1, force, 1, skew));
    check(elstar_vector_norm(force, ELSTAR_NORM_MAX, &sizes[0]));
    check(elstar_vector_norm(skew, ELSTAR_NORM_MAX, &sizes[1]));
    elstar_vector_destroy(skew);
    elstar_vector_destroy(force);
    return sizes[1] <= 1e-14 * sizes[0];
}

static stability examine_spectrum(tangent *self, elstar_vector *random)
{
    const study *on = self->solid->on;
    /* Beyond these, a factor takes minutes and gigabytes. */
    const int64_t most_unknowns = on->mesh_info.dimension == 2 ? 1000000 : 100000;
    if (on->space_info.total_length > most_unknowns ||
        elstar_map_from_lu(self->whole, &self->factor) != ELSTAR_OK)
        return UNPROVEN;
    if (!self->inertia.form)
        self->inertia = body_inertia(self->solid);
    elstar_operator *mass = NULL;
    check(elstar_form_jacobian(self->inertia.form, NULL, NULL, 0, &mass));
    const stability verdict = spectrum_judge(on->precise, self->factor, mass, random);
    elstar_operator_destroy(mass);
    return verdict;
}

/* Only the symmetric part does work in a small displacement, so it is enough that this is positive
 * definite. An unsymmetric stiffness may be stable without that, as in a bar under suction. */
stability tangent_examine(tangent *self, double share)
{
    tangent_release(self);
    check(elstar_form_set_time(self->solid->physics.form, share));
    check(elstar_form_set_time(self->form, share));
    check(elstar_form_jacobian(self->solid->physics.form, self->u, NULL, 0, &self->whole));
    check(elstar_form_jacobian(self->form, self->u, NULL, 0, &self->symmetric));
    elstar_vector *random = create_random_load(self);
    const elstar_status status = try_conjugate_gradients(self, random);
    stability verdict = status == ELSTAR_OK ? STABLE : UNDECIDED;
    if (status == ELSTAR_ERROR_BREAKDOWN) {
        elstar_solver_destroy(self->solver);
        self->solver = NULL;
        verdict = !self->symmetrized.form || is_symmetric(self, random)
                      ? BUCKLES
                      : examine_spectrum(self, random);
    } else if (status != ELSTAR_ERROR_CONVERGENCE) {
        check(status);
    }
    elstar_vector_destroy(random);
    return verdict;
}
