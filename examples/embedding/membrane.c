/* Builds the operator of the embedding examples, and knows its solution. */
#include "embedding/membrane.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "membrane/physics.h"
ELSTAR_EMBED(physics_text, "membrane/physics.h");

void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

static void create_operator(elstar_runtime *runtime, problem *self)
{
    const double stiffness = self->k * self->k;
    elstar_qfunction *qfunction;
    elstar_region *cells;
    check(elstar_qfunction_create(runtime,
                                  ELSTAR_OPTIONS(elstar_qfunction_options, .name = "membrane",
                                                 .source = physics_text, .function = membrane),
                                  &qfunction));
    check(elstar_qfunction_set_context(qfunction, &stiffness, sizeof stiffness));
    check(elstar_operator_create(qfunction, &self->op));
    check(elstar_region_create(self->space, NULL, &cells));
    check(elstar_region_add_input(cells, self->op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, self->op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, self->op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_input(cells, self->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, self->op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, self->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_region_destroy(cells);
    elstar_qfunction_destroy(qfunction);
}

problem *problem_create(elstar_runtime *runtime, double k, int batch_count)
{
    return problem_create_shared(runtime, NULL, k, batch_count);
}

problem *problem_create_shared(elstar_runtime *runtime, elstar_team *team, double k,
                               int batch_count)
{
    problem *self = calloc(1, sizeof *self);
    if (!self) {
        perror("problem_create");
        exit(EXIT_FAILURE);
    }
    elstar_mesh *mesh;
    elstar_space_info info = {.size = sizeof info};
    check(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 2, .cells = {CELLS, CELLS}, .team = team),
        &mesh));
    check(elstar_space_create(runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = DEGREE,
                                             .batch_count = batch_count,
                                             .keep_numbering = batch_count == 1),
                              &self->space));
    elstar_mesh_destroy(mesh);
    check(elstar_space_constrain(self->space, "xmin", ELSTAR_ALL_COMPONENTS));
    check(elstar_space_coordinates(self->space, (double *)self->points));
    check(elstar_space_describe(self->space, &info));
    self->k = k;
    self->node_count = (int)info.node_count;
    self->layout = info.layout;
    create_operator(runtime, self);
    return self;
}

void problem_destroy(problem *self)
{
    elstar_operator_destroy(self->op);
    elstar_space_destroy(self->space);
    free(self);
}

bool problem_is_solved_by(const problem *self, const double *u)
{
    double largest = 0;
    for (int i = 0; i < self->node_count; i++) {
        const double exact = cosh(self->k * (1 - self->points[i][0])) / cosh(self->k);
        const double error = fabs(u[i] - exact);
        largest = isnan(error) ? INFINITY : fmax(largest, error);
    }
    printf("k = %g: the largest error is %.1e\n", self->k, largest);
    return largest < 1e-9;
}
