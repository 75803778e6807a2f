/* A small discretisation, for the tests of checkpoints and output. */
#include "faults/advection.h"

ELSTAR_EMBED(physics_text, "faults/physics.h");

#define TRY(call)                                                                                  \
    if (status == ELSTAR_OK)                                                                       \
    status = (call)

elstar_status advection_create(int side, advection *made)
{
    const elstar_box_options box = {
        .size = sizeof box, .dimension = 2, .cells = {side, side}, .periodic = {true, true}};
    const elstar_qfunction_options flux = {
        .size = sizeof flux, .name = "flux", .source = physics_text};
    elstar_law law = {.size = sizeof law, .variables = 1};
    const elstar_dg_options options = {
        .size = sizeof options, .law = &law, .degree = 1, .batch_count = 2};
    elstar_dg_info info = {.size = sizeof info};
    *made = (advection){0};
    elstar_status status = elstar_runtime_create(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu"), &made->runtime);
    TRY(elstar_mesh_create_box(&box, &made->mesh));
    TRY(elstar_qfunction_create(made->runtime, &flux, &law.volume_flux));
    TRY(elstar_dg_create(made->runtime, made->mesh, &options, &made->dg));
    TRY(elstar_dg_describe(made->dg, &info));
    TRY(elstar_vector_create(info.layout, &made->u));
    elstar_qfunction_destroy(law.volume_flux);
    return status;
}

void advection_clear(advection *made)
{
    elstar_vector_destroy(made->u);
    elstar_dg_destroy(made->dg);
    elstar_mesh_destroy(made->mesh);
    elstar_runtime_destroy(made->runtime);
    *made = (advection){0};
}
