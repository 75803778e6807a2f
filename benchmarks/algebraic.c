/* Counts the iterations of conjugate gradients with Elstar's algebraic multigrid and with hypre's
 * BoomerAMG, on the same matrices of degree 1 and the same right-hand sides. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "bench/kershaw.h"
#include "boomer.h"
#include "common/nodes.h"
#include "common/program.h"
#include "common/run.h"
#include "common/source.h"

const char program_name[] = "algebraic";

ELSTAR_EMBED(physics, "algebraic_qfunctions.h");

enum { DEFAULT_SIDE = 32, MAX_SIDE = 1000, MAX_ITERATIONS = 1000, ROTATIONS = 3 };

static const double tolerance = 1e-8, product_tolerance = 1e-12;
static const double threshold_for_3d = 0.5; /* as hypre's manual advises */

static const char usage[] =
    "Usage: algebraic [--cells N] [--devices LIST]\n"
    "Compares algebraic multigrid with hypre's BoomerAMG, on meshes of about N^3 cells (32).\n";

/* What is left at zero is as for the Laplacian on the unit cube, with its whole boundary held. */
typedef struct model {
    const char *name;
    double upper[3];
    double jump, kershaw;
    elstar_shape shape;
    bool plane;
    bool elastic; /* with cubes for cells, and clamped at one end */
} model;

static const model models[] = {
    {.name = "cube"},
    {.name = "square", .plane = true},
    {.name = "flat cells, 1000:1", .upper = {1, 1, 1e-3}},
    {.name = "long cells, 1000:1", .upper = {1, 1e-3, 1e-3}},
    {.name = "checkerboard, 1e6:1", .jump = 1e6},
    {.name = "Kershaw, 0.3", .kershaw = 0.3},
    {.name = "Kershaw, 0.05", .kershaw = 0.05},
    {.name = "tetrahedra", .shape = ELSTAR_SIMPLEX},
    {.name = "elastic beam, 8:1", .upper = {8, 1, 1}, .elastic = true},
};

typedef struct problem {
    elstar_space *space;
    elstar_operator *op;
    elstar_vector *b, *x;
} problem;

static elstar_mesh *create_mesh(const model *spec, int side)
{
    double epsilon = spec->kershaw;
    elstar_box_options box = {.size = sizeof box,
                              .dimension = spec->plane ? 2 : 3,
                              .map = epsilon > 0 ? kershaw_map : NULL,
                              .data = &epsilon,
                              .shape = spec->shape,
                              .team = ranks_team()};
    for (int axis = 0; axis < box.dimension; axis++) {
        box.upper[axis] = spec->upper[axis];
        if (spec->plane)
            box.cells[axis] = llround(side * sqrt(side));
        else if (spec->elastic)
            box.cells[axis] = side / 2 * llround(spec->upper[axis]);
        else if (epsilon > 0)
            box.cells[axis] = KERSHAW_LAYERS * llround((double)side / KERSHAW_LAYERS);
        else
            box.cells[axis] = side;
    }
    elstar_mesh *mesh = NULL;
    check(elstar_mesh_create_box(&box, &mesh));
    return mesh;
}

static elstar_operator *create_operator(elstar_runtime *runtime, const model *spec,
                                        elstar_space *space)
{
    source *code = source_begin(spec->plane ? 2 : 3);
    source_add_number(code, "jump", spec->jump > 0 ? spec->jump : 1);
    source_add_header(code, "algebraic_qfunctions.h", physics);
    elstar_operator *op = source_finish(code, runtime, spec->elastic ? "elasticity" : "diffusion");
    elstar_region *cells = NULL;
    check(elstar_region_create(space, ELSTAR_OPTIONS(elstar_region_options, .points = 2), &cells));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_POSITION, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_region_destroy(cells);
    return op;
}

static problem problem_create(elstar_runtime *runtime, const model *spec, int side)
{
    problem made = {NULL};
    elstar_mesh *mesh = create_mesh(spec, side);
    check(
        elstar_space_create(runtime, mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = 1,
                                           .kind = spec->elastic ? ELSTAR_VECTOR : ELSTAR_SCALARS),
                            &made.space));
    elstar_mesh_destroy(mesh);
    check(elstar_space_constrain(made.space, spec->elastic ? "xmin" : NULL, ELSTAR_ALL_COMPONENTS));
    made.op = create_operator(runtime, spec, made.space);
    made.b = nodes_create_vector(made.space);
    made.x = nodes_create_vector(made.space);
    return made;
}

static void problem_destroy(problem *made)
{
    elstar_vector_destroy(made->x);
    elstar_vector_destroy(made->b);
    elstar_operator_destroy(made->op);
    elstar_space_destroy(made->space);
}

/* About each axis in turn, as [mode][node][component], for free(). */
static double *list_rotations(const elstar_space *space)
{
    const int64_t length = nodes_describe(space).length;
    double *places = allocate(length, sizeof *places);
    double *modes = allocate(ROTATIONS * length, sizeof *modes);
    check(elstar_space_coordinates(space, places));
    for (int axis = 0; axis < ROTATIONS; axis++) {
        const int from = (axis + 1) % 3, to = (axis + 2) % 3;
        for (int64_t i = 0; i < length; i += 3) {
            modes[axis * length + i + from] = -places[i + to];
            modes[axis * length + i + to] = places[i + from];
        }
    }
    free(places);
    return modes;
}

static elstar_map *create_cycle(const problem *made, bool elastic)
{
    double *modes = elastic ? list_rotations(made->space) : NULL;
    elstar_multigrid *multigrid = NULL;
    elstar_map *cycle = NULL;
    check(elstar_multigrid_create_algebraic(made->op,
                                            ELSTAR_OPTIONS(elstar_algebraic_options,
                                                           .mode_count = elastic ? ROTATIONS : 0,
                                                           .modes = modes),
                                            &multigrid));
    check(elstar_map_from_multigrid(multigrid, &cycle));
    elstar_multigrid_destroy(multigrid);
    free(modes);
    return cycle;
}

static elstar_cg_result iterate(const problem *made, elstar_map *cycle, double goal, int64_t most)
{
    elstar_cg_result result = {.size = sizeof result};
    check(elstar_vector_fill(made->x, 0));
    check(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = made->op, .preconditioner = cycle,
                                         .tolerance = goal, .max_iterations = most),
                          made->b, made->x, &result));
    return result;
}

/* Elstar goes on beyond the tolerance where a part of x would still be wrong, and hypre does not.
 * So the count that compares with hypre's is found by solves of fixed lengths. */
static void print_own_iterations(const problem *made, bool elastic)
{
    elstar_map *cycle = create_cycle(made, elastic);
    const int64_t whole = iterate(made, cycle, tolerance, MAX_ITERATIONS).iterations;
    int64_t enough = whole;
    while (enough > 1 && iterate(made, cycle, -1, enough - 1).residual <= tolerance)
        enough--;
    printf(" %7" PRId64 " %7" PRId64, whole, enough);
    elstar_map_destroy(cycle);
}

static void print_peer_iterations(const problem *made, const boomer *peer, double threshold)
{
    const int iterations = boomer_count_iterations(
        peer, (boomer_options){threshold, tolerance, MAX_ITERATIONS}, made->b);
    if (iterations < 0)
        printf(" %9s", "fails");
    else
        printf(" %9d", iterations);
}

static void compare(elstar_runtime *runtime, const model *spec, int side)
{
    problem made = problem_create(runtime, spec, side);
    boomer *peer = boomer_create(made.op, made.space);
    boomer_fill_roughly(peer, made.b);
    check(elstar_operator_apply(made.op, made.b, made.x));
    const double error = boomer_product_error(peer, made.b, made.x);
    if (!(error <= product_tolerance))
        fail("%s: hypre's product and Elstar's application differ by %.3g", spec->name, error);

    check(elstar_vector_fill(made.x, 0));
    check(elstar_operator_lift(made.op, made.x, made.b));
    printf("%-20s %9" PRId64 " %8.1e", spec->name, nodes_describe(made.space).total_length, error);
    print_own_iterations(&made, spec->elastic);
    print_peer_iterations(&made, peer, 0);
    print_peer_iterations(&made, peer, threshold_for_3d);
    putchar('\n');
    fflush(stdout);
    boomer_destroy(peer);
    problem_destroy(&made);
}

int main(int argc, char **argv)
{
    static const char *const help[] = {usage, NULL};
    boomer_begin();
    ranks_join();
    run_flags run = {0};
    int side = DEFAULT_SIDE;
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (flag_is(&line, "--cells"))
            side = flag_integer(&line, KERSHAW_LAYERS, MAX_SIDE);
        else if (flag_is(&line, "--devices"))
            run.runtime.devices = flag_text(&line);
        else
            flag_unknown(&line);
    elstar_runtime *runtime = run_start(&run);
    progress_end();
    printf(
        "Iterations to a relative residual of %g, on %d rank%s. Elstar's whole solve may go on.\n"
        "BoomerAMG has its defaults, and then the strength threshold %g.\n",
        tolerance, ranks_count(), ranks_count() > 1 ? "s" : "", threshold_for_3d);
    printf("%-20s %9s %8s %7s %7s %9s %9s\n", "", "rows", "product", "whole", "Elstar", "BoomerAMG",
           "threshold");
    for (int i = 0; i < COUNT(models); i++)
        compare(runtime, &models[i], side);
    elstar_runtime_destroy(runtime);
    boomer_end();
    return finish_output();
}
