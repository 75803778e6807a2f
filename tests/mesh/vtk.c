/* Reads .vtu files back, by decoding them and with VTK. */
#include "mesh/vtk.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int64_t vtu_point_count(const char *path)
{
    static const char key[] = "NumberOfPoints=\"";
    const char *text = test_read_file(path, NULL);
    assert_contains(text, key);
    return strtoll(strstr(text, key) + strlen(key), NULL, 10);
}

const void *vtu_array(const char *path, const char *name, int64_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(test_read_file(path, NULL), test_format("Name=\"%s\"", name));
    assert_that(text, "%s has no array %s", path, name);
    text += strcspn(text, "\n") + 1;
    const size_t length = strspn(text, digits);
    assert_int_equal(length * 6 / 8, 8 + 8 * count);
    int64_t *words = NEW(int64_t, count + 2);
    for (size_t bit = 0; bit < 6 * length; bit++) {
        const size_t digit = strcspn(digits, (char[]){text[bit / 6], 0});
        ((uint8_t *)words)[bit / 8] |= (uint8_t)((digit >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    assert_int_equal(words[0], 8 * count);
    return words + 1;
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

void assert_vtk_script_passes(const char *script, const char *path)
{
    enum { NO_VTK = 77 };
    const char *const command[] = {"/usr/bin/python3", test_source_path(script), path, NULL};
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, command[0], NULL, NULL, (char *const *)command, environ) != 0)
        test_skip("this needs the package python3-vtk9");
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_VTK)
        test_skip("this needs the package python3-vtk9");
    assert_int_equal(status, 0);
}

void assert_vtk_finds_bent_cell(const char *path)
{
    assert_vtk_script_passes("tests/mesh/check_vtu.py", path);
}
