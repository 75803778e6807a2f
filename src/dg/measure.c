/* Takes a state's measurements together, so that the host waits for all of them at once. */
#include "dg/measure.h"

#include <string.h>

#include "linalg/vector.h"

static elstar_status check_integrand(const elstar_dg *dg, const elstar_dg_measurements *asked)
{
    const elstar_qfunction *function = asked->integrand;
    REQUIRE(function && asked->integrals,
            "DG: integrals need both an integrand and an array, but "
            "%s is NULL",
            function ? "`integrals`" : "`integrand`");
    REQUIRE(asked->integral_count >= 1 && asked->integral_count <= ELSTAR_MAX_VARIABLES,
            "DG: integral_count is %d, and may be 1 to %d", asked->integral_count,
            ELSTAR_MAX_VARIABLES);
    REQUIRE(function->runtime == dg->runtime, "DG: qfunction %s belongs to another runtime",
            function->name);
    REQUIRE(function->source, "DG: qfunction %s has no source", function->name);
    return ELSTAR_OK;
}

static elstar_status check(const elstar_dg *dg, const elstar_dg_measurements *asked)
{
    if (asked->integrand || asked->integrals || asked->integral_count != 0)
        TRY(check_integrand(dg, asked));
    REQUIRE(!asked->boundary_fluxes || dg->faces.group_count > 0,
            "DG: its options name no boundaries to integrate over");
    REQUIRE(!asked->probes == !asked->probe_values,
            "DG: values at points need both probes and an array, but %s is NULL",
            asked->probes ? "`probe_values`" : "`probes`");
    REQUIRE(!asked->probes || asked->probes->dg == dg,
            "DG: the probes belong to another discretisation");
    return ELSTAR_OK;
}

static elstar_status prepare(elstar_dg *dg, const elstar_dg_measurements *asked)
{
    SUBMISSION(submission, dg->runtime);
    TRY(dg_settle(dg));
    if (asked->integrals)
        TRY(dg_prepare_integrals(dg, asked->integrand, asked->integral_count));
    return asked->boundary_fluxes ? dg_prepare_fluxes(dg) : ELSTAR_OK;
}

elstar_status measurements_take(elstar_dg *dg, const elstar_dg_measurements *given,
                                elstar_dg_measurements *asked)
{
    TRY(OPTIONS_READ(*asked, given));
    TRY(check(dg, asked));
    return team_agree(dg->runtime->team, prepare(dg, asked));
}

elstar_status measurements_submit(const struct pass *pass, const elstar_dg_measurements *asked)
{
    if (asked->probes)
        TRY(dg_submit_probes(pass, asked->probes));
    if (asked->boundary_fluxes)
        TRY(dg_submit_fluxes(pass));
    return asked->integrals ? dg_submit_integrals(pass) : ELSTAR_OK;
}

static elstar_status collect_own(const elstar_dg *dg, const elstar_dg_measurements *asked,
                                 const struct history *history)
{
    if (asked->probes)
        TRY(dg_collect_probes(asked->probes, asked->probe_values));
    if (asked->boundary_fluxes)
        TRY(dg_collect_fluxes(dg, asked->boundary_fluxes));
    if (asked->integrals)
        TRY(dg_collect_integrals(dg, asked->integrals));
    return history_check(history);
}

elstar_status measurements_collect(const elstar_dg *dg, const elstar_dg_measurements *asked,
                                   const struct history *history)
{
    enum { PARTS = 3 };
    const int64_t variables = dg->law.plan.variables;
    const struct {
        double *values;
        int64_t count;
    } arrays[PARTS] = {{asked->integrals, asked->integral_count},
                       {asked->boundary_fluxes, dg->faces.group_count * variables},
                       {asked->probe_values, asked->probes ? asked->probes->count * variables : 0}};
    for (int i = 0; i < PARTS; i++)
        if (arrays[i].values)
            memset(arrays[i].values, 0, (size_t)arrays[i].count * sizeof(double));
    TRY_TOGETHER(dg->runtime->team, collect_own(dg, asked, history));
    for (int i = 0; i < PARTS; i++)
        if (arrays[i].values)
            team_reduce(dg->runtime->team, ELSTAR_REDUCE_SUM, arrays[i].count, arrays[i].values);
    return ELSTAR_OK;
}

static elstar_status submit(elstar_dg *dg, const elstar_dg_measurements *asked, double time,
                            elstar_vector *u, struct history *history)
{
    SCOPED_OBJECT elstar_vector *fields = NULL, *native = NULL;
    SUBMISSION(submission, dg->runtime);
    if (asked->integrals || asked->boundary_fluxes)
        TRY(dg_read_fields(&submission, dg, &fields));
    TRY(vector_for_reading(&submission, u, dg->layout, &native));
    const struct pass pass = {
        .submission = &submission, .dg = dg, .fields = fields, .u = native, .scalars.time = time};
    TRY(measurements_submit(&pass, asked));
    return history_merge(history, &submission.history);
}

elstar_status elstar_dg_measure(elstar_dg *dg, const elstar_dg_measurements *measurements,
                                double time, elstar_vector *u)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(measurements);
    REQUIRE_GIVEN(u);
    elstar_dg_measurements asked;
    struct history history __attribute__((cleanup(history_clear))) = {0};
    TRY(measurements_take(dg, measurements, &asked));
    TRY(submit(dg, &asked, time, u, &history));
    return measurements_collect(dg, &asked, &history);
}
