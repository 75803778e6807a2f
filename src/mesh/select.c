/* Picks cells or sides by the names and numbers of their groups. */
#include <string.h>

#include "base/text.h"
#include "mesh/topology.h"

typedef struct selection {
    const elstar_mesh *mesh;
    bool of_sides;
    bool *seen; /* [entity]: taken or left out. The two cells at a side have one entity for it. */
    int64_t count, capacity;
    int64_t *members;
} selection;

static void selection_clear(selection *self)
{
    free(self->seen);
    free(self->members);
}

static elstar_status visit(selection *self, int64_t member, bool take)
{
    const topology *shared = self->mesh->topology;
    const int64_t place = self->of_sides ? topology_side_place(shared, member)
                                         : member * shared->slot_count +
                                               mesh_shape(self->mesh, member)->interior_slot;
    bool *seen = &self->seen[shared->entities[place]];
    if (take && !*seen) {
        TRY(RESERVE(self->members, self->capacity, self->count + 1));
        self->members[self->count++] = member;
    }
    *seen = true;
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

static void list_groups_of_kind(FILE *stream, const elstar_mesh *mesh, bool of_sides)
{
    int64_t listed = 0;
    for (int64_t g = 0; g < mesh->group_count; g++) {
        const mesh_group *group = &mesh->groups[g];
        if (group->of_sides != of_sides)
            continue;
        fputs(listed++ ? ", " : "", stream);
        if (group->name)
            fprintf(stream, "\"%s\" (%d)", group->name, group->number);
        else
            fprintf(stream, "%d", group->number);
    }
    fputs(listed ? "" : "none", stream);
}

static elstar_status list_groups(FILE *stream, void *data)
{
    const selection *self = data;
    fprintf(stream, "its groups of %s: ", self->of_sides ? "sides" : "cells");
    list_groups_of_kind(stream, self->mesh, self->of_sides);
    fprintf(stream, "; of %s: ", self->of_sides ? "cells" : "sides");
    list_groups_of_kind(stream, self->mesh, !self->of_sides);
    return ELSTAR_OK;
}

/* Visits all groups that have this name or, if there is none, this number. */
static elstar_status visit_group(selection *self, const char *name, bool take)
{
    bool found = false;
    for (int by_number = 0; by_number < 2 && !found; by_number++)
        for (int64_t g = 0; g < self->mesh->group_count; g++) {
            const mesh_group *group = &self->mesh->groups[g];
            if (group->of_sides != self->of_sides || !is_called(group, name, by_number))
                continue;
            found = true;
            for (int64_t i = 0; i < group->count; i++)
                TRY(visit(self, group->members[i], take));
        }
    if (found)
        return ELSTAR_OK;
    SCOPED char *list = NULL;
    TRY(text_collect(&list, list_groups, self));
    return FAIL(ELSTAR_ERROR_ARGUMENT, "the mesh has no group of %s \"%s\"; %s",
                self->of_sides ? "sides" : "cells", name, list);
}

elstar_status mesh_select(const elstar_mesh *mesh, const elstar_region_options *options,
                          int64_t *count, int64_t **members)
{
    const topology *shared = mesh->topology;
    __attribute__((cleanup(selection_clear)))
    selection self = {.mesh = mesh, .of_sides = options->boundary};
    TRY(ALLOCATE(self.seen, shared->entity_count));
    TRY(RESERVE(self.members, self.capacity, 1));
    for (int i = 0; i < options->excluded_count; i++) {
        REQUIRE(options->excluded && options->excluded[i],
                "`excluded_count` is %d, but name %d in `excluded` is NULL",
                options->excluded_count, i);
        TRY(visit_group(&self, options->excluded[i], false));
    }
    if (options->group)
        TRY(visit_group(&self, options->group, true));
    else if (options->boundary)
        for (int64_t b = 0; b < shared->boundary_count; b++)
            TRY(visit(&self, shared->boundary[b], true));
    else
        for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
            TRY(visit(&self, cell, true));
    *count = self.count;
    *members = TAKE(self.members);
    return ELSTAR_OK;
}
