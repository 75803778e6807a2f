/* The elastic constants of each cell. */
#include "elasticity/materials.h"

#include "common/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void find_constants(double young, double nu, double *constants)
{
    constants[LAMBDA] = young * nu / ((1 + nu) * (1 - 2 * nu));
    constants[MU] = young / (2 * (1 + nu));
}

static elstar_region_info describe(const elstar_region *region)
{
    elstar_region_info info = {.size = sizeof info};
    check(elstar_region_describe(region, &info));
    return info;
}

/* All cells, with the property's groups, unless the general value is its only one. */
static elstar_region *create_region(const property *given, elstar_space *space)
{
    elstar_region *region = NULL;
    if (elstar_region_create(space,
                             ELSTAR_OPTIONS(elstar_region_options,
                                            .groups = (const char *const *)given->groups,
                                            .group_count = given->count > 1 ? given->count : 0),
                             &region) != ELSTAR_OK)
        fail("%s: %s", given->flag, elstar_error_message());
    return region;
}

/* The index of the value that holds in each cell of a block, for free(). */
static int *find_holders(const elstar_region *region, int block)
{
    const elstar_region *cells = describe(region).blocks[block];
    int *holders = allocate(describe(cells).element_count, sizeof *holders);
    check(elstar_region_element_groups(cells, holders));
    return holders;
}

static double choose_unit(const problem *posed)
{
    const property *young = &posed->young;
    double least = INFINITY, largest = 0;
    for (int i = young->count > 1 && !young->has_general; i < young->count; i++) {
        least = fmin(least, young->values[i]);
        largest = fmax(largest, young->values[i]);
    }
    solver_require_range(&posed->run, "the moduli", least, largest);
    return power_of_two_near(sqrt(least) * sqrt(largest));
}

materials materials_create(const problem *posed, elstar_space *space)
{
    const property *young = &posed->young, *ratio = &posed->poisson_ratio;
    materials self = {.unit = choose_unit(posed), .by_cell = young->count > 1 || ratio->count > 1};
    find_constants(young->values[0] / self.unit, ratio->values[0], self.general);
    if (!self.by_cell)
        return self;
    elstar_region *by_modulus = create_region(young, space),
                  *by_ratio = create_region(ratio, space);
    const elstar_region_info all = describe(by_modulus);
    int64_t left_out = 0;
    for (int b = 0; b < all.block_count; b++) {
        const int64_t count = describe(all.blocks[b]).element_count;
        int *moduli = find_holders(by_modulus, b), *ratios = find_holders(by_ratio, b);
        self.of_blocks[b] = allocate(count * LAME_CONSTANTS, sizeof(double));
        for (int64_t cell = 0; cell < count; cell++) {
            find_constants(young->values[moduli[cell]] / self.unit, ratio->values[ratios[cell]],
                           &self.of_blocks[b][cell * LAME_CONSTANTS]);
            left_out += moduli[cell] == 0;
        }
        free(ratios);
        free(moduli);
    }
    elstar_region_destroy(by_ratio);
    elstar_region_destroy(by_modulus);
    left_out = ranks_total(left_out);
    if (young->count > 1 && !young->has_general && left_out > 0)
        fail("%" PRId64 " of the %" PRId64 " cells are in no group of --young, and would be left "
             "with a modulus of 1; give their groups one too, or give --young without a group",
             left_out, all.total_element_count);
    return self;
}

void materials_destroy(materials *self)
{
    for (int b = 0; b < ELSTAR_MAX_SHAPES; b++)
        free(self->of_blocks[b]);
}

void materials_define(const materials *self, source *code)
{
    source_define(code, "BY_CELL", self->by_cell);
    if (self->by_cell)
        return;
    source_add_number(code, "lambda", self->general[LAMBDA]);
    source_add_number(code, "mu", self->general[MU]);
}

void materials_add_input(const materials *self, int block, elstar_region *cells,
                         elstar_operator *op)
{
    if (self->by_cell)
        check(elstar_region_add_constants(cells, op, LAME_CONSTANTS, self->of_blocks[block]));
}

const char **materials_groups(const problem *posed, int *count)
{
    const property *const both[] = {&posed->young, &posed->poisson_ratio};
    const char **groups = allocate(both[0]->count + both[1]->count, sizeof *groups);
    *count = 0;
    for (int p = 0; p < 2; p++)
        for (int i = 1; i < both[p]->count; i++)
            groups[(*count)++] = both[p]->groups[i];
    return groups;
}
