/* Checkpoints, and output for ParaView. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "dg/problem.h"
#include "mesh/vtk.h"

#define FIELD(...) ELSTAR_OPTIONS(elstar_dg_output_field, __VA_ARGS__)

static const char METHOD[] = "two-point flux, no limiter";
static const elstar_clock SAVED = {sizeof SAVED, 0.1, 5000000000};

static const char *new_path(void)
{
    return test_format("%s/run.file", test_directory());
}

static const lattice *small_box(void)
{
    return LATTICE(.dimension = 2, .extent = {3, 2}, .periodic = {true});
}

static scheme *scheme_on(const lattice *cells)
{
    return scheme_create(PROBLEM(cells, FULL_LAW, .degree = 3), test_runtime("cpu"), 2);
}

static const char *saved(const scheme *s)
{
    const char *path = new_path();
    assert_ok(elstar_dg_write_checkpoint(s->dg, path, METHOD, s->u, &SAVED));
    return path;
}

/* ---- Checkpoints that are taken -------------------------------------------------------------- */

static void assert_restores(const scheme *s, const char *path, const double *expected)
{
    elstar_clock clock = CLOCK(.time = NAN, .steps = -1);
    assert_ok(elstar_vector_fill(s->u, NAN));
    assert_ok(elstar_dg_read_checkpoint(s->dg, path, METHOD, s->u, &clock));
    assert_vector(s->u, expected, 0);
    assert_near(clock.time, SAVED.time, 0);
    assert_int_equal(clock.steps, SAVED.steps);
}

static void a_checkpoint_depends_on_neither_batches_nor_devices(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        problem *p =
            PROBLEM(LATTICE(.dimension = dimension, .turned = true), FULL_LAW, .degree = 3);
        for (int64_t i = 0; i < p->length; i++)
            p->u[i] /= 3; /* to use every bit */
        size_t bytes = 0, other_bytes = 0;
        const char *path = saved(scheme_create(p, test_runtime("cpu"), 1));
        const char *contents = test_read_file(path, &bytes);
        for (int batch_count = 1; batch_count <= 49; batch_count *= 7) {
            const scheme *s = scheme_create(p, test_runtime(*state), batch_count);
            assert_restores(s, path, p->u);
            const char *other = test_read_file(saved(s), &other_bytes);
            assert_int_equal(other_bytes, bytes);
            assert_memory_equal(other, contents, bytes);
        }
    }
}

static void a_checkpoint_passes_between_precisions(void **state)
{
    const lattice *cells = LATTICE(.dimension = 2, .turned = true);
    problem *wide = PROBLEM(cells, FULL_LAW, .degree = 3);
    const problem *narrow = PROBLEM(cells, FULL_LAW, .degree = 3, .precision = ELSTAR_SINGLE);
    double *rounded = NEW(double, wide->length);
    for (int64_t i = 0; i < wide->length; i++) {
        wide->u[i] /= 3;
        rounded[i] = (float)wide->u[i];
    }
    const scheme *in_double = scheme_create(wide, test_runtime(*state), 2);
    const scheme *in_single = scheme_create(narrow, test_runtime(*state), 3);
    const char *from_double = saved(in_double), *from_single = saved(in_single);
    assert_restores(in_double, from_single, narrow->u);
    assert_restores(in_single, from_double, rounded);
}

static void a_restart_ends_on_the_same_bits(void **state)
{
    const elstar_runtime_options *reproducible =
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = *state, .reproducible = true);
    const elstar_advance_options *options = ADVANCE(.final_time = 1, .max_steps = 3, .cfl = 0.5);
    const problem *p = PROBLEM(LATTICE(.dimension = 2), FULL_LAW, .degree = 3);
    const scheme *first = scheme_create(p, test_new_runtime(reproducible), 3);
    const char *path = new_path();
    elstar_clock unbroken = CLOCK(.time = 0);
    assert_ok(elstar_dg_advance(first->dg, options, first->u, &unbroken));
    assert_ok(elstar_dg_write_checkpoint(first->dg, path, NULL, first->u, &unbroken));
    assert_ok(elstar_dg_advance(first->dg, options, first->u, &unbroken));
    for (int batch_count = 3; batch_count <= 7; batch_count += 4) {
        const scheme *second = scheme_create(p, test_new_runtime(reproducible), batch_count);
        const double tolerance = batch_count == 3 ? 0 : 1e-13;
        elstar_clock clock = CLOCK(.time = 0);
        assert_ok(elstar_dg_read_checkpoint(second->dg, path, NULL, second->u, &clock));
        assert_ok(elstar_dg_advance(second->dg, options, second->u, &clock));
        assert_vector(second->u, vector_values(first->u), tolerance);
        assert_close(clock.time, unbroken.time, tolerance);
        assert_int_equal(clock.steps, 6);
    }
}

/* ---- Checkpoints that are refused ------------------------------------------------------------ */

static void assert_refused(const scheme *s, const char *path, const char *method, const char *words)
{
    elstar_clock clock = CLOCK(.time = 7, .steps = 9);
    assert_fails(elstar_dg_read_checkpoint(s->dg, path, method, s->u, &clock), ELSTAR_ERROR_FILE,
                 path, words);
    assert_vector(s->u, s->problem->u, 0);
    assert_near(clock.time, 7, 0);
    assert_int_equal(clock.steps, 9);
}

/* All of the head and the tail, and some of the values between. */
static size_t next_offset(size_t offset, size_t bytes)
{
    return offset + (offset < 256 || offset + 64 > bytes || test_all_requested() ? 1 : 29);
}

static void a_truncated_checkpoint_is_refused(void **state)
{
    (void)state;
    const lattice *cells = small_box();
    const scheme *s = scheme_on(cells);
    const char *path = saved(scheme_on(cells));
    size_t bytes = 0;
    const char *contents = test_read_file(path, &bytes);
    for (size_t length = 0; length < bytes; length = next_offset(length, bytes)) {
        test_write_file(path, contents, length);
        assert_refused(s, path, METHOD, "truncated");
    }
}

static void a_checkpoint_with_any_bit_flipped_is_refused(void **state)
{
    (void)state;
    const lattice *cells = small_box();
    const scheme *s = scheme_on(cells);
    const char *path = saved(scheme_on(cells));
    size_t bytes = 0;
    unsigned char *contents = (unsigned char *)test_read_file(path, &bytes);
    for (size_t offset = 0; offset < bytes; offset = next_offset(offset, bytes))
        for (size_t bit = offset % 7; bit < 8; bit += 7 - offset % 7) {
            contents[offset] ^= (unsigned char)(1 << bit);
            test_write_file(path, contents, bytes);
            contents[offset] ^= (unsigned char)(1 << bit);
            assert_refused(s, path, NULL, "damaged");
        }
}

static void swapped_values_and_trailing_bytes_are_refused(void **state)
{
    (void)state;
    const lattice *cells = small_box();
    const scheme *s = scheme_on(cells);
    const char *path = saved(scheme_on(cells));
    size_t bytes = 0;
    const char *contents = test_read_file(path, &bytes);
    char *changed = memcpy(NEW(char, 2 * (int64_t)bytes), contents, bytes);
    test_write_file(path, changed, bytes + 1);
    assert_refused(s, path, METHOD, "too long");
    test_write_file(path, changed, bytes + 8);
    assert_refused(s, path, METHOD, "too long");
    memcpy(changed + bytes, contents, bytes);
    test_write_file(path, changed, 2 * bytes);
    assert_refused(s, path, METHOD, "too long");

    memcpy(changed + 1024, contents + 1032, 8);
    memcpy(changed + 1032, contents + 1024, 8);
    test_write_file(path, changed, bytes);
    assert_refused(s, path, METHOD, "damaged");
}

static void other_files_are_no_checkpoints(void **state)
{
    (void)state;
    const scheme *s = scheme_on(small_box());
    assert_refused(s, new_path(), METHOD, "No such file");
    assert_refused(s, test_directory(), METHOD, "");
    assert_refused(s, fixture("quarter.msh"), METHOD, "checkpoint");
}

/* The version is the second word of 8 bytes. A later format may have any checksum. */
static void a_checkpoint_of_a_later_version_is_refused(void **state)
{
    (void)state;
    const lattice *cells = small_box();
    const char *path = saved(scheme_on(cells));
    size_t bytes = 0;
    char *contents = test_read_file(path, &bytes);
    assert_memory_equal(contents, "\211ELSTAR\n\1\0\0\0\0\0\0\0", 16);
    contents[8] = 2;
    test_write_file(path, contents, bytes);
    assert_refused(scheme_on(cells), path, METHOD, "version 2");
}

static void a_checkpoint_of_another_mesh_is_refused(void **state)
{
    (void)state;
    static const int unturned[9] = {0}, one_turned[9] = {[4] = 1};
#define SQUARE(...) LATTICE(.dimension = 2, .extent = {3, 3}, __VA_ARGS__)
    const scheme *s = scheme_on(SQUARE(.turns = unturned, .periodic = {true}));
    const lattice *const others[] = {
        SQUARE(.turns = unturned, .periodic = {true}, .nudge = 1e-6),
        SQUARE(.turns = one_turned, .periodic = {true}),
        SQUARE(.turns = unturned),
        SQUARE(.turns = unturned, .periodic = {false, true}),
        SQUARE(.turns = unturned, .periodic = {true, true}),
        LATTICE(.dimension = 2, .extent = {9, 1}, .periodic = {true}),
        LATTICE(.dimension = 2, .extent = {3, 4}, .periodic = {true}),
        LATTICE(.dimension = 3, .extent = {3, 3, 1}, .periodic = {true})};
    for (int i = 0; i < COUNT(others); i++)
        assert_refused(s, saved(scheme_on(others[i])), METHOD, "mesh");

    scheme *unbent = scheme_describe(s->problem, test_runtime("cpu"));
    unbent->options.map = NULL;
    assert_ok(elstar_dg_create(test_runtime("cpu"), s->problem->cells->mesh, &unbent->options,
                               &unbent->dg));
    DEFER(elstar_dg_destroy, unbent->dg);
    unbent->u = s->u;
    assert_refused(s, saved(unbent), METHOD, "mesh");

    const scheme *twin = scheme_on(SQUARE(.turns = unturned, .periodic = {true}));
    assert_restores(s, saved(twin), twin->problem->u);
}

static void a_checkpoint_of_another_method_is_refused(void **state)
{
    (void)state;
    const lattice *cells = small_box();
    const scheme *s = scheme_on(cells), *twin = scheme_on(cells);
    elstar_runtime *runtime = test_runtime("cpu");
    assert_refused(s, saved(scheme_create(PROBLEM(cells, FULL_LAW, .degree = 1), runtime, 1)),
                   METHOD, "degree");
    assert_refused(s, saved(scheme_create(PROBLEM(cells, SMOOTH_LAW, .degree = 3), runtime, 1)),
                   METHOD, "variables");
    const char *path = saved(twin);
    assert_refused(s, path, "two-point flux", METHOD);
    assert_refused(s, path, "two-point flux, no limiter at all", METHOD);
    assert_refused(s, path, "", METHOD);
    assert_ok(elstar_dg_read_checkpoint(s->dg, path, NULL, s->u, &CLOCK(.time = 0)));
    assert_vector(s->u, twin->problem->u, 0);
}

/* ---- Writing that fails ---------------------------------------------------------------------- */

static int files_in(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_that(listing, "cannot list %s", folder);
    int count = -2;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static elstar_status write_either(const scheme *s, bool checkpoint, const char *path,
                                  elstar_vector *u)
{
    const elstar_dg_output_field *fields[] = {FIELD(.name = "u", .vector = u)};
    return checkpoint ? elstar_dg_write_checkpoint(s->dg, path, METHOD, u, &SAVED)
                      : elstar_dg_write_vtu(s->dg, path, 1, fields);
}

/* A limit on the size of files stands for a full disk. */
static elstar_status write_without_room(const scheme *s, bool checkpoint, const char *path)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
    const elstar_status status = write_either(s, checkpoint, path, s->u);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, handler);
    return status;
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    problem *p = PROBLEM(small_box(), FULL_LAW, .degree = 3);
    p->contexts[SOURCE].failure = 1;
    const scheme *s = scheme_create(p, test_runtime("cpu"), 2);
    elstar_vector *spoilt = data_of_nans(s->info.layout)->vector;
    elstar_vector *too_long =
        data_random(plain_layout(test_runtime("cpu"), p->length + 1, ELSTAR_DOUBLE))->vector;
    assert_ok(elstar_dg_apply(s->dg, 0, s->u, spoilt));
    for (int checkpoint = 0; checkpoint <= 1; checkpoint++) {
        const char *folder = test_directory(), *path = test_format("%s/run.file", folder);
        assert_ok(write_either(s, checkpoint, path, s->u));
        test_write_file(path, "old", 3);
        assert_fails(write_without_room(s, checkpoint, path), ELSTAR_ERROR_FILE, path);
        assert_fails(write_either(s, checkpoint, path, spoilt), ELSTAR_ERROR_QFUNCTION);
        assert_fails(write_either(s, checkpoint, path, too_long), ELSTAR_ERROR_ARGUMENT);
        assert_fails(write_either(s, checkpoint, test_format("%s/absent/file", folder), s->u),
                     ELSTAR_ERROR_FILE, "absent/file");
        assert_string_equal(test_read_file(path, NULL), "old");
        assert_int_equal(files_in(folder), 1);
    }
}

static void the_clock_is_read_without_a_discretisation(void **state)
{
    (void)state;
    const scheme *s =
        scheme_create(PROBLEM(small_box(), FULL_LAW, .degree = 3), test_runtime("cpu"), 1);
    const char *path = new_path();
    elstar_clock clock = CLOCK(.time = 0);
    assert_ok(
        elstar_dg_write_checkpoint(s->dg, path, NULL, s->u, &CLOCK(.time = 0.75, .steps = 9)));
    assert_ok(elstar_dg_read_checkpoint_clock(path, &clock));
    test_write_file(path, "a letter", 8);
    assert_fails(elstar_dg_read_checkpoint_clock(path, &clock), ELSTAR_ERROR_FILE, "no checkpoint");
    assert_near(clock.time, 0.75, 0);
    assert_int_equal(clock.steps, 9);
}

/* ---- ParaView -------------------------------------------------------------------------------- */

/* The state is the height and then the position, on unit cubes in a row. Degree 4 holds both. */
static const char *write_bent_cells(elstar_runtime *runtime, int dimension, int count)
{
    const lattice *any = LATTICE(.dimension = dimension, .extent = {1, 1, 1});
    scheme *s = scheme_describe(PROBLEM(any, SMOOTH_LAW, .degree = 4), runtime);
    s->options.map = vtk_bend;
    s->options.batch_count = 3;
    s->info.size = sizeof s->info;
    assert_ok(elstar_dg_create(
        runtime, BOX(.dimension = dimension, .cells = {1, count, 1}, .upper = {1, 1, 1}),
        &s->options, &s->dg));
    DEFER(elstar_dg_destroy, s->dg);
    assert_ok(elstar_dg_describe(s->dg, &s->info));

    const problem *p = s->problem;
    const double *places = vector_values(s->info.coordinates);
    const data *u = data_of_nans(s->info.layout);
    for (int64_t node = 0; node < count * p->nodes_per_cell; node++) {
        double x[3] = {0};
        for (int axis = 0; axis < dimension; axis++)
            u->values[entry_of(p, 4, node, axis)] = x[axis] =
                places[entry_of(p, dimension, node, axis)];
        u->values[entry_of(p, 4, node, 3)] = vtk_height(x, dimension);
    }
    assert_ok(elstar_vector_write(u->vector, u->length, u->values));
    const elstar_dg_output_field *fields[] = {
        FIELD(.name = "u", .vector = u->vector, .first_component = 3),
        FIELD(.name = "<x>", .vector = u->vector, .components = dimension),
        FIELD(.name = "y", .vector = s->info.coordinates, .first_component = 1)};
    const char *path = new_path();
    assert_ok(elstar_dg_write_vtu(s->dg, path, COUNT(fields), fields));
    return path;
}

static void cells_have_their_own_points_and_the_chosen_components(void **state)
{
    enum { CELLS = 71 }; /* for several blocks */
    for (int dimension = 2; dimension <= 3; dimension++) {
        const int count = CELLS * power(5, dimension);
        const char *path = write_bent_cells(test_runtime(*state), dimension, CELLS);
        const double *points = vtu_array(path, "Points", 3 * count);
        const double *heights = vtu_array(path, "u", count), *y = vtu_array(path, "y", count);
        const int64_t *nodes = vtu_array(path, "connectivity", count);
        int *uses = NEW(int, count);
        assert_all_close(3 * count, vtu_array(path, "&#60;x&#62;", 3 * count), points, 1e-14);
        for (int n = 0; n < count; n++) {
            assert_in_range(nodes[n], 0, count - 1);
            assert_int_equal(uses[nodes[n]]++, 0);
            assert_near(heights[n], vtk_height(&points[3 * n], dimension), 1e-13);
            assert_near(y[n], points[3 * n + 1], 1e-14);
        }
    }
}

/* Between nodes that jump from 1 to nearly 0, the polynomial is negative. */
static void a_component_that_is_positive_at_the_nodes_is_so_in_the_file(void **state)
{
    (void)state;
    problem *p = PROBLEM(LATTICE(.dimension = 2, .extent = {2, 1}), SMOOTH_LAW, .degree = 3);
    const double lows[] = {1e-9, 0, -1e-9, 1};
    for (int64_t node = 0; node < p->node_count; node++)
        for (int k = 0; k < COUNT(lows); k++)
            p->u[entry_of(p, 4, node, k)] = index_along(p, node, 0) == 0 ? 1 : lows[k];
    const scheme *s = scheme_create(p, test_runtime("cpu"), 1);
    const elstar_dg_output_field *field = FIELD(.name = "u", .vector = s->u, .components = 4);
    const char *path = new_path();
    assert_ok(elstar_dg_write_vtu(s->dg, path, 1, &field));
    const double *u = vtu_array(path, "u", p->length);
    double least[] = {1, 1, 1, 1};
    for (int64_t i = 0; i < p->length; i++)
        least[i % 4] = fmin(least[i % 4], u[i]);
    assert_close(least[0], 1e-9, 1e-6);
    assert_near(least[1], 0, 0);
    assert_near(least[2], -2.0 / 27, 1e-8);
    assert_near(least[3], 1, 1e-14);
}

static void vtk_finds_the_mapping_inside_curved_cells(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++)
        assert_vtk_finds_bent_cell(write_bent_cells(test_runtime("cpu"), dimension, 1));
}

static void meshio_reads_what_vtk_reads(void **state)
{
    (void)state;
    const char *folder = test_directory();
    for (int dimension = 2; dimension <= 3; dimension++)
        assert_int_equal(rename(write_bent_cells(test_runtime("cpu"), dimension, 11),
                                test_format("%s/%d.vtu", folder, dimension)),
                         0);
    assert_meshio_agrees_with_vtk(folder);
}

int main(void)
{
    TEST_ON_DEVICES(a_checkpoint_depends_on_neither_batches_nor_devices);
    TEST_ON_DEVICES(a_checkpoint_passes_between_precisions);
    TEST_ON_DEVICES(a_restart_ends_on_the_same_bits);
    TEST(a_truncated_checkpoint_is_refused);
    TEST(a_checkpoint_with_any_bit_flipped_is_refused);
    TEST(swapped_values_and_trailing_bytes_are_refused);
    TEST(other_files_are_no_checkpoints);
    TEST(a_checkpoint_of_a_later_version_is_refused);
    TEST(a_checkpoint_of_another_mesh_is_refused);
    TEST(a_checkpoint_of_another_method_is_refused);
    TEST(a_failed_write_leaves_the_old_file);
    TEST_ON_DEVICES(cells_have_their_own_points_and_the_chosen_components);
    TEST(a_component_that_is_positive_at_the_nodes_is_so_in_the_file);
    TEST(the_clock_is_read_without_a_discretisation);
    TEST(vtk_finds_the_mapping_inside_curved_cells);
    TEST(meshio_reads_what_vtk_reads);
    return test_run();
}
