/* Turns a form's Dirichlet conditions into constraints of its spaces. */
#include "form/constraints.h"

#include "base/hash.h"

/* A hash of an unknown's conditions that does not depend on their order. Each adds a positive
 * number too small to overflow, so it is 0 only without any. */
static uint64_t mark_of_fixes(const elstar_form *form, int unknown)
{
    uint64_t mark = 0;
    for (const struct fix *fix = form->fixes; fix < form->fixes + form->fix_count; fix++) {
        const uint64_t group = (uint64_t)mesh_key_of_group(form_mesh(form), true, fix->group);
        if (fix->unknown == unknown)
            mark += 1 + (hash_word(hash_word(group) + (uint64_t)fix->component) >> 20);
    }
    return mark;
}

elstar_status constraints_check(const elstar_form *form)
{
    for (int k = 0; k < form->unknown_count; k++) {
        const uint64_t mark = form->fields[k].space->mark_of_fixes;
        REQUIRE(!mark || mark == mark_of_fixes(form, k),
                "the space of %s has the Dirichlet conditions of another form or unknown, which "
                "would hold here too; give it a space of its own, or the same conditions",
                form->fields[k].name);
    }
    return ELSTAR_OK;
}

elstar_status constraints_apply(const elstar_form *form, int unknown)
{
    elstar_space *space = form->fields[unknown].space;
    const uint64_t mark = mark_of_fixes(form, unknown);
    if (!mark || mark == space->mark_of_fixes)
        return ELSTAR_OK;
    SCOPED const char **groups = NULL;
    TRY(constraints_check(form));
    TRY(ALLOCATE(groups, form->fix_count));
    for (int component = space->components - 1; component >= ELSTAR_NORMAL_COMPONENT; component--) {
        int count = 0;
        for (const struct fix *fix = form->fixes; fix < form->fixes + form->fix_count; fix++)
            if (fix->unknown == unknown && fix->component == component)
                groups[count++] = fix->group;
        if (count > 0)
            TRY(elstar_space_constrain_groups(space, count, groups, component));
    }
    space->mark_of_fixes = mark;
    return ELSTAR_OK;
}
