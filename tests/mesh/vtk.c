/* Reads .vtu files back, by decoding them, and with VTK and meshio. */
#include "mesh/vtk.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

static void inflate_block(const char *in, int64_t in_bytes, char *out, int64_t out_bytes)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    assert_non_null(decompressor);
    DEFER(libdeflate_free_decompressor, decompressor);
    assert_int_equal(libdeflate_zlib_decompress(decompressor, in, (size_t)in_bytes, out,
                                                (size_t)out_bytes, NULL),
                     LIBDEFLATE_SUCCESS);
}

const bool vtu_is_compressed = true;
#else
static void inflate_block(const char *in, int64_t in_bytes, const char *out, int64_t out_bytes)
{
    (void)in, (void)in_bytes, (void)out, (void)out_bytes;
    fail_with("the file is compressed, and the build has no libdeflate");
}

const bool vtu_is_compressed = false;
#endif

static const char *after(const char *text, const char *key)
{
    assert_contains(text, key);
    return strstr(text, key) + strlen(key);
}

int64_t vtu_point_count(const char *path)
{
    return strtoll(after(test_read_file(path, NULL), "NumberOfPoints=\""), NULL, 10);
}

static int64_t word_at(const char *words, int64_t index)
{
    int64_t word = 0;
    memcpy(&word, words + 8 * index, 8);
    return word;
}

/* The table has the number of blocks, the bytes of a full and a partial one, and each one's size.
 */
static void inflate_blocks(const char *table, char *out, int64_t bytes)
{
    const int64_t count = word_at(table, 0), full = word_at(table, 1);
    const int64_t last = word_at(table, 2) ? word_at(table, 2) : full;
    assert_int_equal((count - 1) * full + last, bytes);
    const char *in = table + 8 * (3 + count);
    for (int64_t block = 0; block < count; in += word_at(table, 3 + block++))
        inflate_block(in, word_at(table, 3 + block), out + block * full,
                      block < count - 1 ? full : last);
}

const void *vtu_array(const char *path, const char *name, int64_t count)
{
    const char *text = test_read_file(path, NULL);
    const char *element = after(text, test_format("Name=\"%s\"", name));
    const char *data = after(text, "<AppendedData encoding=\"raw\">\n_") +
                       strtoll(after(element, "offset=\""), NULL, 10);
    char *items = test_allocate(count, 8);
    if (strstr(text, "compressor=\"vtkZLibDataCompressor\"")) {
        inflate_blocks(data, items, 8 * count);
        return items;
    }
    assert_int_equal(word_at(data, 0), 8 * count);
    return memcpy(items, data + 8, 8 * (size_t)count);
}

void vtk_bend(void *data, double *x)
{
    (void)data;
    const double a = x[0], b = x[1], c = x[2];
    x[0] = a + (a * a + b * b * c) / 8;
    x[1] = b + a * a * b / 4;
    x[2] = c + a * b * c * c / 4;
}

double vtk_height(const double *x, int dimension)
{
    return x[0] * x[0] + (dimension > 1 ? x[0] * x[1] : 0) + (dimension > 2 ? x[2] : 0);
}

static void assert_script_passes(const char *script, const char *path, const char *needs)
{
    enum { MISSING = 77 };
    const char *const command[] = {"/usr/bin/python3", test_source_path(script), path, NULL};
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, command[0], NULL, NULL, (char *const *)command, environ) != 0)
        test_skip(needs);
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == MISSING)
        test_skip(needs);
    assert_int_equal(status, 0);
}

void assert_vtk_script_passes(const char *script, const char *path)
{
    assert_script_passes(script, path, "this needs the package python3-vtk9");
}

void assert_meshio_agrees_with_vtk(const char *folder)
{
    assert_script_passes("tests/mesh/check_readers.py", folder,
                         "this needs the package python3-vtk9, and meshio for /usr/bin/python3");
}

void assert_vtk_finds_bent_cell(const char *path)
{
    assert_vtk_script_passes("tests/mesh/check_vtu.py", path);
}
