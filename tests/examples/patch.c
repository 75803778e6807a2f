/* Gmsh files of curved quadrilaterals, for flows that a box cannot hold. */
#include "examples/patch.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

/* All nodes lie on a lattice with so many steps in a cell: a vertex is at a half or a third of it,
 * and a node at ninths between vertices. */
enum { STEPS = 54, NODES = 16, LINE = 26, QUADRILATERAL = 36 };

typedef struct spot {
    int x, y;
} spot;

typedef struct writer {
    patch given;
    FILE *elements;
    int element_count;
    bool *is_used; /* [point of the lattice] */
} writer;

static int width_of(const patch *given, int axis)
{
    return STEPS * given->cells[axis] + 1;
}

static void write_node(writer *out, const spot corners[4], int i, int j)
{
    const int weights[4] = {(3 - i) * (3 - j), i * (3 - j), i * j, (3 - i) * j};
    int point = 0;
    for (int c = 0; c < 4; c++)
        point += weights[c] * (corners[c].x + corners[c].y * width_of(&out->given, 0)) / 9;
    out->is_used[point] = true;
    fprintf(out->elements, " %d", point + 1);
}

static int group_of(const patch *given, spot a, spot b)
{
    if (a.x == b.x && a.x % (width_of(given, 0) - 1) == 0)
        return a.x == 0 ? 1 : 2;
    if (a.y == b.y && a.y % (width_of(given, 1) - 1) == 0)
        return a.y == 0 ? 3 : 4;
    return 0;
}

static void write_cell(writer *out, const spot corners[4])
{
    static const spot order[NODES] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {1, 0}, {2, 0},
                                      {3, 1}, {3, 2}, {2, 3}, {1, 3}, {0, 2}, {0, 1},
                                      {1, 1}, {2, 1}, {2, 2}, {1, 2}};
    fprintf(out->elements, "\n%d %d 2 5 5", ++out->element_count, QUADRILATERAL);
    for (int k = 0; k < NODES; k++)
        write_node(out, corners, order[k].x, order[k].y);
    for (int side = 0; side < 4; side++) {
        const int nodes[4] = {side, (side + 1) % 4, 4 + 2 * side, 5 + 2 * side};
        const int group = group_of(&out->given, corners[nodes[0]], corners[nodes[1]]);
        if (group == 0)
            continue;
        fprintf(out->elements, "\n%d %d 2 %d %d", ++out->element_count, LINE, group, group);
        for (int k = 0; k < 4; k++)
            write_node(out, corners, order[nodes[k]].x, order[nodes[k]].y);
    }
}

static spot middle(spot a, spot b)
{
    return (spot){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

static void write_triangle(writer *out, const spot t[3])
{
    const spot centre = {(t[0].x + t[1].x + t[2].x) / 3, (t[0].y + t[1].y + t[2].y) / 3};
    for (int c = 0; c < 3; c++)
        write_cell(out, (spot[]){t[c], middle(t[c], t[(c + 1) % 3]), centre,
                                 middle(t[c], t[(c + 2) % 3])});
}

static void write_cells(writer *out)
{
    for (int i = 0; i < out->given.cells[0] * out->given.cells[1]; i++) {
        const int x = STEPS * (i % out->given.cells[0]), y = STEPS * (i / out->given.cells[0]);
        const spot square[4] = {{x, y}, {x + STEPS, y}, {x + STEPS, y + STEPS}, {x, y + STEPS}};
        if (out->given.is_unstructured) {
            write_triangle(out, square);
            write_triangle(out, (spot[]){square[2], square[3], square[0]});
        } else {
            write_cell(out, square);
        }
    }
}

static void write_nodes(const writer *out, FILE *file)
{
    const int width = width_of(&out->given, 0), height = width_of(&out->given, 1);
    int count = 0;
    for (int i = 0; i < width * height; i++)
        count += out->is_used[i];
    fprintf(file, "$Nodes\n%d\n", count);
    for (int i = 0; i < width * height; i++) {
        const int row = i / width;
        double point[2] = {i % width / (width - 1.0), row / (height - 1.0)};
        if (!out->is_used[i])
            continue;
        out->given.map(point);
        fprintf(file, "%d %.17g %.17g 0\n", i + 1, point[0], point[1]);
    }
    fputs("$EndNodes\n", file);
}

const char *patch_write(patch given)
{
    const char *path = test_format("%s/patch.msh", test_directory());
    char *elements = NULL;
    size_t length = 0;
    writer out = {.given = given,
                  .elements = open_memstream(&elements, &length),
                  .is_used = NEW(bool, width_of(&given, 0) * width_of(&given, 1))};
    FILE *file = fopen(path, "w");
    assert_that(out.elements && file, "cannot write %s", path);
    write_cells(&out);
    assert_int_equal(fclose(out.elements), 0);
    test_defer(free, elements);
    fputs("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4\n1 1 \"left\"\n1 2 \"right\"\n"
          "1 3 \"bottom\"\n1 4 \"top\"\n$EndPhysicalNames\n",
          file);
    write_nodes(&out, file);
    fprintf(file, "$Elements\n%d%s\n$EndElements\n", out.element_count, elements);
    assert_int_equal(fclose(file), 0);
    return path;
}
