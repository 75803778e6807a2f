/* A conservation law of one's own: shallow water over a hill, in a periodic square.
 * Build it with: cc main.c -I.. $(pkg-config --cflags --libs elstar) -lm */
#include <elstar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

ELSTAR_EMBED(physics_text, "shallow_water/physics.h");

enum { SIDE = 8, CELLS = SIDE * SIDE, DEGREE = 4, NODES = (DEGREE + 1) * (DEGREE + 1) };

static void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

static elstar_qfunction *physics(elstar_runtime *runtime, const char *name)
{
    elstar_qfunction *qfunction;
    check(elstar_qfunction_create(
        runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = physics_text),
        &qfunction));
    return qfunction;
}

/* Starts from still water whose surface has a hump of this height, and says what became of it. */
static void simulate(elstar_dg *dg, const char *title, double hump)
{
    static double x[CELLS][2][NODES], bottom[CELLS][NODES], start[CELLS][3][NODES];
    static double end[CELLS][3][NODES];
    elstar_dg_info info = {.size = sizeof info};
    check(elstar_dg_describe(dg, &info));
    check(elstar_vector_read(info.coordinates, CELLS * 2 * NODES, (double *)x));
    for (int cell = 0; cell < CELLS; cell++) {
        for (int i = 0; i < NODES; i++) {
            const double east = x[cell][0][i] - 0.5, north = x[cell][1][i] - 0.5;
            const double surface = 1 + hump * exp(-100 * (pow(east + 0.2, 2) + north * north));
            bottom[cell][i] = 0.6 * exp(-50 * (east * east + north * north));
            start[cell][0][i] = surface - bottom[cell][i];
        }
    }

    elstar_vector *u, *b;
    elstar_clock clock = {.size = sizeof clock};
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_create(info.field_layout, &b));
    check(elstar_vector_write(u, info.length, (double *)start));
    check(elstar_vector_write(b, CELLS * NODES, (double *)bottom));
    check(elstar_dg_set_fields(dg, b));
    check(elstar_dg_advance(dg, ELSTAR_OPTIONS(elstar_advance_options, .final_time = 0.2), u,
                            &clock));
    check(elstar_vector_read(u, info.length, (double *)end));
    elstar_vector_destroy(b);
    elstar_vector_destroy(u);

    double points[DEGREE + 1], w[DEGREE + 1], moved = 0, gained = 0;
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, DEGREE + 1, points, w));
    for (int cell = 0; cell < CELLS; cell++) {
        for (int i = 0; i < NODES; i++) {
            const double rise = end[cell][0][i] - start[cell][0][i];
            moved = fmax(moved, fabs(rise));
            gained += rise * w[i % (DEGREE + 1)] * w[i / (DEGREE + 1)] / (4 * CELLS);
        }
    }
    printf("%s: in %d steps the surface moved by %.1e and the mass changed by %.1e\n", title,
           (int)clock.steps, moved, gained);
}

int main(void)
{
    const elstar_box_options box = {
        .size = sizeof box, .dimension = 2, .cells = {SIDE, SIDE}, .periodic = {true, true}};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&box, &mesh));

    const elstar_law law = {.size = sizeof law,
                            .variables = 3,
                            .fields = 1,
                            .two_sided = true,
                            .volume_flux = physics(runtime, "volume_flux"),
                            .surface_flux = physics(runtime, "surface_flux"),
                            .wave_speed = physics(runtime, "wave_speed")};
    elstar_dg *dg;
    check(elstar_dg_create(runtime, mesh,
                           ELSTAR_OPTIONS(elstar_dg_options, .law = &law, .degree = DEGREE), &dg));
    simulate(dg, "lake", 0);
    simulate(dg, "wave", 0.1);

    elstar_dg_destroy(dg);
    elstar_qfunction_destroy(law.wave_speed);
    elstar_qfunction_destroy(law.surface_flux);
    elstar_qfunction_destroy(law.volume_flux);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return 0;
}
