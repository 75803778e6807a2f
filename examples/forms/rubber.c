/* Cook's membrane, of a nearly incompressible solid. With the pressure as a second unknown, neither
 * the elements nor the solver lock as Poisson's ratio nears 1/2. */
#include "tutorial/check.h"

static const char physics[] =
    ELSTAR_SOURCE(void solid(const double grad_u[2][2], double p, double young,
                             double poisson_ratio, double test_grad_u[2][2], double test_p[1]) {
        const double mu = elstar_shear_modulus(young, poisson_ratio);
        test_p[0] = -p / elstar_lame_modulus(young, poisson_ratio);
        for (int i = 0; i < 2; i++) {
            for (int j = 0; j < 2; j++)
                test_grad_u[i][j] = mu * (grad_u[i][j] + grad_u[j][i]);
            test_grad_u[i][i] -= p;
            test_p[0] -= grad_u[i][i];
        }
    });

static void taper(void *data, double *point)
{
    (void)data;
    point[1] = 44 * point[0] + point[1] * (44 - 28 * point[0]);
    point[0] *= 48;
}

int main(void)
{
    const elstar_box_options panel = {sizeof panel, .dimension = 2, .cells = {16, 16},
                                      .map = taper};
    const elstar_term load = {sizeof load, "elstar_source", .boundary = true, .group = "xmax"};
    const elstar_term lift = {sizeof lift, .expression = "u[1]"};
    const double young = 1.1249812509, ratios[] = {0.3, 0.49, 0.49997500125};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *displacement, *pressure;
    elstar_form *form;
    elstar_vector *u;
    elstar_probe *tip;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&panel, &mesh));
    check(elstar_probe_create(mesh, 1, (double[]){48, 52}, &tip));
    check(elstar_space_create(
        runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 3, .kind = ELSTAR_VECTOR),
        &displacement));
    check(elstar_space_create(
        runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 2, .like = displacement),
        &pressure));

    check(elstar_form_create(displacement, ELSTAR_OPTIONS(elstar_form_options, .source = physics),
                             &form));
    check(elstar_form_add_unknown(form, "p", pressure));
    check(elstar_form_add(form, ELSTAR_OPTIONS(elstar_term, .function = "solid")));
    check(elstar_form_add(form, &load));
    check(elstar_form_set(form, "young", NULL, 1, &young));
    check(elstar_form_set(form, "source", NULL, 2, (double[]){0, 1.0 / 16}));
    check(elstar_form_fix(form, "u", "xmin", ELSTAR_ALL_COMPONENTS, NULL));
    check(elstar_form_create_vector(form, &u));

    double rise = 0;
    for (int i = 0; i < 3; i++) {
        elstar_solve_result result = {.size = sizeof result};
        check(elstar_form_set(form, "poisson_ratio", NULL, 1, &ratios[i]));
        check(elstar_form_solve(form, NULL, u, &result));
        check(elstar_form_probe(form, &lift, u, tip, 1, &rise));
        printf("at a ratio of %g the tip rises by %.3f, after %d iterations\n", ratios[i], rise,
               (int)result.iterations);
    }

    elstar_vector_destroy(u);
    elstar_form_destroy(form);
    elstar_space_destroy(pressure);
    elstar_space_destroy(displacement);
    elstar_probe_destroy(tip);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return fabs(rise / 16.43 - 1) < 0.005 ? EXIT_SUCCESS : EXIT_FAILURE; /* the published value */
}
