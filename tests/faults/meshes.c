/* Gmsh files with impossible counts, and as other systems and editors save them. */
#include <ctype.h>
#include <glob.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults/child.h"

static size_t largest_request;

void *real_calloc(size_t count, size_t bytes) __asm__("__real_calloc");
void *fake_calloc(size_t count, size_t bytes) __asm__("__wrap_calloc");
void *real_realloc(void *old, size_t bytes) __asm__("__real_realloc");
void *fake_realloc(void *old, size_t bytes) __asm__("__wrap_realloc");

void *fake_calloc(size_t count, size_t bytes)
{
    largest_request = count * bytes > largest_request ? count * bytes : largest_request;
    return real_calloc(count, bytes);
}

void *fake_realloc(void *old, size_t bytes)
{
    largest_request = bytes > largest_request ? bytes : largest_request;
    return real_realloc(old, bytes);
}

/* ---- Counts ---------------------------------------------------------------------------------- */

static elstar_status try_file(const char *path)
{
    elstar_mesh *mesh = NULL;
    const elstar_status status = elstar_mesh_read_gmsh(path, NULL, &mesh);
    elstar_mesh_destroy(mesh);
    return status;
}

static void no_number_in_a_file_causes_a_large_allocation(void **state)
{
    const char *text =
        test_read_file(test_source_path(test_format("tests/mesh/files/%s", (char *)*state)), NULL);
    const char *path = test_format("%s/test.msh", test_directory());
    int refused_counts = 0;
    for (const char *at = text + 1; *at; at++) {
        const size_t digits = strspn(at, "0123456789");
        if (!isspace((unsigned char)at[-1]) || digits == 0 || !isspace((unsigned char)at[digits]))
            continue;
        const char *changed = test_format("%.*s2000000000%s", (int)(at - text), text, at + digits);
        unlink(path); /* replacing its contents would wait for the disk */
        test_write_file(path, changed, strlen(changed));
        largest_request = 0;
        const elstar_status status = try_file(path);
        assert_in_range(largest_request, 1, 1 << 20);
        assert_true(status == ELSTAR_OK || status == ELSTAR_ERROR_MESH);
        refused_counts += status != ELSTAR_OK && strstr(elstar_error_message(), "cannot fit");
    }
    assert_true(refused_counts >= 4); /* of names, nodes, elements and periodic entities */
}

static elstar_status try_line_in_groups(int count)
{
    const char *groups = "", *path = test_format("%s/test.msh", test_directory());
    for (int g = 1; g <= count; g++)
        groups = test_format("%s %d", groups, g);
    const char *text = test_format("$MeshFormat 4.1 0 8 $EndMeshFormat\n"
                                   "$Entities 0 1 0 0  7 0 0 0 1 0 0 %d%s 0 $EndEntities\n"
                                   "$Nodes 1 2 1 2  1 7 0 2  1 2  0 0 0  1 0 0 $EndNodes\n"
                                   "$Elements 1 1 1 1  1 7 1 1  1 1 2 $EndElements\n",
                                   count, groups);
    test_write_file(path, text, strlen(text));
    return try_file(path);
}

static void an_entity_may_be_in_256_groups(void **state)
{
    (void)state;
    assert_ok(try_line_in_groups(256));
    assert_fails(try_line_in_groups(257), ELSTAR_ERROR_MESH, "test.msh:4: entity 7", "256");
}

/* ---- Other spellings ------------------------------------------------------------------------- */

/* What the library makes of a file: its description and its .vtu, or the cause of the refusal. */
static const char *reading_of(const char *path)
{
    elstar_mesh *mesh = NULL;
    elstar_mesh_info info = {.size = sizeof info};
    if (elstar_mesh_read_gmsh(path, NULL, &mesh) != ELSTAR_OK)
        return test_format("%s", strchr(elstar_error_message() + strlen(path), ' '));
    DEFER(elstar_mesh_destroy, mesh);
    const char *output = test_format("%s/mesh.vtu", test_directory());
    assert_ok(elstar_mesh_describe(mesh, &info));
    assert_ok(elstar_mesh_write_vtu(mesh, output, 0, NULL));
    size_t bytes = 0;
    const char *contents = test_read_file(output, &bytes);
    char *digits = NEW(char, 2 * bytes + 1);
    for (size_t i = 0; i < 2 * bytes; i++)
        digits[i] = "0123456789abcdef"[(unsigned char)contents[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return test_format("%d %d %d\n%s", (int)info.boundary_side_count, (int)info.part_count,
                       info.periodic, digits);
}

static const char *with_line_ends(const char *text, const char *end)
{
    const char *path = test_format("%s/test.msh", test_directory());
    FILE *stream = fopen(path, "w");
    assert_that(stream, "cannot write %s", path);
    for (; *text; text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0') {
        const size_t length = strcspn(text, "\r\n");
        fprintf(stream, "%.*s%s", (int)length, text, end);
        text += length;
    }
    assert_int_equal(fclose(stream), 0);
    return path;
}

static const glob_t *mesh_files(const char *where)
{
    const char *shared = getenv("ELSTAR_SHARED");
    const bool own = strcmp(where, "own") == 0;
    if (!own && !(shared && *shared))
        test_skip("ELSTAR_SHARED is not set");
    glob_t *files = NEW(glob_t, 1);
    assert_int_equal(glob(own ? test_source_path("tests/mesh/files/{blocks,mixed,quarter}*.msh")
                              : test_format("%s/meshes/*/*.msh", shared),
                          GLOB_BRACE, NULL, files),
                     0);
    DEFER(globfree, files);
    return files;
}

static void line_ends_and_trailing_spaces_change_nothing(void **state)
{
    static const char *const ends[] = {"\r\n", "\r", " \t \n", "  \r\n"};
    const glob_t *files = mesh_files(*state);
    int texts = 0;
    for (size_t f = 0; f < files->gl_pathc; f++) {
        size_t bytes = 0;
        const char *path = files->gl_pathv[f], *text = test_read_file(path, &bytes);
        if (strlen(text) < bytes)
            continue;
        texts++;
        const char *expected = reading_of(path);
        for (int e = 0; e < COUNT(ends); e++)
            assert_that(strcmp(reading_of(with_line_ends(text, ends[e])), expected) == 0,
                        "%s reads otherwise with line end %d", path, e);
    }
    printf("# %d of %d files are text\n", texts, (int)files->gl_pathc);
    assert_true(texts > 0);
}

static void define_locale(void *folder)
{
    static const char definition[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                                     "grouping 3\nEND LC_NUMERIC\n";
    const char *source = test_format("%s/definition", (char *)folder);
    test_write_file(source, definition, sizeof definition - 1);
    execlp("localedef", "localedef", "-c", "-i", source, test_format("%s/comma", (char *)folder),
           (char *)NULL);
}

static void leave_locale(void *unused)
{
    (void)unused;
    setlocale(LC_NUMERIC, "C");
}

/* Few machines have such a locale installed, so the case makes its own. */
static void a_decimal_comma_changes_nothing(void **state)
{
    const glob_t *files = mesh_files(*state);
    const char *folder = test_directory();
    child_wait(child_start(define_locale, (void *)folder));
    test_setenv("LOCPATH", folder);
    test_defer(leave_locale, NULL);
    for (size_t f = 0; f < files->gl_pathc; f++) {
        leave_locale(NULL);
        const char *expected = reading_of(files->gl_pathv[f]);
        if (!setlocale(LC_NUMERIC, "comma"))
            test_skip("localedef cannot make a locale; install the package locales");
        assert_that(strcmp(reading_of(files->gl_pathv[f]), expected) == 0, "%s reads otherwise",
                    files->gl_pathv[f]);
        assert_string_equal(test_format("%.1f", 0.5), "0,5");
    }
}

int main(void)
{
    TEST_WITH(no_number_in_a_file_causes_a_large_allocation, "blocks_22.msh");
    TEST_WITH(no_number_in_a_file_causes_a_large_allocation, "blocks_41.msh");
    if (test_all_requested())
        TEST_WITH(no_number_in_a_file_causes_a_large_allocation, "blocks_41_partitioned.msh");
    TEST(an_entity_may_be_in_256_groups);
    TEST_WITH(line_ends_and_trailing_spaces_change_nothing, "own");
    TEST_WITH(line_ends_and_trailing_spaces_change_nothing, "collection");
    TEST_WITH(a_decimal_comma_changes_nothing, "own");
    TEST_WITH(a_decimal_comma_changes_nothing, "collection");
    return test_run();
}
