/* Operators of each degree and each kind of basis, against the reference. */
#include <stdio.h>

#include "support/model.h"

static void add_basis(const char *kind, int dimension, shape basis)
{
    setting common = {.dimension = dimension, .basis = basis};
    /* The reference costs nodes times points for each cell. */
    if (dimension == 3 && basis.nodes * basis.points > 42) {
        common.extent[0] = 3;
        common.extent[1] = basis.nodes * basis.points > 120 ? 1 : 3;
        common.extent[2] = 1;
    }
    char name[80];
    snprintf(name, sizeof name, "%s_degree_%d_with_%d_points_agrees", kind, basis.nodes - 1,
             basis.points);
    test_add_settings(agrees_with_reference, name, common);
}

static void add_degrees(void)
{
    /* Between them: odd and even numbers of nodes and of points, and the limits. */
    static const bool sampled[3][ELSTAR_MAX_NODES] = {{[1] = true, [11] = true},
                                                      {[2] = true, [7] = true, [16] = true},
                                                      {[1] = true, [4] = true, [8] = true}};
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int degree = 1; degree < ELSTAR_MAX_NODES; degree++)
            if (test_all_requested() || sampled[dimension - 1][degree])
                add_basis("gauss", dimension,
                          (shape){.nodes = degree + 1, .points = degree + 1 + degree % 3});
    add_basis("gauss", 3, (shape){.nodes = ELSTAR_MAX_NODES, .points = ELSTAR_MAX_POINTS});
}

static void add_point_counts(void)
{
    for (int points = 1; points <= ELSTAR_MAX_POINTS; points++)
        if (test_all_requested() ? points != 4 : points == 1 || points == ELSTAR_MAX_POINTS)
            add_basis("gauss", 2, (shape){.nodes = 4, .points = points});
    add_basis("gauss", 1, (shape){.nodes = ELSTAR_MAX_NODES, .points = 2});
    add_basis("gauss", 3, (shape){.nodes = 5, .points = 3});
}

static void add_other_bases(void)
{
    add_basis("collocated", 2, (shape){.nodes = 3, .points = 3, .node_rule = ELSTAR_GAUSS});
    add_basis("collocated", 3,
              (shape){.nodes = 4, .points = 4, .quadrature = ELSTAR_GAUSS_LOBATTO});
    add_basis("uniform_nodes", 2,
              (shape){.nodes = 3,
                      .points = 5,
                      .node_rule = ELSTAR_UNIFORM,
                      .quadrature = ELSTAR_GAUSS_LOBATTO});
    add_basis("unsymmetric", 1, (shape){.nodes = 4, .points = 4, .random = true});
    add_basis("unsymmetric", 2, (shape){.nodes = 5, .points = 3, .random = true});
    add_basis("unsymmetric", 3, (shape){.nodes = 3, .points = 4, .random = true});
}

int main(void)
{
    add_degrees();
    add_point_counts();
    add_other_bases();
    return test_run();
}
