/* The sections of Gmsh's formats 1 and 2. Their counts are text even in a binary file. */
#include <inttypes.h>

#include "io/gmsh_file.h"

elstar_status gmsh2_read_nodes(gmsh_file *self, bool parametric)
{
    int64_t count = 0;
    TRY(scan_count(&self->input, "nodes", 4, &count));
    scanner_begin_data(&self->input);
    for (int64_t i = 0; i < count; i++) {
        TRY(gmsh_read_node_tag(self));
        TRY(gmsh_read_point(self, self->node_tags.count - 1));
        if (parametric) {
            int dimension = 0;
            TRY(gmsh_read_dimension(self, &dimension));
            TRY(gmsh_skip_ints(self, "an entity's tag", 1));
            TRY(gmsh_skip_reals(self, "a parametric coordinate", dimension < 3 ? dimension : 0));
        }
    }
    return ELSTAR_OK;
}

/* What a binary file says once for a run of elements, and a text file for each. */
typedef struct run {
    const gmsh_type *type;
    int64_t left, label_count;
} run;

static elstar_status read_run(gmsh_file *self, int64_t elements_left, run *next)
{
    TRY(gmsh_read_type(self, &next->type));
    next->left = 1;
    if (self->input.binary)
        TRY(scan_size(&self->input, "the length of a run of elements", &next->left));
    if (next->left < 1 || next->left > elements_left)
        return SCAN_FAIL(&self->input,
                         "a run of %" PRId64 " elements does not fit the %" PRId64 " that are left",
                         next->left, elements_left);
    return scan_size(&self->input, "an element's number of tags", &next->label_count);
}

elstar_status gmsh2_read_elements(gmsh_file *self)
{
    scanner *input = &self->input;
    int64_t count = 0;
    TRY(scan_count(input, "elements", 2, &count));
    scanner_begin_data(input);
    run current = {0};
    for (int64_t i = 0; i < count; i++, current.left--) {
        gmsh_element element = {0};
        if (input->binary && current.left == 0)
            TRY(read_run(self, count - i, &current));
        TRY(scan_size(input, "an element's number", &element.tag));
        element.place = input->item;
        if (current.left == 0)
            TRY(read_run(self, count - i, &current));
        element.type = current.type;
        int group = 0, entity = 0;
        if (current.label_count > 0)
            TRY(scan_int(input, "an element's physical group", &group));
        if (current.label_count > 1)
            TRY(scan_int(input, "an element's entity", &entity));
        element.entity = gmsh_entity_of(element.type->shape->dimension, entity);
        TRY(gmsh_skip_ints(self, "an element's partition", current.label_count - 2));
        TRY(gmsh_read_element_nodes(self, element));
        if (group != 0)
            TRY(gmsh_add_membership(self, group));
    }
    return ELSTAR_OK;
}

elstar_status gmsh1_read_elements(gmsh_file *self)
{
    scanner *input = &self->input;
    int64_t count = 0;
    TRY(scan_count(input, "elements", 6, &count));
    for (int64_t i = 0; i < count; i++) {
        gmsh_element element = {0};
        int group = 0, entity = 0, node_count = 0;
        TRY(scan_size(input, "an element's number", &element.tag));
        element.place = input->item;
        TRY(gmsh_read_type(self, &element.type));
        TRY(scan_int(input, "an element's physical group", &group));
        TRY(scan_int(input, "an element's entity", &entity));
        TRY(scan_int(input, "an element's number of nodes", &node_count));
        if (node_count != element.type->node_count)
            return SCAN_FAIL(input, "element %" PRId64 " has %d nodes, but its type has %d",
                             element.tag, node_count, element.type->node_count);
        element.entity = gmsh_entity_of(element.type->shape->dimension, entity);
        TRY(gmsh_read_element_nodes(self, element));
        if (group != 0)
            TRY(gmsh_add_membership(self, group));
    }
    return ELSTAR_OK;
}
