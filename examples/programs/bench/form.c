/* A case's operator once more, as the Jacobian of a ready-made form. */
#include "bench/form.h"

#include "bench/material.h"
#include "common/nodes.h"
#include "common/program.h"

static const double tolerances[] = {[ELSTAR_DOUBLE] = 1e-10, [ELSTAR_SINGLE] = 1e-3};

static void set_parameters(const point_physics *physics, elstar_form *form)
{
    if (physics->elastic) {
        check(elstar_form_set(form, "young", NULL, 1, &(double){SOLID_YOUNG}));
        check(elstar_form_set(form, "poisson_ratio", NULL, 1, &(double){SOLID_POISSON}));
    } else {
        check(elstar_form_set(form, physics->gradient ? "conductivity" : "mass", NULL, 1,
                              &(double){1}));
    }
}

form_rival form_rival_create(const workload *work)
{
    const point_physics *physics = work->spec.problem->physics;
    const elstar_region_options rule = workload_rule(work);
    form_rival rival = {.work = *work};
    check(elstar_form_create(
        work->space,
        ELSTAR_OPTIONS(elstar_form_options, .points = rule.points, .exactness = rule.exactness,
                       .storage = work->spec.recomputed ? ELSTAR_RECOMPUTED : ELSTAR_STORED),
        &rival.form));
    check(elstar_form_add(rival.form, ELSTAR_OPTIONS(elstar_term, .function = physics->form)));
    set_parameters(physics, rival.form);
    check(elstar_form_jacobian(rival.form, work->displacement, NULL, 0, &rival.work.op));
    rival.work.graph = run_prepare(work->run, rival.work.op);
    check(elstar_operator_tune(rival.work.op));
    return rival;
}

void form_rival_destroy(form_rival *rival)
{
    elstar_operator_destroy(rival->work.op);
    elstar_form_destroy(rival->form);
}

double form_rival_check(const form_rival *rival, const workload *work)
{
    double size = 0;
    double difference = 0;
    elstar_vector *other = nodes_create_vector(work->space);
    check(elstar_operator_apply(work->op, work->b, work->x));
    check(elstar_operator_apply(rival->work.op, work->b, other));
    check(elstar_vector_axpby(-1, work->x, 1, other));
    check(elstar_vector_norm(work->x, ELSTAR_NORM_MAX, &size));
    check(elstar_vector_norm(other, ELSTAR_NORM_MAX, &difference));
    elstar_vector_destroy(other);
    if (!(difference <= tolerances[work->run->precision] * size))
        fail("%s at degree %d: the qfunction and %s differ by %.3g, relatively",
             work->spec.problem->name, work->spec.degree, work->spec.problem->physics->form,
             difference / size);
    return difference / size;
}
