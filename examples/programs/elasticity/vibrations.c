/* The natural frequencies of a body, and their shapes.
 *
 * Under a pressure that follows its side, the stiffness is S + W, of which only S is symmetric. The
 * modes are found for S. To second order, W moves the eigenvalue λ of the mode x by the sum of
 * (y·Wx)² / (μ - λ) over all other pairs (μ, y), which tells whether that is good enough. */
#include "elasticity/vibrations.h"

#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/tangent.h"

#include <math.h>
#include <stdlib.h>

static void check_modes(elstar_status status)
{
    if (status != ELSTAR_OK)
        fail("--modes: %s", elstar_error_message());
}

static void keep_lowest(modes *found, int count)
{
    while (found->count > count)
        elstar_vector_destroy(found->shapes[--found->count]);
}

/* The estimate needs the shapes also without --output, and a few modes beyond the wanted ones. */
static modes find_symmetric_modes(const tangent *stiffness, int wanted)
{
    enum { SURPLUS = 2 };
    study *on = stiffness->solid->on;
    const elstar_space_info space = nodes_describe(on->precise);
    const int64_t free_count = space.total_length - space.total_constrained_count;
    if (wanted > free_count)
        fail("--modes asks for %d, but the problem has only %d free unknowns; raise --refine or "
             "--degree",
             wanted, (int)free_count);
    const int count = (int)fmin(fmin(wanted + SURPLUS, MOST_MODES), (double)free_count);
    modes found = {.count = count,
                   .values = allocate(count, sizeof(double)),
                   .shapes = allocate(count, sizeof(elstar_vector *))};
    for (int i = 0; i < count; i++)
        found.shapes[i] = nodes_create_vector(on->precise);
    progress("finding the modes");
    attempt solve;
    study_begin_solve(on, stiffness->form, stiffness->u, 0, &solve);
    solve.options.max_iterations = on->chosen->solver.max_iterations; /* or LOBPCG's default */
    check_modes(elstar_form_eigenpairs(stiffness->form, &solve.options, stiffness->u, count,
                                       found.values, found.shapes, &solve.result));
    study_end_solve(on, stiffness->form, &solve);
    return found;
}

/* Modes that are close move each other by no more than their coupling. */
static double shift_by(double coupling, double gap)
{
    return coupling < gap ? coupling * coupling / gap : coupling;
}

/* The relative error of a frequency. With f = Wx, the sum of (y·f)² / μ over all modes is f·S⁻¹f,
 * which bounds the part of those that were not found. */
static double estimate_error(tangent *stiffness, const modes *found, int index)
{
    const elstar_space *space = stiffness->solid->on->precise;
    elstar_vector *force = nodes_create_vector(space), *other = nodes_create_vector(space);
    const double value = found->values[index], highest = found->values[found->count - 1];
    double rest = 0, shift = 0;
    check(elstar_operator_apply(stiffness->whole, found->shapes[index], force));
    check(elstar_operator_apply(stiffness->symmetric, found->shapes[index], other));
    check(elstar_vector_axpby(-1, other, 1, force));
    check_modes(tangent_solve_symmetric(stiffness, force, other));
    check(elstar_vector_dot(force, other, &rest));
    for (int j = 0; j < found->count; j++) {
        double coupling = 0;
        check(elstar_vector_dot(found->shapes[j], force, &coupling));
        shift += shift_by(fabs(coupling), fabs(found->values[j] - value));
        rest -= coupling * (coupling / found->values[j]);
    }
    elstar_vector_destroy(other);
    elstar_vector_destroy(force);
    shift += shift_by(sqrt(fmax(rest, 0)) * sqrt(highest), highest - value);
    return shift / fabs(value) / 2;
}

static _Noreturn void refuse_pressure(const char *effect)
{
    fail("--modes needs a stiffness that is nearly symmetric, but a --pressure that varies, ends "
         "at a free edge or acts in plane stress makes this one so unsymmetric that %s; lower the "
         "pressure, or if the load keeps its direction, give it as --traction "
         "GROUP=-P*nx,-P*ny[,-P*nz]",
         effect);
}

static modes find_under_pressure(const body *solid, elstar_vector *u)
{
    const double tolerated = 1e-4;
    const int wanted = solid->posed->mode_count;
    tangent stiffness = tangent_create(solid, u);
    if (tangent_examine(&stiffness, 1) != STABLE || !stiffness.solver)
        refuse_pressure("its symmetric part is not positive");
    modes found = find_symmetric_modes(&stiffness, wanted);
    for (int i = 0; i < wanted; i++) {
        const double error = estimate_error(&stiffness, &found, i);
        if (!(error <= tolerated))
            refuse_pressure(format_text("frequency %d could be off by %.2g%%", i + 1, 100 * error));
    }
    tangent_destroy(&stiffness);
    keep_lowest(&found, wanted);
    return found;
}

/* The state is stable, but rounding may leave the eigenvalue of a rigid motion just below 0. */
modes vibrations_find(const body *solid, elstar_vector *u)
{
    const int count = solid->posed->mode_count;
    const modes found = count > 0 && problem_has_follower(solid->posed)
                            ? find_under_pressure(solid, u)
                            : study_find_modes(solid->on, solid->physics.form, u, count, "--modes");
    for (int i = 0; i < count; i++)
        found.values[i] = sqrt(fmax(found.values[i], 0)) / (2 * M_PI);
    return found;
}
