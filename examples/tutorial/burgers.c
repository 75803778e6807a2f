/* A conservation law of one's own: a wave of Burgers' equation steepens in a periodic square. It
 * writes burgers.vtu. Build it with: cc burgers.c $(pkg-config --cflags --libs elstar) -lm */
#include "check.h"

ELSTAR_EMBED(physics, "burgers_physics.h");

/* u is constant along lines that move with the velocity (u, u/2). The iteration finds the line
 * through a place, until lines meet in a shock at the time 4/(3π). */
static double exact_at(double x, double y, double time)
{
    double u = 0;
    for (int iteration = 0; iteration < 100; iteration++)
        u = 0.5 + sin(2 * acos(-1) * (x + y - 1.5 * u * time)) / 4;
    return u;
}

static void write_exact(const elstar_dg_info *info, double time, elstar_vector *u)
{
    const int nodes = info->nodes_per_cell;
    double *places = allocate(2 * info->length), *values = allocate(info->length);
    check(elstar_vector_read(info->coordinates, 2 * info->length, places));
    for (int64_t cell = 0; cell < info->cell_count; cell++) {
        const double *x = places + 2 * nodes * cell, *y = x + nodes;
        for (int i = 0; i < nodes; i++)
            values[nodes * cell + i] = exact_at(x[i], y[i], time);
    }
    check(elstar_vector_write(u, info->length, values));
    free(values);
    free(places);
}

static elstar_qfunction *qfunction_of(elstar_runtime *runtime, const char *name)
{
    const elstar_qfunction_options options = {.size = sizeof options,
                                              .name = name,
                                              .source = physics,
                                              .source_name = "burgers_physics.h"};
    elstar_qfunction *qfunction;
    check(elstar_qfunction_create(runtime, &options, &qfunction));
    return qfunction;
}

int main(void)
{
    const elstar_box_options square = {
        .size = sizeof square, .dimension = 2, .cells = {16, 12}, .periodic = {true, true}};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&square, &mesh));

    const elstar_law law = {.size = sizeof law,
                            .variables = 1,
                            .volume_flux = qfunction_of(runtime, "volume_flux"),
                            .surface_flux = qfunction_of(runtime, "surface_flux"),
                            .wave_speed = qfunction_of(runtime, "wave_speed")};
    const elstar_dg_options method = {.size = sizeof method, .law = &law, .degree = 4};
    elstar_dg *dg;
    check(elstar_dg_create(runtime, mesh, &method, &dg));

    elstar_dg_info info = {.size = sizeof info};
    elstar_vector *u, *exact;
    check(elstar_dg_describe(dg, &info));
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_create(info.layout, &exact));
    write_exact(&info, 0, u);

    const elstar_advance_options until = {.size = sizeof until, .final_time = 0.15};
    elstar_clock clock = {.size = sizeof clock};
    check(elstar_dg_advance(dg, &until, u, &clock));

    const elstar_dg_output_field *field =
        ELSTAR_OPTIONS(elstar_dg_output_field, .name = "u", .vector = u);
    check(elstar_dg_write_vtu(dg, "burgers.vtu", 1, &field));
    write_exact(&info, until.final_time, exact);
    const int status = judge(u, exact, 1e-4);

    elstar_vector_destroy(exact);
    elstar_vector_destroy(u);
    elstar_dg_destroy(dg);
    elstar_qfunction_destroy(law.wave_speed);
    elstar_qfunction_destroy(law.surface_flux);
    elstar_qfunction_destroy(law.volume_flux);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return status;
}
