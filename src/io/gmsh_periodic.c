/* Reads Gmsh's $Periodic section. */
#include <inttypes.h>

#include "io/gmsh_file.h"

enum { MAP_ENTRIES = 16 };

/* Binary format 4.0 marks a map by a negative number in the place of the count of pairs. */
static bool skip_negative_count(scanner *input)
{
    const int64_t position = input->position;
    int64_t count = 0;
    if (scan_integer(input, "a count", input->size_bytes, &count) == ELSTAR_OK && count < 0)
        return true;
    input->position = position;
    return false;
}

static elstar_status read_map(gmsh_file *self, gmsh_period *period)
{
    scanner *input = &self->input;
    int64_t length = 0;
    if (self->version == GMSH_4_1)
        TRY(scan_size(input, "the length of the affine map", &length));
    else if (input->binary ? skip_negative_count(input) : scan_optional_word(input, "Affine"))
        length = MAP_ENTRIES;
    if (length != 0 && length != MAP_ENTRIES)
        return SCAN_FAIL(input, "an affine map has 16 entries, not %" PRId64, length);
    period->has_map = length > 0;
    for (int i = 0; i < length; i++)
        TRY(scan_real(input, "an entry of the affine map", &period->map[i / 4][i % 4]));
    return ELSTAR_OK;
}

static elstar_status read_pair(gmsh_file *self)
{
    const table_entry *nodes[2];
    for (int end = 0; end < 2; end++) {
        int64_t tag = 0;
        TRY(scan_tag(&self->input, "a periodic node", &tag));
        nodes[end] = table_find(&self->node_tags, tag);
    }
    /* Gmsh also lists the pairs of entities whose nodes it did not save. */
    if (!nodes[0] || !nodes[1])
        return ELSTAR_OK;
    TRY(RESERVE(self->pairs, self->pair_capacity, 2 * self->pair_count + 2));
    self->pairs[2 * self->pair_count] = nodes[0]->value;
    self->pairs[2 * self->pair_count++ + 1] = nodes[1]->value;
    return ELSTAR_OK;
}

static elstar_status read_period(gmsh_file *self)
{
    scanner *input = &self->input;
    int dimension = 0, image = 0, master = 0;
    TRY(gmsh_read_dimension(self, &dimension));
    TRY(scan_int(input, "a periodic entity's tag", &image));
    TRY(scan_int(input, "the tag of its master", &master));
    gmsh_period period = {.image = gmsh_entity_of(dimension, image),
                          .master = gmsh_entity_of(dimension, master),
                          .first_pair = self->pair_count};
    TRY(read_map(self, &period));
    int64_t pair_count = 0;
    TRY(scan_count(input, "periodic pairs", 2, &pair_count));
    for (int64_t pair = 0; pair < pair_count; pair++)
        TRY(read_pair(self));
    period.end_pair = self->pair_count;
    TRY(RESERVE(self->periods, self->period_capacity, self->period_count + 1));
    self->periods[self->period_count++] = period;
    return ELSTAR_OK;
}

elstar_status gmsh_read_periodic(gmsh_file *self)
{
    self->periodic_place = self->input.item;
    if (self->node_tags.count == 0)
        return SCAN_FAIL(&self->input, "no nodes precede $Periodic; the file is damaged, or was "
                                       "saved before meshing");
    if (self->version >= GMSH_4_0)
        scanner_begin_data(&self->input);
    int64_t count = 0;
    TRY(scan_short_count(&self->input, "periodic entities", 4, &count));
    for (int64_t e = 0; e < count; e++)
        TRY(read_period(self));
    return ELSTAR_OK;
}
