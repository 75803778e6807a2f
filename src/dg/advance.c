/* Time steps by Carpenter and Kennedy's low-storage Runge-Kutta method. The clock stays on the
 * devices, and the host reads it only between runs of steps. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "codelets/dg/dg_clock_kernel.h"
#include "dg/measure.h"
#include "linalg/vector.h"

static const struct {
    double a, b, c;
} stages[DG_STAGES] = {{0, 1432997174477.0 / 9575080441755.0, 0},
                       {-567301805773.0 / 1357537059087.0, 5161836677717.0 / 13612068292357.0,
                        1432997174477.0 / 9575080441755.0},
                       {-2404267990393.0 / 2016746695238.0, 1720146321549.0 / 2090206949498.0,
                        2526269341429.0 / 6820363962896.0},
                       {-3550918686646.0 / 2091501179385.0, 3134564353537.0 / 4481467310338.0,
                        2006345519317.0 / 3224310063776.0},
                       {-1275806237668.0 / 842570457699.0, 2277821191437.0 / 14882151754819.0,
                        2802321613138.0 / 2924317926251.0}};

/* A stage reads its neighbours, so it cannot write the state in place, but it reads the sum only at
 * its own node. In this order of the three vectors, a step ends in the one where it began. */
enum { IN_U, IN_SPARE, IN_SUM, NOWHERE };
static const struct {
    int state, sum;
} before_stage[DG_STAGES + 1] = {{IN_U, NOWHERE},    {IN_SPARE, IN_SUM}, {IN_U, IN_SUM},
                                 {IN_SPARE, IN_SUM}, {IN_SUM, IN_U},     {IN_U, NOWHERE}};

struct run {
    elstar_dg *dg;
    double floor, diffusion_weight;
    elstar_vector *u, *fields;
    int64_t first_step;
    struct replicas clock;
    struct buffer *findings; /* [batch] */
    struct dg_clock state;   /* as last read */
    struct history history;
    const elstar_dg_measurements *asked; /* or NULL */
    bool is_measuring;
    struct history measured; /* apart, since a measurement that fails leaves the state sound */
};

static void run_clear(struct run *run)
{
    replicas_clear(&run->clock);
    buffers_free(run->findings, run->dg->cells->batch_count);
    history_clear(&run->history);
    history_clear(&run->measured);
    object_release(run->u);
    object_release(run->fields);
}

static struct pass pass_on(struct run *run, struct submission *submission, const elstar_vector *u)
{
    return (struct pass){.submission = submission,
                         .dg = run->dg,
                         .fields = run->fields,
                         .u = u,
                         .clock = &run->clock,
                         .findings = run->findings,
                         .scalars = {.stage = DG_STAGES,
                                     .floor = run->floor,
                                     .diffusion_weight = run->diffusion_weight}};
}

/* Surveys the state, and lets each device's clock size the next. */
static elstar_status submit_tick(struct run *run, struct submission *submission)
{
    const struct placement *at = &run->clock.placement;
    struct reduction reports;
    struct pass survey = pass_on(run, submission, run->u);
    survey.reports = &reports;
    survey.scalars.time = 1; /* the end of the step that is under way, if one is */
    TRY(reduction_begin(&reports, submission, DG_REPORT_WORDS, true, run->dg->layout));
    TRY(dg_submit_cells(&survey, DG_JOB_SURVEY));
    TRY(reduction_finish(&reports));
    FOR_EACH_DEVICE(d, at->devices) {
        struct commands commands = commands_begin(
            submission, at->sites[d], (struct label){FAMILY_VECTOR, "clock", 0, URGENCY_NORMAL});
        dg_add_tick(&commands, &run->clock.buffers[d], reports.terms);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

static elstar_status submit_step(struct run *run, struct submission *submission)
{
    const elstar_vector *const vectors[] = {
        [IN_U] = run->u, [IN_SPARE] = run->dg->spare, [IN_SUM] = run->dg->sum, [NOWHERE] = NULL};
    for (int s = 0; s < DG_STAGES; s++) {
        struct pass stage = pass_on(run, submission, vectors[before_stage[s].state]);
        stage.old_sum = vectors[before_stage[s].sum];
        stage.sum = vectors[before_stage[s + 1].sum];
        stage.result = vectors[before_stage[s + 1].state];
        stage.scalars = (struct dg_arguments){
            .stage = s, .time = stages[s].c, .a = stages[s].a, .b = stages[s].b};
        TRY(dg_submit_stage(&stage));
        const struct pass limiter = pass_on(run, submission, stage.result);
        if (run->floor > 0)
            TRY(dg_submit_cells(&limiter, DG_JOB_LIMIT));
    }
    return submit_tick(run, submission);
}

static elstar_status submit_steps(struct run *run, int64_t count)
{
    SUBMISSION(submission, run->dg->runtime);
    TRY(history_merge(&run->history, &submission.history));
    for (int64_t i = 0; i < count; i++)
        TRY(submit_step(run, &submission));
    return ELSTAR_OK;
}

static elstar_status read_clock(struct run *run)
{
    TRY(replicas_read(&run->clock, run->dg->runtime, &run->state));
    return team_agree(run->dg->runtime->team, history_check(&run->history));
}

/* What is submitted past the end does nothing, but still costs its tasks. */
static int64_t steps_to_submit(const struct dg_clock *clock)
{
    enum { LONGEST_RUN = 16 };
    const double left = ceil((clock->final_time - clock->time) / clock->step);
    return MIN((int64_t)MAX(1, MIN(left, LONGEST_RUN)), clock->most_steps - clock->steps);
}

static elstar_status locate(const elstar_dg *dg, int b, struct dg_failure failure, int64_t *cell,
                            double *point)
{
    const int node = layout_host_node(dg->layout, b);
    const struct elements own = partition_elements(dg->cells, b, dg->law.plan.precision);
    const struct elstar_element_view view = elstar_element(
        failure.cell, dg->law.plan.dimension * dg->nodes_per_cell, own.count, own.lanes);
    void *coordinates = NULL;
    TRY(buffer_open(&dg->coordinates->buffers[b], ACCESS_READ, node, &coordinates));
    for (int64_t axis = 0; axis < dg->law.plan.dimension; axis++)
        point[axis] = elstar_load(
            coordinates, view.first + (axis * dg->nodes_per_cell + failure.node) * view.stride,
            own.precision == ELSTAR_SINGLE);
    buffer_close(&dg->coordinates->buffers[b], node);
    *cell = partition_cell_number(dg->cells,
                                  dg->cells->cells[dg->cells->batches[b].first + failure.cell]);
    return ELSTAR_OK;
}

/* The least of this rank's failures, and the first batch that has it. */
static elstar_status find_failure(const struct run *run, uint64_t *failure, int *batch)
{
    *failure = DG_NO_FAILURE;
    for (int b = 0; b < run->dg->cells->batch_count; b++) {
        struct dg_findings found = {.failure = DG_NO_FAILURE};
        if (run->findings[b].handle)
            TRY(buffer_download(&run->findings[b], layout_host_node(run->dg->layout, b), &found));
        *batch = found.failure < *failure ? b : *batch;
        *failure = MIN(found.failure, *failure);
    }
    return ELSTAR_OK;
}

/* Only a rank that has the failure itself reports it. */
static elstar_status judge(const struct run *run)
{
    const struct dg_clock *clock = &run->state;
    if (clock->stalled)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "at time %.9g, after %" PRId64 " steps, a step of %g leads nowhere: %s",
                    clock->time, clock->steps, clock->step,
                    isinf(clock->step) ? "nothing moves, and there is no final time"
                                       : "it is lost in rounding, as when a state blows up");
    if (clock->alarm == 0)
        return ELSTAR_OK;
    uint64_t own = DG_NO_FAILURE;
    int batch = 0;
    TRY(find_failure(run, &own, &batch));
    if (dg_alarm(own) != clock->alarm)
        return ELSTAR_OK;
    const struct dg_failure failure = dg_failure_unpack(own);
    const bool in_step = failure.stage < DG_STAGES;
    const bool is_named = failure.cause != DG_NOT_FINITE && failure.cause < DG_NO_OUTER_STATE;
    int64_t cell = 0;
    double x[3] = {0};
    TRY(locate(run->dg, batch, failure, &cell, x));
    char place[PLACE_BYTES];
    text_of_place(run->dg->law.plan.dimension, x, PLACE_DIGITS, place);
    if (failure.cause == DG_NO_OUTER_STATE)
        return FAIL(ELSTAR_ERROR_QFUNCTION,
                    "at time %.9g, in cell %" PRId64
                    " at %s: the state beyond the boundary is not physical",
                    clock->time, cell, place);
    return FAIL(ELSTAR_ERROR_BREAKDOWN,
                "at time %.9g, %s step %" PRId64 ", in cell %" PRId64 " at %s: %s%s; %s",
                clock->time + (in_step ? stages[failure.stage].c * clock->step : 0),
                in_step ? "in" : "after", clock->steps + in_step, cell, place,
                is_named ? run->dg->law.positive_names[failure.cause - DG_NOT_POSITIVE]
                : failure.cause == DG_NOT_FINITE ? "the state has a NaN or an infinity"
                : failure.cause == DG_NO_DIFFUSIVITY
                    ? "the diffusivity is negative, infinite or a NaN"
                    : "the wave speed is negative, infinite or a NaN",
                is_named ? " is not positive" : "",
                in_step || clock->steps > run->first_step
                    ? "try shorter steps, shock capturing or the limiter"
                    : "check the starting state");
}

static elstar_status create_clock(struct run *run)
{
    const elstar_dg *dg = run->dg;
    TRY(ALLOCATE(run->findings, dg->cells->batch_count));
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->cells->batches[b].count > 0)
            TRY(buffer_upload(&run->findings[b], layout_host_node(dg->layout, b),
                              &(struct dg_findings){.failure = DG_NO_FAILURE}, 1,
                              sizeof(struct dg_findings)));
    return replicas_create(&run->clock, placement_of(dg->layout, false), dg->runtime, &run->state,
                           sizeof run->state);
}

static struct surveyed versions_of(const elstar_dg *dg, const elstar_vector *u, double time)
{
    struct surveyed versions = {
        .u = u->version, .fields = dg->fields ? dg->fields->version : 0, .time = time};
    for (int i = 0; i < dg->law.plan.call_count; i++)
        versions.contexts += dg->law.qfunctions[i]->version;
    return versions;
}

/* On every rank. It forgets the survey, as the state is about to change. */
static bool take_survey(elstar_dg *dg, const elstar_vector *u, double time)
{
    const struct surveyed now = versions_of(dg, u, time), last = dg->surveyed;
    const bool differs = now.u == 0 || now.u != last.u || now.fields != last.fields ||
                         now.contexts != last.contexts || now.time != last.time;
    dg->surveyed = (struct surveyed){0};
    return team_sum(dg->runtime->team, differs) == 0;
}

static elstar_status start(struct run *run, elstar_vector *u)
{
    elstar_dg *dg = run->dg;
    const bool knows_rate = take_survey(dg, u, run->state.time);
    SUBMISSION(submission, dg->runtime);
    TRY(dg_settle(dg));
    TRY(dg_read_fields(&submission, dg, &run->fields));
    TRY(vector_for_writing(&submission, u, dg->layout, true, &run->u));
    if (!dg->sum)
        TRY(elstar_vector_create(dg->layout, &dg->sum));
    if (!dg->spare)
        TRY(elstar_vector_create(dg->layout, &dg->spare));
    TRY(history_merge(&run->history, &submission.history));
    if (knows_rate)
        dg_begin_next_step(&run->state, dg->surveyed_rate);
    TRY(create_clock(run));
    return knows_rate ? ELSTAR_OK : submit_tick(run, &submission);
}

static elstar_status submit_measurements(struct run *run, double time)
{
    if (!run->asked || run->is_measuring)
        return ELSTAR_OK;
    SUBMISSION(submission, run->dg->runtime);
    const struct pass pass = {.submission = &submission,
                              .dg = run->dg,
                              .fields = run->fields,
                              .u = run->u,
                              .scalars.time = time};
    TRY(measurements_submit(&pass, run->asked));
    run->is_measuring = true;
    return history_merge(&run->measured, &submission.history);
}

static elstar_status take_steps(struct run *run)
{
    TRY(read_clock(run));
    while (run->state.running) {
        TRY_TOGETHER(run->dg->runtime->team, error_check_interruption());
        TRY(submit_steps(run, steps_to_submit(&run->state)));
        /* If the next step is the last, its end is known, and the measurements can follow it. */
        struct dg_clock next = run->state;
        dg_begin_next_step(&next, next.rate);
        if (next.time >= next.final_time || next.steps == next.most_steps)
            TRY(submit_measurements(run, next.time));
        TRY(read_clock(run));
    }
    return submit_measurements(run, run->state.time);
}

static elstar_status return_state(struct run *run, elstar_vector *u)
{
    SUBMISSION(submission, run->dg->runtime);
    TRY(history_merge(&submission.history, &run->history));
    return vector_finish_writing(&submission, u, run->u);
}

static elstar_status check_options(const elstar_dg *dg, const elstar_advance_options *given,
                                   const elstar_clock *clock)
{
    const struct dg_plan *plan = &dg->law.plan;
    REQUIRE(isfinite(clock->time) && clock->steps >= 0,
            "DG: the clock has a time of %g and %" PRId64 " steps", clock->time, clock->steps);
    REQUIRE(given->final_time >= clock->time,
            "DG: the final time, %g, lies before the clock's time, %g", given->final_time,
            clock->time);
    REQUIRE(given->max_steps >= 0, "DG: max_steps is negative");
    REQUIRE(isfinite(given->final_time) || given->max_steps > 0,
            "DG: without max_steps, the final time must be finite");
    REQUIRE(given->cfl >= 0 && given->step >= 0 && given->floor >= 0 &&
                isfinite(given->cfl + given->step + given->floor),
            "DG: cfl, step and floor are %g, %g and %g; none may be negative or infinite",
            given->cfl, given->step, given->floor);
    REQUIRE(given->step > 0 || dg_plan_has(plan, DG_ROLE_WAVE_SPEED),
            "DG: the law has no wave_speed, so it needs a fixed step");
    REQUIRE(given->step > 0 || plan->gradients == 0 || dg_plan_has(plan, DG_ROLE_DIFFUSIVITY),
            "DG: the law has a viscous_flux but no diffusivity, so it needs a fixed step");
    REQUIRE(given->floor == 0 || dg_plan_has(plan, DG_ROLE_POSITIVE),
            "DG: a floor is for the law's function `positive`, and it has none");
    return ELSTAR_OK;
}

/* The operator's largest eigenvalue grows with N (N + 1) for a degree N, and a cfl accounts for
 * only the second factor. From central to upwind fluxes, and with any blending, these stages are
 * stable up to 2.6 at degree 1, and up to 3.6 / N beyond. A shock needs less: at 1 / N, a wave
 * crosses just the part of a cell that belongs to its outermost node. */
static double default_cfl(const struct dg_plan *plan, bool has_shocks)
{
    return MIN(0.5, (has_shocks ? 1.0 : 3.0) / (plan->nodes - 1));
}

/* What a diffusivity per squared reference length counts for in a rate. On the reference line, with
 * any mix of neighbours and boundaries, the viscous operator's eigenvalues are real and at most
 * m² / π² + 0.55 m, for m = N (N + 1). The stages are stable up to 4.65 along that axis, and
 * diffusion alone takes 80% of that at the default cfl of smooth flows. */
static double diffusion_weight(const struct dg_plan *plan)
{
    const double m = plan->nodes * (plan->nodes - 1), eigenvalue = m * m / (M_PI * M_PI) + 0.55 * m;
    return 2 * default_cfl(plan, false) / plan->nodes * eigenvalue / (0.8 * 4.65);
}

elstar_status elstar_dg_advance(elstar_dg *dg, const elstar_advance_options *options,
                                elstar_vector *u, elstar_clock *clock)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(u);
    REQUIRE_GIVEN(clock);
    REQUIRE(u != dg->fields, "DG: the same vector is both the state and the fields");
    elstar_advance_options given;
    elstar_clock now;
    TRY(OPTIONS_READ(given, options));
    TRY(OPTIONS_READ(now, clock));
    TRY(check_options(dg, &given, &now));
    elstar_dg_measurements asked;
    if (given.measurements)
        TRY(measurements_take(dg, given.measurements, &asked));
    const int64_t room = INT64_MAX - now.steps;
    const bool has_shocks = dg_plan_has(&dg->law.plan, DG_ROLE_SENSOR) || given.floor > 0;
    const double cfl = given.cfl > 0 ? given.cfl : default_cfl(&dg->law.plan, has_shocks);
    struct run run __attribute__((cleanup(run_clear))) = {
        .dg = dg,
        .floor = given.floor,
        .diffusion_weight = diffusion_weight(&dg->law.plan),
        .first_step = now.steps,
        .asked = given.measurements ? &asked : NULL,
        .state = {.time = now.time,
                  .final_time = given.final_time,
                  .fixed_step = given.step,
                  .step_times_rate = 2 * cfl / dg->law.plan.nodes,
                  .steps = now.steps,
                  .most_steps = now.steps + (given.max_steps ? MIN(given.max_steps, room) : room),
                  .running = true}};
    TRY(start(&run, u));
    const elstar_status status = take_steps(&run);
    TRY(return_state(&run, u));
    if (status != ELSTAR_ERROR_INTERRUPTED)
        TRY(status);
    now.time = run.state.time;
    now.steps = run.state.steps;
    TRY(INFO_WRITE(now, clock));
    TRY_TOGETHER(dg->runtime->team, judge(&run));
    TRY(elstar_vector_wait(u));
    dg->surveyed = versions_of(dg, u, now.time);
    dg->surveyed_rate = run.state.rate;
    TRY(status);
    return run.asked ? measurements_collect(dg, run.asked, &run.measured) : ELSTAR_OK;
}
