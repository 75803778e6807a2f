/* Files, folders and variables of the environment that last for one case. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/test.h"

typedef struct variable {
    const char *name, *value;
} variable;

static void assign(void *pointer)
{
    const variable *assigned = pointer;
    if (assigned->value)
        setenv(assigned->name, assigned->value, 1);
    else
        unsetenv(assigned->name);
}

void test_setenv(const char *name, const char *value)
{
    const char *before = getenv(name);
    variable *saved = NEW(variable, 1);
    *saved = (variable){test_format("%s", name), before ? test_format("%s", before) : NULL};
    test_defer(assign, saved);
    assign(&(variable){name, value});
}

static const char *path_under(const char *name, const char *fallback, const char *relative)
{
    const char *top = getenv(name);
    return test_format("%s/%s", top && *top ? top : fallback, relative);
}

const char *test_source_path(const char *relative)
{
    return path_under("srcdir", ".", relative);
}

const char *test_build_path(const char *relative)
{
    return path_under("builddir", ".", relative);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_directory(void)
{
    char *path = test_format("%s", path_under("TMPDIR", "/tmp", "elstar-test-XXXXXX"));
    assert_that(mkdtemp(path), "cannot create %s: %s", path, strerror(errno));
    test_defer(remove_tree, path);
    return path;
}

char *test_read_file(const char *path, size_t *bytes)
{
    struct stat status;
    assert_that(stat(path, &status) == 0, "cannot find %s: %s", path, strerror(errno));
    char *text = NEW(char, status.st_size + 1);
    FILE *stream = fopen(path, "rb");
    assert_that(stream, "cannot open %s: %s", path, strerror(errno));
    const size_t length = fread(text, 1, (size_t)status.st_size, stream);
    fclose(stream);
    assert_that(length == (size_t)status.st_size, "cannot read %s", path);
    if (bytes)
        *bytes = length;
    return text;
}

void test_write_file(const char *path, const void *contents, size_t bytes)
{
    FILE *stream = fopen(path, "wb");
    assert_that(stream, "cannot create %s: %s", path, strerror(errno));
    const size_t written = fwrite(contents, 1, bytes, stream);
    assert_that(fclose(stream) == 0 && written == bytes, "cannot write %s", path);
}
