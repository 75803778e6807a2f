/* Corrects the residual of a steady solution for the rounding of that solution.
 *
 * In a very stiff part, even a solution that is right to its last digit leaves a residual that may
 * outweigh all that passes through the soft parts. The change of u that would remove it is too
 * small to be added to u. So its effect is added to the residual. */
#include "form/correction.h"

#include <string.h>

#include "base/parallel.h"
#include "linalg/vector.h"

/* The product with random numbers tells the solution from other vectors without a copy of it. */
static elstar_status describe_state(const elstar_form *form, elstar_vector *u,
                                    struct solved_state *state)
{
    SCOPED_OBJECT elstar_vector *random = NULL;
    state->time = form->time;
    state->version = form->version;
    for (int f = MOST_UNKNOWNS; f < MOST_FORM_FIELDS; f++)
        state->version += form->fields[f].is_used ? form->fields[f].known->version : 0;
    TRY(vector_new(form->layout, &random));
    TRY(vector_randomize(random, 0));
    return elstar_vector_dot(random, u, &state->product);
}

elstar_status correction_note_solution(struct solvers *self, elstar_vector *u, double tolerance)
{
    self->solved.tolerance = 0;
    TRY(describe_state(self->equations->form, u, &self->solved));
    self->solved.tolerance = tolerance;
    return ELSTAR_OK;
}

static elstar_status is_solution(const struct solvers *self, elstar_vector *u, bool *is_same)
{
    const elstar_form *form = self->equations->form;
    const struct solved_state *solved = &self->solved;
    struct solved_state now = {0};
    TRY(describe_state(form, u, &now));
    const bool differs =
        now.time != solved->time || now.version != solved->version ||
        !(fabs(now.product - solved->product) <= solved->tolerance * fabs(solved->product));
    *is_same = team_sum(form_team(form), differs) == 0;
    return ELSTAR_OK;
}

enum { MOST_SUMS = 1 + MOST_SLOTS / SLOTS_PER_COMPONENT };

struct imbalance {
    const elstar_space *space;
    const double *entries;
    double (*sums)[MOST_SUMS]; /* [stretch]: of each component's free entries, and then the gross */
};

static elstar_status add_nodes(void *data, struct stretch nodes)
{
    const struct imbalance *self = data;
    const int components = self->space->components;
    double sums[MOST_SUMS] = {0};
    for (int64_t node = nodes.begin; node < nodes.end; node++)
        for (int c = 0; c < components; c++) {
            const double entry = self->entries[space_entry(self->space, node, c)];
            if (space_is_constrained(self->space, node, c))
                sums[components] += fabs(entry);
            else
                sums[c] += entry;
        }
    memcpy(self->sums[nodes.begin / LIGHT_GRAIN], sums, sizeof sums);
    return ELSTAR_OK;
}

/* What the free entries of a component add up to, over the sizes of all constrained entries. */
static elstar_status find_imbalance(const elstar_space *space, const double *entries, double *share)
{
    const int64_t count = space->numbering->node_count, stretches = divide_up(count, LIGHT_GRAIN);
    elstar_team *team = space->domain->runtime->team;
    SCOPED double(*parts)[MOST_SUMS] = NULL;
    TRY_TOGETHER(team, ALLOCATE(parts, stretches));
    TRY_TOGETHER(team, parallel_for(count, LIGHT_GRAIN, add_nodes,
                                    &(struct imbalance){space, entries, parts}));
    double sums[MOST_SUMS] = {0};
    for (int64_t i = 0; i < stretches * MOST_SUMS; i++)
        sums[i % MOST_SUMS] += parts[i / MOST_SUMS][i % MOST_SUMS];
    team_reduce(team, ELSTAR_REDUCE_SUM, space->components + 1, sums);
    double worst = 0;
    for (int c = 0; c < space->components; c++)
        worst = fmax(worst, fabs(sums[c]));
    *share = worst > 0 ? worst / sums[space->components] : 0;
    return ELSTAR_OK;
}

static elstar_status correct(struct solvers *self, elstar_vector *u, elstar_vector *whole)
{
    struct linear *linear = self->linears[BY_VALUE];
    elstar_layout *layout = self->equations->form->layout;
    SCOPED_OBJECT elstar_vector *b = NULL, *change = NULL;
    int64_t iterations = 0;
    TRY(vector_new(layout, &b));
    TRY(elstar_vector_create(layout, &change));
    TRY(elstar_vector_axpby(-1, whole, 0, b));
    TRY(equations_copy_constrained(self->equations, change, b));
    TRY(linear_set_state(linear, u, NULL, 0));
    linear->options.monitor = NULL;
    TRY(linear_solve(linear, b, change, self->solved.tolerance, &iterations));
    TRY(elstar_operator_apply_unconstrained(linear->jacobian->op, change, b));
    return elstar_vector_axpby(1, b, 1, whole);
}

elstar_status correction_apply(elstar_form *form, int unknown, elstar_vector *u,
                               const double *entries, elstar_vector *whole, bool *corrected)
{
    struct solvers *self = (struct solvers *)form->solvers;
    const elstar_space *space = form->fields[unknown].space;
    *corrected = false;
    if (!u || !self || self->solved.tolerance == 0 || form->is_solving ||
        space->total_constrained_count == 0)
        return ELSTAR_OK;
    double imbalance = 0;
    TRY(find_imbalance(space, entries, &imbalance));
    if (imbalance <= fmax(1e-6, 100 * self->solved.tolerance))
        return ELSTAR_OK;
    TRY(is_solution(self, u, corrected));
    const elstar_status status = *corrected ? correct(self, u, whole) : ELSTAR_OK;
    if (!linear_failure_is_numerical(status))
        return status;
    /* A multiplier's constant may be free. Rounding errors then have no solution, and are all that
     * the supports of a body without forces get. */
    *corrected = false;
    if (form->unknown_count > 1)
        return ELSTAR_OK;
    return FAIL(status,
                "the rounding of %s keeps its supports from balancing the loads, as beside a very "
                "stiff part, and the solve that corrects for that has failed: %s",
                form->fields[unknown].name, elstar_error_message());
}
