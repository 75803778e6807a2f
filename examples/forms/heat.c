/* Heat flows along a bent pipe whose conductivity is 1 + u². Run it as: heat meshes/elbow.msh */
#include <elstar.h>
#include <stdio.h>
#include <stdlib.h>

static const char physics[] =
    ELSTAR_SOURCE(void heat(double u, const double grad_u[3], double test_grad_u[3]) {
        for (int a = 0; a < 3; a++)
            test_grad_u[a] = (1 + u * u) * grad_u[a];
    });

static void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_form *form;
    elstar_vector *u;
    elstar_probe *probe;
    double middle[3] = {1, 1, 0}, value;
    const elstar_space_options cubic = {sizeof cubic, .degree = 3};
    const elstar_solve_options multigrid = {sizeof multigrid, .method = ELSTAR_METHOD_MULTIGRID};
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_read_gmsh(argc > 1 ? argv[1] : "elbow.msh", NULL, &mesh));
    check(elstar_space_create(runtime, mesh, &cubic, &space));
    check(elstar_form_create(space, ELSTAR_OPTIONS(elstar_form_options, .source = physics), &form));
    check(elstar_form_add(form, ELSTAR_OPTIONS(elstar_term, .function = "heat")));
    check(elstar_form_fix(form, "u", "inlet", 0, "1"));
    check(elstar_form_fix(form, "u", "outlet", 0, "0"));
    check(elstar_form_create_vector(form, &u));
    check(elstar_form_solve(form, &multigrid, u, NULL));
    check(elstar_probe_create(mesh, 1, middle, &probe));
    check(elstar_probe_read(probe, space, u, &value, NULL));
    printf("half way along, u = %.5f\n", value);
    const elstar_output_field field = {sizeof field, "u", space, u};
    check(elstar_mesh_write_vtu(mesh, "heat.vtu", 1, (const elstar_output_field *[]){&field}));
    return EXIT_SUCCESS;
}
