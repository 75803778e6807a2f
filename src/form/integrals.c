/* Integrals of a form's expressions, and the search for what has made them invalid. */
#include "form/integrals.h"

#include <string.h>

#include "base/text.h"

elstar_status integrals_add(const struct form_operator *like, symbols *all,
                            const struct pieces *pieces, int count, const expr *roots, double *sums)
{
    SCOPED_OBJECT struct form_operator *owner = NULL;
    SCOPED double *own = NULL;
    TRY(form_operator_create(like->form, like->state, &owner));
    TRY(ALLOCATE(own, count));
    memcpy(owner->factors, like->factors, sizeof owner->factors);
    for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
         piece++) {
        SCOPED double *values = NULL;
        TRY(kernel_integrate(&(struct kernel_request){owner, all, piece, "form_integral", NULL},
                             count, roots, NULL, &values));
        for (int i = 0; i < count; i++) {
            long double sum = own[i];
            for (int64_t element = 0; element < piece->elements->count; element++)
                sum += values[element * count + i];
            own[i] = (double)sum;
        }
    }
    team_reduce(form_team(like->form), ELSTAR_REDUCE_SUM, count, own);
    for (int i = 0; i < count; i++)
        sums[i] += own[i];
    return ELSTAR_OK;
}

/* The moments of where any requirement is broken, and then the measure of where each is. */
enum { BROKEN_MEASURE = 3, FIRST_REQUIREMENT };

static elstar_status report_broken(const elstar_form *form, const struct piece *piece,
                                   const struct physics *physics, const double *values)
{
    const elstar_mesh *mesh = form_mesh(form);
    const int count = FIRST_REQUIREMENT + physics->requirement_count;
    for (int64_t element = 0; element < piece->elements->count; element++, values += count)
        for (int r = 0; r < physics->requirement_count; r++) {
            if (!(values[FIRST_REQUIREMENT + r] > 0))
                continue;
            char text[PLACE_BYTES];
            const vec3 moments = {{values[0], values[1], values[2]}};
            text_of_place(mesh->axes, vec3_scale(1 / values[BROKEN_MEASURE], moments).x,
                          PLACE_DIGITS, text);
            return FAIL(ELSTAR_ERROR_QFUNCTION, "%s, near %s", physics->requirements[r].message,
                        text);
        }
    return ELSTAR_OK;
}

elstar_status integrals_find_broken(elstar_form *form, symbols *all, const struct pieces *pieces,
                                    const struct physics *physics)
{
    const int count = FIRST_REQUIREMENT + physics->requirement_count;
    SCOPED_OBJECT struct form_operator *owner = NULL;
    SCOPED expr *roots = NULL;
    TRY(form_operator_create(form, STATE_OF_RESULTS, &owner));
    TRY(ALLOCATE(roots, count));
    roots[BROKEN_MEASURE] = physics_broken(physics, all->graph);
    for (int a = 0; a < form_mesh(form)->axes; a++)
        roots[a] = expr_multiply(all->graph, roots[BROKEN_MEASURE],
                                 SYMBOL(all, .kind = SYMBOL_POSITION, .index = a));
    for (int r = 0; r < physics->requirement_count; r++)
        roots[FIRST_REQUIREMENT + r] = physics->requirements[r].broken;
    for (int p = 0; physics->requirement_count > 0 && p < pieces->count; p++) {
        const struct piece *piece = &pieces->items[p];
        SCOPED double *values = NULL;
        TRY(kernel_integrate(&(struct kernel_request){owner, all, piece, "form_check", NULL}, count,
                             roots, NULL, &values));
        TRY_TOGETHER(form_team(form), report_broken(form, piece, physics, values));
    }
    return ELSTAR_OK;
}
