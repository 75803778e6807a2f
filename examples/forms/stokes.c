/* Stokes flow through a channel, on Taylor-Hood triangles. The inflow is a parabola, and the
 * outflow is free, so the pressure falls by 8 μ over each unit of length. */
#include "tutorial/check.h"

static const char physics[] =
    ELSTAR_SOURCE(void stokes(const double grad_u[2][2], double p, double viscosity,
                              double test_grad_u[2][2], double test_p[1]) {
        for (int i = 0; i < 2; i++) {
            for (int j = 0; j < 2; j++)
                test_grad_u[i][j] = viscosity * grad_u[i][j];
            test_grad_u[i][i] -= p;
            test_p[0] -= grad_u[i][i];
        }
    });

int main(void)
{
    const double viscosity = 1e-3, length = 4;
    const elstar_box_options channel = {.size = sizeof channel,
                                        .dimension = 2,
                                        .cells = {32, 8},
                                        .upper = {length, 1},
                                        .shape = ELSTAR_SIMPLEX};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *velocity, *pressure;
    elstar_form *form;
    elstar_vector *solution, *u, *p;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&channel, &mesh));
    check(elstar_space_create(
        runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 2, .kind = ELSTAR_VECTOR),
        &velocity));
    check(elstar_space_create(runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .like = velocity),
                              &pressure));

    check(elstar_form_create(velocity, ELSTAR_OPTIONS(elstar_form_options, .source = physics),
                             &form));
    check(elstar_form_add_unknown(form, "p", pressure));
    check(elstar_form_add(form, ELSTAR_OPTIONS(elstar_term, .function = "stokes")));
    check(elstar_form_set(form, "viscosity", NULL, 1, &viscosity));
    check(elstar_form_fix(form, "u", "xmin", ELSTAR_ALL_COMPONENTS, "4 * x[1] * (1 - x[1]), 0"));
    check(elstar_form_fix(form, "u", "ymin", ELSTAR_ALL_COMPONENTS, NULL));
    check(elstar_form_fix(form, "u", "ymax", ELSTAR_ALL_COMPONENTS, NULL));
    check(elstar_form_create_vector(form, &solution));
    check(elstar_form_solve(form, NULL, solution, NULL));

    const elstar_term inlet = {sizeof inlet, .expression = "p", .boundary = true, .group = "xmin"};
    double mean;
    check(elstar_form_integrate(form, &inlet, solution, 1, &mean));
    printf("the pressure at the inlet is %.8f, and should be %.8f\n", mean, 8 * viscosity * length);

    elstar_space_info info = {.size = sizeof info};
    check(elstar_space_describe(velocity, &info));
    check(elstar_vector_create(info.layout, &u));
    check(elstar_space_describe(pressure, &info));
    check(elstar_vector_create(info.layout, &p));
    check(elstar_form_extract(form, "u", solution, u));
    check(elstar_form_extract(form, "p", solution, p));
    const elstar_output_field *const fields[] = {
        ELSTAR_OPTIONS(elstar_output_field, .name = "velocity", .space = velocity, .vector = u),
        ELSTAR_OPTIONS(elstar_output_field, .name = "pressure", .space = pressure, .vector = p)};
    check(elstar_mesh_write_vtu(mesh, "stokes.vtu", 2, fields));

    elstar_vector_destroy(p);
    elstar_vector_destroy(u);
    elstar_vector_destroy(solution);
    elstar_form_destroy(form);
    elstar_space_destroy(pressure);
    elstar_space_destroy(velocity);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return fabs(mean / (8 * viscosity * length) - 1) < 1e-7 ? EXIT_SUCCESS : EXIT_FAILURE;
}
