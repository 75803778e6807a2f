/* Picks cells, sides, edges or vertices by the names and numbers of their groups. */
#include <string.h>

#include "base/hash.h"
#include "base/table.h"
#include "base/text.h"
#include "mesh/topology.h"

typedef struct selection {
    const elstar_mesh *mesh;
    int codimension;
    bool keeps_repeats, may_go_lower; /* from sides to edges and vertices */
    /* What is taken or left out, by mesh_member_key(). A table has the first few, so that a small
     * group costs no pass over a large mesh. */
    table few_seen;
    bool *seen; /* [key], or NULL */
    int64_t count, capacity;
    int64_t *members;
} selection;

static void selection_clear(selection *self)
{
    table_clear(&self->few_seen);
    free(self->seen);
    free(self->members);
}

int64_t mesh_member_key(const elstar_mesh *mesh, int codimension, int64_t member)
{
    const topology *shared = mesh->topology;
    if (codimension > OF_SIDES)
        return shared->entities[member / MAX_SLOTS * shared->slot_count + member % MAX_SLOTS];
    return codimension == OF_SIDES ? topology_side_entity(shared, member) : member;
}

int64_t mesh_member_key_count(const elstar_mesh *mesh, int codimension)
{
    return codimension == OF_CELLS ? mesh_stored_count(mesh) : mesh->topology->entity_count;
}

static elstar_status mark_seen(selection *self, int64_t key, bool *was_seen)
{
    enum { KEYS_PER_ENTRY = 256 };
    if (!self->seen) {
        const int64_t key_count = mesh_member_key_count(self->mesh, self->codimension);
        if (self->few_seen.count < key_count / KEYS_PER_ENTRY) {
            *was_seen = table_find(&self->few_seen, key) != NULL;
            return *was_seen ? ELSTAR_OK : table_add(&self->few_seen, key, 0);
        }
        TRY(ALLOCATE(self->seen, key_count));
        for (int64_t i = 0; i < self->few_seen.count; i++)
            self->seen[self->few_seen.entries[i].key] = true;
    }
    *was_seen = self->seen[key];
    self->seen[key] = true;
    return ELSTAR_OK;
}

/* Visits `count` members, or with NULL so many cells from the first. */
static elstar_status visit(selection *self, int64_t count, const int64_t *members, bool take)
{
    if (take)
        TRY(RESERVE(self->members, self->capacity, self->count + count));
    for (int64_t i = 0; i < count; i++) {
        const int64_t member = members ? members[i] : i;
        bool was_seen = false;
        if (!self->keeps_repeats)
            TRY(mark_seen(self, mesh_member_key(self->mesh, self->codimension, member), &was_seen));
        if (take && !was_seen)
            self->members[self->count++] = member;
    }
    return ELSTAR_OK;
}

elstar_status mesh_index_group(elstar_mesh *mesh, int64_t group)
{
    const char *name = mesh->groups[group].name;
    char number[16];
    snprintf(number, sizeof number, "%d", mesh->groups[group].number);
    if (!mesh->group_index)
        TRY(ALLOCATE(mesh->group_index, 1));
    TRY(table_add(mesh->group_index, table_key_of_text(number), group));
    if (name && table_key_of_text(name) != table_key_of_text(number))
        TRY(table_add(mesh->group_index, table_key_of_text(name), group));
    return ELSTAR_OK;
}

static bool is_called(const mesh_group *group, const char *name, bool by_number)
{
    char number[16];
    if (!by_number)
        return group->name && strcmp(group->name, name) == 0;
    snprintf(number, sizeof number, "%d", group->number);
    return strcmp(number, name) == 0;
}

static void list_groups_of_kind(FILE *stream, const elstar_mesh *mesh, int codimension)
{
    int64_t listed = 0;
    for (int64_t g = 0; g < mesh->group_count; g++) {
        const mesh_group *group = &mesh->groups[g];
        if (group->codimension != codimension)
            continue;
        fputs(listed++ ? ", " : "", stream);
        if (group->name)
            fprintf(stream, "\"%s\" (%d)", group->name, group->number);
        else
            fprintf(stream, "%d", group->number);
    }
    fputs(listed ? "" : "none", stream);
}

static const char *kind_name(const elstar_mesh *mesh, int codimension)
{
    if (codimension <= OF_SIDES)
        return codimension == OF_SIDES ? "sides" : "cells";
    return codimension == mesh->dimension ? "points" : "curves";
}

static elstar_status list_groups(FILE *stream, void *data)
{
    const selection *self = data;
    const elstar_mesh *mesh = self->mesh;
    bool listed[4] = {true, true};
    for (int64_t g = 0; g < mesh->group_count; g++)
        listed[mesh->groups[g].codimension] = true;
    for (int i = 0; i < 4; i++) {
        const int codimension = i > OF_SIDES || self->codimension == OF_CELLS ? i : 1 - i;
        if (!listed[codimension])
            continue;
        fprintf(stream, "%s of %s: ", i == 0 ? "its groups" : ";", kind_name(mesh, codimension));
        list_groups_of_kind(stream, mesh, codimension);
    }
    return ELSTAR_OK;
}

static bool has_group(const elstar_mesh *mesh, const char *name, int codimension, bool by_number)
{
    const table *index = mesh->group_index;
    for (const table_entry *entry = index ? table_find(index, table_key_of_text(name)) : NULL;
         entry; entry = table_next(index, entry))
        if (mesh->groups[entry->value].codimension == codimension &&
            is_called(&mesh->groups[entry->value], name, by_number))
            return true;
    return false;
}

static bool knows(const elstar_mesh *mesh, const char *name, int codimension)
{
    return has_group(mesh, name, codimension, false) || has_group(mesh, name, codimension, true);
}

/* The codimension of the curves, or else the points, that have this name; or 0. It takes "curve:"
 * or "point:" off a name that says which. */
static int find_lower(const elstar_mesh *mesh, const char **name)
{
    enum { PREFIX_LENGTH = sizeof "curve:" - 1 };
    for (int codimension = OF_SIDES + 1; codimension <= mesh->dimension; codimension++) {
        if (knows(mesh, *name, codimension))
            return codimension;
        const char *prefix = codimension == mesh->dimension ? "point:" : "curve:";
        if (strncmp(*name, prefix, PREFIX_LENGTH) == 0 &&
            knows(mesh, *name + PREFIX_LENGTH, codimension)) {
            *name += PREFIX_LENGTH;
            return codimension;
        }
    }
    return 0;
}

bool mesh_group_is_below_sides(const elstar_mesh *mesh, bool of_sides, const char *name)
{
    return of_sides && !knows(mesh, name, OF_SIDES) && find_lower(mesh, &name) > 0;
}

static elstar_status refuse_name(selection *self, const char *name)
{
    const elstar_mesh *mesh = self->mesh;
    const char *kind = kind_name(mesh, self->codimension);
    SCOPED char *list = NULL;
    TRY(text_collect(&list, list_groups, self));
    const int lower = find_lower(mesh, &(const char *){name});
    REQUIRE(!lower,
            "the mesh has no group of %s \"%s\": that is a group of %s, whose nodes can be "
            "constrained, but over which nothing is integrated; %s",
            kind, name, kind_name(mesh, lower), list);
    const bool is_surface = self->codimension == OF_SIDES && mesh->dimension == 2 &&
                            mesh->axes == 3 && has_group(mesh, name, OF_CELLS, false);
    return FAIL(ELSTAR_ERROR_ARGUMENT, "the mesh has no group of %s \"%s\"; %s%s", kind, name,
                is_surface
                    ? "it is only a surface, so if you meant the solid, give that a Physical "
                      "Volume in Gmsh and mesh with gmsh -3; "
                    : "",
                list);
}

/* Visits all groups that have this name or, if there is none, this number. */
static elstar_status visit_group(selection *self, const char *name, bool take)
{
    const elstar_mesh *mesh = self->mesh;
    if (!knows(mesh, name, self->codimension)) {
        const int lower = self->may_go_lower ? find_lower(mesh, &name) : 0;
        if (!lower)
            return refuse_name(self, name);
        self->codimension = lower;
    }
    const bool by_number = !has_group(mesh, name, self->codimension, false);
    SCOPED int64_t *found = NULL;
    int64_t count = 0, capacity = 0;
    for (const table_entry *entry = table_find(mesh->group_index, table_key_of_text(name)); entry;
         entry = table_next(mesh->group_index, entry)) {
        TRY(RESERVE(found, capacity, count + 1));
        found[count++] = entry->value;
    }
    while (count-- > 0) { /* the table gave the last one first */
        const mesh_group *group = &mesh->groups[found[count]];
        if (group->codimension != self->codimension || !is_called(group, name, by_number))
            continue;
        TRY(visit(self, group->count, group->members, take));
    }
    return ELSTAR_OK;
}

int64_t mesh_key_of_group(const elstar_mesh *mesh, bool of_sides, const char *name)
{
    int codimension = of_sides ? OF_SIDES : OF_CELLS;
    if (!name || !mesh->group_index)
        return -1;
    if (of_sides && !knows(mesh, name, OF_SIDES))
        codimension = MAX(find_lower(mesh, &name), OF_SIDES);
    const bool by_number = !has_group(mesh, name, codimension, false);
    uint64_t key = 0;
    for (const table_entry *entry = table_find(mesh->group_index, table_key_of_text(name)); entry;
         entry = table_next(mesh->group_index, entry)) {
        const mesh_group *group = &mesh->groups[entry->value];
        if (group->codimension == codimension && is_called(group, name, by_number))
            key += hash_word((uint64_t)entry->value);
    }
    return (int64_t)(key >> 1);
}

elstar_status mesh_select(const elstar_mesh *mesh, const elstar_region_options *options,
                          int64_t *count, int64_t **members)
{
    const topology *shared = mesh->topology;
    __attribute__((cleanup(selection_clear)))
    selection self = {.mesh = mesh, .codimension = options->boundary ? OF_SIDES : OF_CELLS};
    TRY(RESERVE(self.members, self.capacity, 1));
    for (int i = 0; i < options->excluded_count; i++) {
        REQUIRE(options->excluded && options->excluded[i],
                "`excluded_count` is %d, but name %d in `excluded` is NULL",
                options->excluded_count, i);
        if (!mesh_group_is_below_sides(mesh, options->boundary, options->excluded[i]))
            TRY(visit_group(&self, options->excluded[i], false));
    }
    if (options->group)
        TRY(visit_group(&self, options->group, true));
    else if (options->boundary)
        TRY(visit(&self, shared->boundary_count, shared->boundary, true));
    else
        TRY(visit(&self, mesh_stored_count(mesh), NULL, true));
    *count = self.count;
    *members = TAKE(self.members);
    return ELSTAR_OK;
}

elstar_status mesh_list_group(const elstar_mesh *mesh, int *codimension, const char *group,
                              int64_t *count, int64_t **members)
{
    const bool of_sides = *codimension == OF_SIDES;
    if (!group)
        return mesh_select(mesh, &(elstar_region_options){.boundary = of_sides}, count, members);
    __attribute__((cleanup(selection_clear))) selection self = {
        .mesh = mesh, .codimension = *codimension, .keeps_repeats = true, .may_go_lower = of_sides};
    TRY(RESERVE(self.members, self.capacity, 1));
    TRY(visit_group(&self, group, true));
    *codimension = self.codimension;
    *count = self.count;
    *members = TAKE(self.members);
    return ELSTAR_OK;
}

/* The first of a member's repeats decides. A rank that has one of their cells has all as ghosts. */
elstar_status mesh_count_members(const elstar_mesh *mesh, const mesh_group *group, int64_t *count)
{
    __attribute__((cleanup(selection_clear)))
    selection self = {.mesh = mesh, .codimension = group->codimension};
    TRY(visit(&self, group->count, group->members, true));
    *count = 0;
    for (int64_t i = 0; i < self.count; i++)
        *count += self.members[i] / member_stride(group->codimension) < mesh->cell_count;
    return ELSTAR_OK;
}
