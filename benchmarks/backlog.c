/* Submits V-cycles, and then applications, on 289 unknowns without ever waiting. It prints the
 * memory that they hold, and what a call costs as their number grows. */
#include <stdio.h>

#include "common/flags.h"
#include "common/memory.h"
#include "common/program.h"

const char program_name[] = "backlog";

static const char *const help[] = {"usage: backlog [--cycles N] [--applications N] [--batches N]\n",
                                   NULL};

ELSTAR_EMBED(physics_text, "membrane/physics.h");

enum { LEVELS = 3, BURST = 100 };

static elstar_operator *membrane_on(elstar_space *space, elstar_qfunction *physics)
{
    elstar_region *cells = NULL;
    elstar_operator *op = NULL;
    check(elstar_region_create(space, NULL, &cells));
    check(elstar_operator_create(physics, &op));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_region_destroy(cells);
    return op;
}

static elstar_multigrid *create_cycle(elstar_runtime *runtime, int batches, elstar_map **finest)
{
    const double stiffness = 4;
    elstar_mesh *mesh = NULL;
    elstar_qfunction *physics = NULL;
    elstar_space *spaces[LEVELS] = {0};
    elstar_operator *operators[LEVELS] = {0};
    elstar_transfer *transfers[LEVELS] = {0};
    elstar_multigrid *cycle = NULL;
    check(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 2, .cells = {4, 4}), &mesh));
    check(elstar_qfunction_create(
        runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "membrane", .source = physics_text),
        &physics));
    check(elstar_qfunction_set_context(physics, &stiffness, sizeof stiffness));
    for (int l = 0; l < LEVELS; l++) {
        check(elstar_space_create(runtime, mesh,
                                  ELSTAR_OPTIONS(elstar_space_options, .degree = 4 >> l,
                                                 .like = spaces[0], .batch_count = l ? 0 : batches),
                                  &spaces[l]));
        operators[l] = membrane_on(spaces[l], physics);
        if (l > 0)
            check(elstar_transfer_create_between(spaces[l], spaces[l - 1], &transfers[l - 1]));
    }
    check(elstar_multigrid_create(ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = LEVELS,
                                                 .operators = operators, .transfers = transfers),
                                  &cycle));
    check(elstar_map_from_operator(operators[0], finest));
    for (int l = 0; l < LEVELS; l++) {
        elstar_transfer_destroy(transfers[l]);
        elstar_operator_destroy(operators[l]);
        elstar_space_destroy(spaces[l]);
    }
    elstar_qfunction_destroy(physics);
    elstar_mesh_destroy(mesh);
    return cycle;
}

/* Each line has the fastest burst since the line before, which leaves out waiting for room. */
static void time_calls(elstar_map *map, int count, elstar_vector *x, elstar_vector *y)
{
    double least = 1;
    for (int done = BURST, next = BURST; done <= count; done += BURST) {
        const double start = seconds_now();
        for (int i = 0; i < BURST; i++)
            check(elstar_map_apply(map, x, y));
        const double seconds = (seconds_now() - start) / BURST;
        least = seconds < least ? seconds : least;
        if (done == next) {
            printf("%7d applications: %.2f us for a call\n", done, 1e6 * least);
            next *= 4;
            least = 1;
        }
    }
}

int main(int argc, char **argv)
{
    int cycles = 2000, applications = 102400, batches = 0;
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (flag_is(&line, "--cycles"))
            cycles = flag_integer(&line, 0, 1 << 28);
        else if (flag_is(&line, "--applications"))
            applications = flag_integer(&line, 0, 1 << 28);
        else if (flag_is(&line, "--batches"))
            batches = flag_integer(&line, 1, 16);
        else
            flag_unknown(&line);
    elstar_runtime *runtime = NULL;
    elstar_map *op = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *x = NULL, *y = NULL;
    check(elstar_runtime_create(NULL, &runtime));
    elstar_multigrid *cycle = create_cycle(runtime, batches, &op);
    check(elstar_map_layout(op, &layout));
    check(elstar_vector_create(layout, &x));
    check(elstar_vector_create(layout, &y));
    check(elstar_vector_fill(x, 1));
    check(elstar_multigrid_apply(cycle, x, y));
    check(elstar_runtime_wait(runtime));

    const int64_t before = memory_mark_now().resident;
    for (int i = 0; i < cycles; i++)
        check(elstar_multigrid_apply(cycle, x, y));
    const int64_t submitted = memory_mark_now().resident;
    check(elstar_runtime_wait(runtime));
    printf("%7d cycles: %.1f MB when submitted, %.1f MB when done\n", cycles,
           1e-6 * (double)(submitted - before),
           1e-6 * (double)(memory_mark_now().resident - before));
    time_calls(op, applications, x, y);

    elstar_vector_destroy(y);
    elstar_vector_destroy(x);
    elstar_map_destroy(op);
    elstar_multigrid_destroy(cycle);
    elstar_runtime_destroy(runtime);
    return finish_output();
}
