/* The contents of a Gmsh file, whatever its version. */
#ifndef ELSTAR_IO_GMSH_FILE_H
#define ELSTAR_IO_GMSH_FILE_H

#include "base/table.h"
#include "io/gmsh_element.h"
#include "io/gmsh_scanner.h"
#include "mesh/mesh.h"

typedef enum gmsh_version { GMSH_UNKNOWN, GMSH_1, GMSH_2, GMSH_4_0, GMSH_4_1 } gmsh_version;

/* A point, a curve, a surface or a volume of the model, as one number. 0 is none. */
typedef int64_t gmsh_entity;

/* The sign of a tag only records that the entity was reversed. */
static inline gmsh_entity gmsh_entity_of(int dimension, int tag)
{
    return tag ? 4 * (gmsh_entity)abs(tag) + dimension : 0;
}

static inline int gmsh_entity_dimension(gmsh_entity entity)
{
    return (int)(entity % 4);
}

typedef struct gmsh_node {
    double point[3];
    gmsh_entity entity; /* that it lies inside, where the file says so */
} gmsh_node;

typedef struct gmsh_element {
    gmsh_entity entity;
    const gmsh_type *type;
    int64_t tag;
    int64_t place; /* in the file */
    int64_t first; /* in `element_nodes` */
} gmsh_element;

/* An element's being in a physical group. */
typedef struct gmsh_membership {
    int64_t element;
    int group;
} gmsh_membership;

typedef struct gmsh_name {
    int dimension, group;
    char *text;
} gmsh_name;

/* An entity whose mesh is the image of its master's. */
typedef struct gmsh_period {
    gmsh_entity image, master;
    bool has_map;
    double map[4][4];
    int64_t first_pair, end_pair;
} gmsh_period;

typedef struct gmsh_file {
    scanner input;
    gmsh_version version;
    bool ignore_periodic;
    gmsh_type types[GMSH_TYPE_LIMIT];
    int model_dimension;    /* the highest in $Entities */
    table entity_groups[4]; /* by dimension: from an entity's tag to each of its groups */
    table parents;          /* from an entity to the one that partitioning cut it from */
    table bounding;         /* from an entity to each that bounds it */
    table node_tags;        /* from a tag to its node; entry i is that of node i */
    gmsh_node *nodes;
    int64_t node_capacity;
    gmsh_element *elements;
    int64_t element_count, element_capacity;
    mesh_index *element_nodes;
    int64_t element_node_count, element_node_capacity;
    gmsh_membership *memberships;
    int64_t membership_count, membership_capacity;
    gmsh_name *names;
    int64_t name_count, name_capacity;
    gmsh_period *periods;
    int64_t period_count, period_capacity;
    int64_t *pairs; /* [pair][2]: a periodic node and its master */
    int64_t pair_count, pair_capacity;
    int64_t periodic_place;
} gmsh_file;

/* Fills a zeroed file whose `input` is set. The thread must be in the C locale. */
elstar_status gmsh_file_parse(gmsh_file *self);
void gmsh_file_clear(gmsh_file *self);

/* Fails with the kind of a file that is no Gmsh mesh, and with advice. */
elstar_status gmsh_refuse_foreign(const scanner *input);

/* The sections that differ between the versions, from after their first word to before the last. */
elstar_status gmsh1_read_elements(gmsh_file *self);
elstar_status gmsh2_read_nodes(gmsh_file *self, bool parametric);
elstar_status gmsh2_read_elements(gmsh_file *self);
elstar_status gmsh4_read_entities(gmsh_file *self, bool partitioned);
elstar_status gmsh4_read_nodes(gmsh_file *self);
elstar_status gmsh4_read_elements(gmsh_file *self);

elstar_status gmsh_read_periodic(gmsh_file *self);

/* What those have in common. */
elstar_status gmsh_read_dimension(gmsh_file *self, int *dimension);
elstar_status gmsh_skip_ints(gmsh_file *self, const char *what, int64_t count);
elstar_status gmsh_skip_reals(gmsh_file *self, const char *what, int64_t count);
elstar_status gmsh_read_node_tag(gmsh_file *self); /* adds a node */
elstar_status gmsh_read_point(gmsh_file *self, int64_t node);
elstar_status gmsh_read_type(gmsh_file *self, const gmsh_type **type);
/* Adds an element that has its type, tag and place. */
elstar_status gmsh_read_element_nodes(gmsh_file *self, gmsh_element element);
/* Puts the latest element in a group. */
elstar_status gmsh_add_membership(gmsh_file *self, int group);

/* Fills sides[element] with the side of an oriented mesh that it is, or -1. */
elstar_status gmsh_find_sides(const gmsh_file *file, const elstar_mesh *mesh, int64_t *sides);

/* Gives the mesh the file's groups. cells[element] is the cell that it became, or -1. */
elstar_status gmsh_add_groups(const gmsh_file *self, const int64_t *cells, const int64_t *sides,
                              elstar_mesh *mesh);

/* Does mesh_join() with the file's periodicity, and refuses whatever that leaves unjoined. */
elstar_status gmsh_join_periodic(const gmsh_file *file, const int64_t *sides, elstar_mesh *mesh,
                                 mesh_culprit *culprit);

#endif
