/* The Laplacian on a box of equal cells. */
#include "solver/laplacian.h"

#include "solver/laplacian_qfunction.h"

ELSTAR_EMBED(laplacian_source, "solver/laplacian_qfunction.h");

int laplacian_function(void *context, int n, const double *const *in, double *const *out)
{
    return diffuse(context, n, in, out);
}

void laplacian_scale(const laplacian *scaled, double factor)
{
    const laplacian_context context = {factor, scaled->dimension};
    assert_ok(elstar_qfunction_set_context(scaled->qfunction, &context, sizeof context));
}

static void create_operator(laplacian *made)
{
    const char *source = test_format("#define DIMENSION %d\n%s", made->dimension, laplacian_source);
    assert_ok(elstar_qfunction_create(made->runtime,
                                      ELSTAR_OPTIONS(elstar_qfunction_options, .name = "diffuse",
                                                     .source = made->function ? NULL : source,
                                                     .function = made->function),
                                      &made->qfunction));
    DEFER(elstar_qfunction_destroy, made->qfunction);
    laplacian_scale(made, 1);
    elstar_region *cells = NULL;
    assert_ok(elstar_region_create(
        made->space, ELSTAR_OPTIONS(elstar_region_options, .points = made->degree + 1), &cells));
    DEFER(elstar_region_destroy, cells);
    assert_ok(elstar_operator_create(made->qfunction, &made->op));
    DEFER(elstar_operator_destroy, made->op);
    assert_ok(elstar_region_add_input(cells, made->op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, made->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, made->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
}

/* `options.space`, if there is one, has the batches to share. */
static const laplacian *create_on_mesh(laplacian options)
{
    laplacian *made = NEW(laplacian, 1);
    *made = options;
    assert_ok(elstar_space_create(
        made->runtime, made->mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = made->degree, .precision = made->precision,
                       .like = options.space, .batch_count = made->batch_count),
        &made->space));
    DEFER(elstar_space_destroy, made->space);
    if (!made->floating)
        assert_ok(elstar_space_constrain(made->space, NULL, ELSTAR_ALL_COMPONENTS));
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_describe(made->space, &info));
    made->layout = info.layout;
    made->length = info.length;
    made->coordinates = NEW(double, (info.length * made->dimension));
    assert_ok(elstar_space_coordinates(made->space, made->coordinates));
    create_operator(made);
    return made;
}

const laplacian *laplacian_create(laplacian options)
{
    elstar_box_options box = {.size = sizeof box, .dimension = options.dimension};
    for (int r = 0; r < options.dimension; r++)
        box.cells[r] = options.cells;
    assert_ok(elstar_mesh_create_box(&box, &options.mesh));
    DEFER(elstar_mesh_destroy, options.mesh);
    return create_on_mesh(options);
}

const laplacian *laplacian_like(const laplacian *other, int degree, elstar_precision precision)
{
    laplacian options = *other;
    options.degree = degree;
    options.precision = precision;
    return create_on_mesh(options);
}

elstar_transfer *laplacian_transfer(const laplacian *coarse, const laplacian *fine)
{
    elstar_transfer *transfer = NULL;
    assert_ok(elstar_transfer_create_between(coarse->space, fine->space, &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    return transfer;
}
