/* Operators drawn at random agree with the reference. A case's number is its seed.
 *
 * Compiled-in qfunctions cost no kernel, so there are many such draws, and few from source. */
#include <stdio.h>

#include "support/model.h"

typedef struct draw {
    int seed;
    qfunction_form form;
    const grid *cells;
    int points; /* per direction */
} draw;

static int between(int least, int most)
{
    return least + (int)test_random_below(most - least + 1);
}

static bool one_in(int count)
{
    return test_random_below(count) == 0;
}

/* Mostly small, and now and then up to the limit, or what the reference can afford in 3-D. */
static int draw_size(int dimension, int least, int limit)
{
    return between(least, one_in(4) ? (dimension == 3 ? 6 : limit) : 7 - dimension);
}

static const grid *draw_grid(qfunction_form form)
{
    static const char *const schedulers[] = {"dmda", "dmdas", "dmdar", "lws", "eager", "random"};
    const char *scheduler = schedulers[between(0, COUNT(schedulers) - 1)];
    elstar_runtime_options options = {.size = sizeof options};
    options.reproducible = one_in(4);
    options.placement = !options.reproducible && one_in(2) ? ELSTAR_PLACEMENT_FREE : 0;
    test_setenv("STARPU_SCHED", scheduler);
    grid cells = {0};
    assert_ok(elstar_runtime_create(&options, &cells.runtime));
    DEFER(elstar_runtime_destroy, cells.runtime);
    assert_string_equal(test_runtime_info(cells.runtime).scheduler, scheduler);

    cells.dimension = between(1, 3);
    for (int r = 0; r < cells.dimension; r++)
        cells.extent[r] = between(1, (const int[]){40, 6, 3}[cells.dimension - 1]);
    cells.batch_count = between(0, one_in(4) ? 50 : 5);
    cells.cut = (grid_cut)between(CUT_CURVE, cells.batch_count ? CUT_SCATTERED : CUT_ORDER);
    cells.precision = one_in(4) && form == FROM_SOURCE ? ELSTAR_SINGLE : ELSTAR_DOUBLE;
    cells.graph = one_in(4) || form == FROM_POINTER ? ELSTAR_GRAPH_STAGED : ELSTAR_GRAPH_FUSED;
    printf("# %s, %d-D, %d batches, %s, %s\n", scheduler, cells.dimension, cells.batch_count,
           cells.graph == ELSTAR_GRAPH_FUSED ? "fused" : "staged",
           cells.precision == ELSTAR_SINGLE ? "single" : "double");
    return grid_create(cells);
}

/* A space with a basis, from which fields are drawn. */
typedef struct family {
    const space *nodes;
    const shape *basis;
    const uint8_t *constrained;
} family;

static family draw_family(const draw *d, bool may_constrain)
{
    space nodes = {.nodes = draw_size(d->cells->dimension, 2, ELSTAR_MAX_NODES)};
    nodes.components = between(1, 4);
    nodes.ordering = one_in(2) ? ELSTAR_BLOCKED : ELSTAR_INTERLACED;
    nodes.keep_numbering = one_in(3);
    nodes.stacked = one_in(6);
    nodes.pinched = one_in(6) && nodes.nodes > 3 && d->points > 1; /* or gradients cancel */
    nodes.spare_nodes = one_in(3) ? between(1, 5) : 0;
    shape basis = {.nodes = nodes.nodes, .points = d->points, .random = one_in(4)};
    basis.quadrature = one_in(3) ? ELSTAR_GAUSS_LOBATTO : ELSTAR_GAUSS;
    printf("# degree %d, %d points, %d components\n", nodes.nodes - 1, d->points, nodes.components);

    family made = {.nodes = space_create(d->cells, nodes)};
    made.basis = shape_create(d->cells, basis);
    if (may_constrain && one_in(2))
        made.constrained = one_in(2) ? constrain_nodes(made.nodes) : constrain_entries(made.nodes);
    return made;
}

static field draw_field(family from, bool whole)
{
    gather part = {.constrained = from.constrained, .oriented = one_in(6)};
    if (!whole && !from.nodes->stacked && one_in(2)) {
        part.components = between(1, from.nodes->components);
        part.first_component = between(0, from.nodes->components - part.components);
    }
    const elstar_mode mode = one_in(2) ? ELSTAR_VALUE : ELSTAR_GRADIENT;
    return (field){mode, gather_create(from.nodes, part), from.basis};
}

static field draw_passive(const draw *d)
{
    field made = {0};
    if (one_in(2)) {
        made = draw_field(draw_family(d, false), false);
    } else {
        const char *order = (const char *const[]){NULL, "enc", "cen", "nec"}[between(0, 3)];
        made.gather =
            gather_strided(d->cells, power(d->points, d->cells->dimension), between(1, 3), order);
    }
    made.passive = data_random(made.gather->layout);
    return made;
}

static field draw_derived(const draw *d)
{
    const field given = draw_passive(d), result = {.components = between(1, 6)};
    const model *setup = model_create_from(d->form, d->cells, FIELDS(given), FIELDS(result));
    return (field){.derived = setup, .recomputed = one_in(2)};
}

static const model *draw_operator(const draw *d)
{
    const bool square = !one_in(4);
    const family from = draw_family(d, square), to = square ? from : draw_family(d, false);
    field inputs[MIX_FIELDS] = {0}, outputs[MIX_FIELDS] = {0}, *in = inputs, *out = outputs;
    for (int i = 0, count = between(1, 3); i < count; i++)
        *in++ = draw_field(from, i == 0);
    if (one_in(2))
        *in++ = (field){.mode = ELSTAR_WEIGHT, .shape = from.basis};
    while (one_in(3) && in < inputs + 6)
        *in++ = draw_passive(d);
    while (one_in(3) && in < inputs + 8)
        *in++ = draw_derived(d);
    for (int i = 0, count = between(1, 3); i < count; i++)
        *out++ = draw_field(to, i == 0);
    if (one_in(4))
        *out++ = draw_passive(d);
    printf("# %d inputs, %d outputs\n", (int)(in - inputs), (int)(out - outputs));
    return model_create_from(d->form, d->cells, inputs, outputs);
}

static void a_random_operator_agrees(void **state)
{
    enum { NUMBERS_BETWEEN_SEEDS = 1009 };
    draw d = *(const draw *)*state;
    test_random_array((int64_t)NUMBERS_BETWEEN_SEEDS * d.seed);
    d.cells = draw_grid(d.form);
    d.points = draw_size(d.cells->dimension, 1, ELSTAR_MAX_POINTS);
    const model *op = draw_operator(&d);
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    const char *reason = NULL;
    assert_ok(elstar_operator_prepare(op->op, &graph, &reason));
    assert_that(graph == d.cells->graph || test_runtime_info(d.cells->runtime).cuda_workers > 0,
                "the other graph was chosen: \"%s\"", reason);
    assert_applies(op);
}

int main(void)
{
    const int from_source = test_all_requested() ? 200 : 6;
    const int compiled_in = test_all_requested() ? 1000 : 40;
    for (int seed = 0; seed < from_source; seed++)
        test_add(a_random_operator_agrees, &(draw){seed, FROM_SOURCE}, sizeof(draw),
                 "a_random_operator_agrees/source/%d", seed);
    for (int seed = 0; seed < compiled_in; seed++)
        test_add(a_random_operator_agrees, &(draw){seed, FROM_POINTER}, sizeof(draw),
                 "a_random_operator_agrees/compiled_in/%d", seed);
    return test_run();
}
