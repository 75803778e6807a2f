/* A form's expressions, evaluated on the host at single points. */
#include "form/host.h"

#include <string.h>

#include "form/parameters.h"

void host_function_clear(struct host_function *self)
{
    physics_clear(&self->physics);
    symbol_list_clear(&self->inputs);
    object_release(self->evaluator);
    free(self->variables);
    free(self->scratch);
    free(self->results);
}

/* The results are the values, and then whether each requirement is broken. */
elstar_status host_function_create(elstar_form *form, const elstar_term *term, int count,
                                   bool spreads, struct host_function *self)
{
    SCOPED_OBJECT symbols *all = NULL;
    SCOPED expr *roots = NULL;
    TRY(symbols_create(&all));
    TRY(physics_of_quantity(form, all, term, count, spreads, &self->physics));
    const int total = count + self->physics.requirement_count;
    TRY(ALLOCATE(roots, total));
    for (int i = 0; i < total; i++)
        roots[i] =
            i < count ? self->physics.values[i] : self->physics.requirements[i - count].broken;
    TRY(symbols_list(all, total, roots, &self->inputs));
    TRY(evaluator_create(all->graph, total, roots, &self->evaluator));
    TRY(ALLOCATE(self->variables, all->count));
    TRY(ALLOCATE(self->scratch, evaluator_scratch_length(self->evaluator)));
    return ALLOCATE(self->results, total);
}

void host_function_place(struct host_function *self, const elstar_form *form, const double *place)
{
    for (int i = 0; i < self->inputs.count; i++) {
        const struct symbol symbol = self->inputs.items[i].symbol;
        double *value = &self->variables[self->inputs.items[i].variable];
        if (symbol.kind == SYMBOL_POSITION)
            *value = place[symbol.index];
        symbol_update(form, symbol, value);
    }
}

elstar_status host_function_run(struct host_function *self, int axes, const double *place)
{
    evaluator_run(self->evaluator, self->variables, self->scratch, self->results);
    for (int r = 0; r < self->physics.requirement_count; r++)
        if (self->results[self->physics.count + r] != 0) {
            char text[PLACE_BYTES];
            text_of_place(axes, place, PLACE_DIGITS, text);
            return FAIL(ELSTAR_ERROR_QFUNCTION, "%s, at %s", self->physics.requirements[r].message,
                        text);
        }
    return ELSTAR_OK;
}
