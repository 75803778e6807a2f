/* Makes a DG discretisation: its batches, its geometry and its kernels. */
#include "dg/dg.h"

#include <inttypes.h>
#include <string.h>

#include "linalg/vector.h"
#include "space/space.h"

enum { MOST_DEGREE = DG_MOST_NODES - 1, NEVER = -1 };

void dg_integrand_clear(struct dg_integrand *integrand, int batch_count)
{
    buffers_free(integrand->of_cells, batch_count);
    buffers_free(integrand->totals, batch_count);
    object_release(integrand->function);
    *integrand = (struct dg_integrand){0};
}

static void dg_clear(void *self)
{
    elstar_dg *dg = self;
    const int batch_count = dg->cells ? dg->cells->batch_count : 0;
    halo_clear(&dg->halo_u);
    halo_clear(&dg->halo_fields);
    halo_clear(&dg->halo_blend);
    halo_clear(&dg->halo_viscous);
    buffers_free(dg->spills, batch_count);
    buffers_free(dg->blends, batch_count);
    buffers_free(dg->outflows, batch_count);
    dg_integrand_clear(&dg->integrand, batch_count);
    faces_clear(&dg->faces);
    law_clear(&dg->law);
    void *const objects[] = {dg->sum,     dg->spare,
                             dg->fields,  dg->coordinates,
                             dg->metrics, dg->inverse_jacobian,
                             dg->layout,  dg->field_layout,
                             dg->cells,   dg->precise_coordinates,
                             dg->viscous, dg->runtime};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
        object_release(objects[i]);
}

static elstar_status cut_into_batches(elstar_dg *dg, elstar_mesh *mesh, int batch_count)
{
    enum { STATES = 3 }; /* u before and after a stage, and the sum of stages */
    const struct dg_plan *plan = &dg->law.plan;
    const int64_t d = plan->dimension;
    const int64_t scalars = STATES * plan->variables + plan->fields + d + d * d + 1;
    const int64_t viscous = plan->gradients > 0 ? plan->variables * dg_viscous_items(plan) : 0;
    SCOPED_OBJECT domain *cut = NULL;
    TRY(domain_create(dg->runtime, mesh, batch_count,
                      (scalars * dg->nodes_per_cell + viscous) *
                              (int64_t)scalar_bytes(plan->precision) +
                          2 * d * (int64_t)sizeof(struct dg_link),
                      &cut));
    dg->cells = object_retain(cut->partition);
    return ELSTAR_OK;
}

elstar_status dg_load_for_batch(const elstar_dg *dg, const struct dg_plan *plan, int b,
                                struct dg_kernels kernels[2])
{
    const int lanes = partition_elements(dg->cells, b, plan->precision).lanes;
    return dg_load(dg->runtime, plan, lanes,
                   runtime_reach(dg->runtime, partition_home(dg->cells, b)), &kernels[lanes == 1]);
}

static elstar_status load_batch(elstar_dg *dg, int b)
{
    const struct elements own = partition_elements(dg->cells, b, dg->law.plan.precision);
    const struct dg_kernels *kernels = &dg->kernels[own.lanes == 1];
    const elstar_status status = dg_load_for_batch(dg, &dg->law.plan, b, dg->kernels);
    if (status != ELSTAR_OK)
        return FAIL(status, "the law could not be compiled: %s", elstar_error_message());
    buffer_free(&dg->spills[b]);
    return kernels->spilled_blocks == 0
               ? ELSTAR_OK
               : buffer_create(&dg->spills[b], MIN(own.count, kernels->spilled_blocks),
                               (size_t)kernels->spill_bytes);
}

static elstar_status plan_halo(elstar_dg *dg, struct halo *halo, enum halo_source source,
                               int components)
{
    return halo_plan(halo, &dg->faces, dg->cells, source, components, dg->law.plan.precision);
}

elstar_status dg_settle(elstar_dg *dg)
{
    const struct dg_plan *plan = &dg->law.plan;
    if (dg->generation == dg->cells->generation)
        return ELSTAR_OK;
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->cells->batches[b].count > 0)
            TRY(load_batch(dg, b));
    TRY(plan_halo(dg, &dg->halo_u, HALO_NODES, plan->variables));
    if (plan->fields > 0)
        TRY(plan_halo(dg, &dg->halo_fields, HALO_NODES, plan->fields));
    if (dg->blends)
        TRY(plan_halo(dg, &dg->halo_blend, HALO_CELLS, 1));
    if (dg->viscous)
        TRY(plan_halo(dg, &dg->halo_viscous, HALO_SIDES, plan->variables));
    dg->fields_version = NEVER;
    dg->generation = dg->cells->generation;
    return ELSTAR_OK;
}

static elstar_status create_viscous(elstar_dg *dg)
{
    const struct dg_plan *plan = &dg->law.plan;
    const elstar_strided_options options = {.nodes_per_element = dg_viscous_items(plan),
                                            .components = plan->variables,
                                            .precision = plan->precision};
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY(layout_create_strided(dg->cells, &options, &layout));
    return vector_new(layout, &dg->viscous);
}

static elstar_status create_buffers(elstar_dg *dg)
{
    const struct dg_plan *plan = &dg->law.plan;
    SUBMISSION(submission, dg->runtime);
    TRY(ALLOCATE(dg->spills, dg->cells->batch_count));
    if (dg_plan_has(plan, DG_ROLE_SENSOR))
        TRY(ALLOCATE(dg->blends, dg->cells->batch_count));
    for (int b = 0; dg->blends && b < dg->cells->batch_count; b++)
        if (dg->cells->batches[b].count > 0)
            TRY(buffer_create(&dg->blends[b], dg->cells->batches[b].count,
                              scalar_bytes(plan->precision)));
    dg->generation = NEVER;
    return dg_settle(dg);
}

static elstar_status check_options(const elstar_mesh *mesh, const elstar_dg_options *given)
{
    if (mesh->family != ELSTAR_TENSOR)
        return FAIL(
            ELSTAR_ERROR_MESH,
            "DG: the mesh has %s, but split forms need quadrilaterals or hexahedra; in Gmsh, "
            "try Mesh.SubdivisionAlgorithm = %d",
            mesh->blocks[mesh->family].shape->name, mesh->dimension - 1);
    if (mesh->dimension == 2 && mesh->axes == 3)
        return FAIL(ELSTAR_ERROR_MESH,
                    "DG: the mesh is a surface in 3-D; it must lie in a plane of "
                    "constant z, or fill a volume");
    if (mesh->dimension == 1 && mesh->axes > 1)
        return FAIL(ELSTAR_ERROR_MESH, "DG: the mesh is a curve; it must lie along the x axis");
    REQUIRE(given->degree >= 1 && given->degree <= MOST_DEGREE, "DG: the degree is 1 to %d, not %d",
            MOST_DEGREE, given->degree);
    REQUIRE((unsigned)given->precision <= ELSTAR_SINGLE, "DG: there is no precision %d",
            (int)given->precision);
    REQUIRE(given->boundary_count >= 0, "DG: boundary_count is negative");
    REQUIRE(given->shock_limit >= 0 && given->shock_limit <= 1,
            "DG: shock_limit is %g, and may be up to 1, or 0 for the default", given->shock_limit);
    REQUIRE(given->shock_limit == 0 || given->law->sensor,
            "DG: shock_limit is for the law's sensor, and it has none");
    return ELSTAR_OK;
}

/* The kernels do without what these faces do not need. */
static elstar_status find_faces(elstar_dg *dg, const elstar_mesh *mesh,
                                const elstar_dg_options *given)
{
    TRY(faces_find(&dg->faces, mesh, dg->cells, given));
    REQUIRE(given->law->boundary_flux || dg->faces.boundary_count == 0,
            "DG: the mesh has %" PRId64 " sides on a boundary, so the law needs a boundary_flux",
            dg->faces.boundary_count);
    REQUIRE(!given->law->viscous_flux || given->law->boundary_values ||
                dg->faces.boundary_count == 0,
            "DG: the mesh has %" PRId64 " sides on a boundary, so a law with a viscous_flux needs "
            "boundary_values",
            dg->faces.boundary_count);
    if (!dg->faces.turns)
        dg->law.plan.vector_count = 0;
    return ELSTAR_OK;
}

elstar_status elstar_dg_create(elstar_runtime *runtime, elstar_mesh *mesh,
                               const elstar_dg_options *options, elstar_dg **dg)
{
    REQUIRE_GIVEN(dg);
    *dg = NULL;
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(mesh);
    REQUIRE_GIVEN(options);
    elstar_dg_options given;
    elstar_law law;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.law, "DG: its options have no law");
    TRY(OPTIONS_READ(law, given.law));
    given.law = &law;
    TRY(check_options(mesh, &given));
    if (mesh->boundary_side_count == 0 && given.boundary_count == 0) /* the kernels do without */
        law.boundary_flux = law.boundary_values = law.viscous_boundary_flux = law.outer_state =
            NULL;

    SCOPED_OBJECT elstar_dg *self = NULL;
    TRY(OBJECT_CREATE(self, dg_clear));
    self->runtime = object_retain(runtime);
    self->law.plan = (struct dg_plan){
        .precision = given.precision, .dimension = mesh->dimension, .nodes = given.degree + 1};
    self->nodes_per_cell = integer_power(given.degree + 1, mesh->dimension);
    self->total_cell_count = mesh->total_cell_count;
    self->shock_limit = given.shock_limit > 0 ? given.shock_limit : 0.5;
    memcpy(self->place, mesh->place, sizeof self->place);
    TRY(law_take(&self->law, runtime, &law));
    TRY(cut_into_batches(self, mesh, given.batch_count));
    TRY(find_faces(self, mesh, &given));
    TRY(dg_create_layout(self, law.variables, given.precision, &self->layout));
    if (law.fields > 0)
        TRY(dg_create_layout(self, law.fields, given.precision, &self->field_layout));
    if (law.viscous_flux)
        TRY(create_viscous(self));
    TRY(dg_create_geometry(self, mesh, &given));
    TRY_TOGETHER(runtime->team, create_buffers(self));
    *dg = TAKE(self);
    return ELSTAR_OK;
}

void elstar_dg_destroy(elstar_dg *dg)
{
    object_release(dg);
}

elstar_status elstar_dg_describe(const elstar_dg *dg, elstar_dg_info *info)
{
    REQUIRE_GIVEN(dg);
    const elstar_dg_info ours = {.dimension = dg->law.plan.dimension,
                                 .degree = dg->law.plan.nodes - 1,
                                 .nodes_per_cell = dg->nodes_per_cell,
                                 .variables = dg->law.plan.variables,
                                 .cell_count = dg->cells->cell_count,
                                 .total_cell_count = dg->total_cell_count,
                                 .length = dg->layout->length,
                                 .unnamed_sides = dg->faces.unnamed_count,
                                 .cells = dg->cells,
                                 .layout = dg->layout,
                                 .field_layout = dg->field_layout,
                                 .coordinates = dg->coordinates,
                                 .metrics = dg->metrics,
                                 .inverse_jacobian = dg->inverse_jacobian,
                                 .precise_coordinates = dg->precise_coordinates};
    return INFO_WRITE(ours, info);
}

elstar_status elstar_dg_set_fields(elstar_dg *dg, elstar_vector *fields)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(fields);
    REQUIRE(dg->field_layout, "DG: the law has no fields");
    REQUIRE(fields->layout->length == dg->field_layout->length,
            "DG: the vector of fields has a length of %" PRId64 ", and %" PRId64 " is needed",
            fields->layout->length, dg->field_layout->length);
    object_retain(fields);
    object_release(dg->fields);
    dg->fields = fields;
    dg->fields_version = NEVER;
    return ELSTAR_OK;
}
