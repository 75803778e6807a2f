/* Checks the caller's conservation law, and makes a plan of it. */
#include "base/text.h"
#include "dg/dg.h"

static elstar_status check_count(const char *name, int count, int least, int most)
{
    REQUIRE(count >= least && count <= most, "law: %s is %d, and may be %d to %d", name, count,
            least, most);
    return ELSTAR_OK;
}

/* A function and the count of its results go together. */
static elstar_status check_results(const elstar_qfunction *function, const char *function_name,
                                   int count, const char *count_name)
{
    REQUIRE(function || count == 0, "law: %s is %d, but there is no function %s", count_name, count,
            function_name);
    return function ? check_count(count_name, count, 1, ELSTAR_MAX_VARIABLES) : ELSTAR_OK;
}

static elstar_status take_functions(struct law *law, const elstar_runtime *runtime,
                                    const elstar_law *given)
{
    elstar_qfunction *const functions[DG_ROLE_COUNT] = {
        [DG_ROLE_PREPARE] = given->prepare,
        [DG_ROLE_VOLUME_FLUX] = given->volume_flux,
        [DG_ROLE_SURFACE_FLUX] = given->surface_flux ? given->surface_flux : given->volume_flux,
        [DG_ROLE_BOUNDARY_FLUX] = given->boundary_flux,
        [DG_ROLE_SOURCE] = given->source,
        [DG_ROLE_WAVE_SPEED] = given->wave_speed,
        [DG_ROLE_SENSOR] = given->sensor,
        [DG_ROLE_POSITIVE] = given->positive,
        [DG_ROLE_VISCOUS_FLUX] = given->viscous_flux,
        [DG_ROLE_GRADIENT_VARIABLES] = given->gradient_variables,
        [DG_ROLE_BOUNDARY_VALUES] = given->boundary_values,
        [DG_ROLE_VISCOUS_BOUNDARY_FLUX] = given->viscous_boundary_flux,
        [DG_ROLE_DIFFUSIVITY] = given->diffusivity,
        [DG_ROLE_OUTER_STATE] = given->outer_state};
    struct dg_plan *plan = &law->plan;
    for (enum dg_role role = 0; role < DG_ROLE_COUNT; role++) {
        elstar_qfunction *function = functions[role];
        if (!function)
            continue;
        REQUIRE(function->runtime == runtime, "law: qfunction %s belongs to another runtime",
                function->name);
        law->qfunctions[plan->call_count] = object_retain(function);
        plan->roles[plan->call_count] = role;
        plan->calls[plan->call_count++] =
            (struct plan_call){.name = function->name, .source = function->source};
    }
    if (plan_check_sources(&(struct plan){.call_count = plan->call_count, .calls = plan->calls}))
        return FAIL(ELSTAR_ERROR_ARGUMENT, "law: its functions must go into one kernel, but %s",
                    elstar_error_message());
    return ELSTAR_OK;
}

static elstar_status take_names(struct law *law, const elstar_law *given)
{
    TRY(ALLOCATE(law->positive_names, given->positive_count));
    for (int i = 0; i < given->positive_count; i++)
        TRY(given->positive_names && given->positive_names[i]
                ? text_format(&law->positive_names[i], "the %s", given->positive_names[i])
                : text_format(&law->positive_names[i], "value %d of the law's positive ones", i));
    return ELSTAR_OK;
}

static elstar_status take_vectors(struct dg_plan *plan, const elstar_law *given)
{
    TRY(check_count("vector_count", given->vector_count, 0,
                    (given->variables + given->fields) / plan->dimension));
    REQUIRE(given->vector_count == 0 || given->vectors,
            "law: vector_count is %d, but vectors is NULL", given->vector_count);
    REQUIRE(given->vector_count == 0 || !given->only_scalars,
            "law: it has only_scalars, but vector_count is %d", given->vector_count);
    for (int i = 0, least = 0; i < given->vector_count; i++) {
        const int first = given->vectors[i];
        const int end = given->variables + (first < given->variables ? 0 : given->fields);
        REQUIRE(first >= least && first <= end - plan->dimension,
                "law: vectors[%d] is %d, but its %d components must follow those of the vector "
                "before it, and lie within the %d variables or the %d fields after them",
                i, first, plan->dimension, given->variables, given->fields);
        plan->vectors[plan->vector_count++] = first;
        least = first + plan->dimension;
    }
    return ELSTAR_OK;
}

static elstar_status take_viscous_terms(struct dg_plan *plan, const elstar_law *given)
{
    const char *stray = given->gradient_variables      ? "gradient_variables"
                        : given->boundary_values       ? "boundary_values"
                        : given->viscous_boundary_flux ? "a viscous_boundary_flux"
                        : given->diffusivity           ? "a diffusivity"
                                                       : NULL;
    REQUIRE(given->viscous_flux || !stray, "law: it has %s, but no viscous_flux", stray);
    TRY(check_results(given->gradient_variables, "gradient_variables", given->gradient_count,
                      "gradient_count"));
    if (given->viscous_flux)
        plan->gradients = given->gradient_variables ? given->gradient_count : given->variables;
    return ELSTAR_OK;
}

elstar_status law_take(struct law *law, const elstar_runtime *runtime, const elstar_law *given)
{
    REQUIRE(given->volume_flux, "law: it needs a volume_flux");
    TRY(check_count("variables", given->variables, 1, ELSTAR_MAX_VARIABLES));
    TRY(check_count("fields", given->fields, 0, ELSTAR_MAX_VARIABLES));
    TRY(check_results(given->prepare, "prepare", given->prepared, "prepared"));
    TRY(check_results(given->positive, "positive", given->positive_count, "positive_count"));
    law->plan.variables = given->variables;
    law->plan.fields = given->fields;
    law->plan.prepared = given->prepare ? given->prepared : given->variables + given->fields;
    law->plan.positive_count = given->positive_count;
    law->plan.two_sided = given->two_sided;
    TRY(take_viscous_terms(&law->plan, given));
    TRY(take_vectors(&law->plan, given));
    TRY(take_functions(law, runtime, given));
    return take_names(law, given);
}

void law_clear(struct law *law)
{
    for (int i = 0; i < law->plan.call_count; i++)
        object_release(law->qfunctions[i]);
    for (int i = 0; law->positive_names && i < law->plan.positive_count; i++)
        free(law->positive_names[i]);
    free(law->positive_names);
}
