/* Makes an operator ready: its graph with its kernels, and its stored fields. */
#include <string.h>

#include "base/text.h"
#include "jit/jit.h"
#include "operator/fused_diagonal.h"

static elstar_status plan_for_gpus(struct term *term)
{
    const struct plan *plan = &term->plan;
    struct plan_field *fields = NULL;
    if (term->gpu_plan.fields)
        return ELSTAR_OK;
    TRY(ALLOCATE(fields, plan->field_count));
    for (int f = 0; f < plan->field_count; f++) {
        fields[f] = plan->fields[f];
        if (f >= plan->source_count && term->elements->runtime->reproducible) {
            fields[f].table = TABLE_NONE;
            fields[f].oriented = false;
        }
    }
    term->gpu_plan = *plan;
    term->gpu_plan.fields = fields;
    return ELSTAR_OK;
}

static elstar_status load_fused(struct term *term)
{
    elstar_runtime *runtime = term->elements->runtime;
    for (int f = 0; f < term->plan.field_count; f++)
        if (term->fields[f].restriction && term->fields[f].restriction->turns)
            return FAIL(
                ELSTAR_ERROR_COMPILE, "a fused kernel cannot %s",
                restriction_mixes_nodes(term->fields[f].restriction)
                    ? "apply a restriction's tridiagonal matrices"
                    : "turn vectors, as a rotational periodicity or an oblique roller needs");
    TRY(plan_for_gpus(term));
    for (int f = 0; term->plan.form == FORM_DENSE && f < term->plan.field_count; f++)
        if (term->fields[f].basis)
            TRY(basis_upload_dense(term->fields[f].basis, term->plan.precision));
    device_set done = 0;
    for (int b = 0; b < term->elements->batch_count; b++) {
        const int home = partition_home(term->elements, b);
        const bool is_empty = term->elements->batches[b].count == 0;
        if (device_set_has(done, home))
            continue;
        done |= is_empty ? 0 : device_bit(home);
        const bool on_gpu = device_set_has(runtime->machine.gpus, home);
        TRY(fused_load(runtime, on_gpu ? &term->gpu_plan : &term->plan,
                       device_lanes(runtime, home, term->plan.precision),
                       is_empty ? 0 : runtime_reach(runtime, home), &term->fused[on_gpu]));
    }
    return ELSTAR_OK;
}

/* Of a compiler's messages, the first line that tells of an error. */
static const char *gist_of(const char *reason)
{
    const char *gist = strstr(reason, "error");
    while (gist && gist > reason && gist[-1] != '\n')
        gist--;
    return gist ? gist : reason;
}

/* A qfunction without a source is as good as a request for the staged graph. */
static void report_staged(const struct term *term)
{
    const struct plan *plan = &term->plan;
    for (int i = 0; i < plan->call_count; i++)
        if (!plan->calls[i].source)
            return;
    const char *gist = gist_of(term->reason);
    /* The place in a compiler's message may be a temporary file. */
    const char *topic = strstr(gist, "error") ? plan->calls[plan->call_count - 1].name : gist;
    jit_warn_once(term->elements->runtime->jit, topic,
                  "operator %s runs staged, which is slower: %.*s",
                  plan->calls[plan->call_count - 1].name, (int)strcspn(gist, "\n"), gist);
}

static bool is_loaded(const struct term *term)
{
    return term->generation == term->elements->root->generation;
}

static elstar_graph wanted_graph(const elstar_operator *member)
{
    return member->graph ? member->graph : member->runtime->graph;
}

/* Chooses the graph, and loads its kernels. */
static elstar_status term_load(struct term *term, elstar_graph wanted)
{
    if (is_loaded(term))
        return ELSTAR_OK;
    /* The scalars of a strided vector change places when a batch changes homes. */
    for (int i = 0; i < term->repeated_count; i++)
        if (term->repeated[i]->original->table == TABLE_NONE &&
            term->repeated[i]->generation != term->elements->root->generation)
            TRY(restriction_repeat_tables(term->repeated[i]));
    if (!term->reason) {
        const elstar_status status =
            wanted == ELSTAR_GRAPH_STAGED
                ? FAIL(ELSTAR_ERROR_COMPILE, "the staged graph was asked for")
                : load_fused(term);
        if (status != ELSTAR_ERROR_COMPILE)
            TRY(status);
        else
            TRY(text_format(&term->reason, "%s", elstar_error_message()));
    }
    /* A qfunction that does not compile fails here too, with only its own source's message. */
    if (term->reason) {
        TRY(term_load_staged(term));
        if (wanted != ELSTAR_GRAPH_STAGED)
            report_staged(term);
    }
    term->generation = term->elements->root->generation;
    return ELSTAR_OK;
}

/* ---- Compiling side by side ---- */

static elstar_status plan_with_setups(elstar_operator *op)
{
    if (op->member_count > 0)
        TRY(operator_plan(op));
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        for (int f = 0; f < term->plan.source_count; f++)
            if (term->fields[f].setup)
                TRY(plan_with_setups(term->fields[f].setup));
    }
    return ELSTAR_OK;
}

static void gather_staged(struct term *term)
{
    const struct plan *plan = &term->plan;
    term_load_staged(term);
    for (int f = 0; plan->form != FORM_SCATTERED && f < plan->field_count; f++) {
        if (!plan->fields[f].basis || plan->fields[f].kind == FIELD_WEIGHT)
            continue;
        const struct builtin contraction =
            basis_contraction(plan->fields[f].basis, plan->precision);
        builtin_load(term->elements->runtime, &contraction, plan->precision,
                     partition_reach(term->elements));
    }
}

/* Those of higher degrees are seldom assembled. */
static bool has_small_matrices(const struct term *term)
{
    enum { MOST_NODES = 8 };
    const struct plan *plan = &term->plan;
    return plan_nodes_per_element(plan, &plan->fields[plan->source_count]) <= MOST_NODES;
}

/* Failures are left for the loading proper, which knows what to make of them. */
static void gather_member(elstar_operator *member, unsigned purposes)
{
    struct term *term = member->term;
    for (int f = 0; f < term->plan.source_count; f++)
        if (term->fields[f].setup)
            gather_member(term->fields[f].setup, 0);
    const bool is_staged = term->reason || wanted_graph(member) == ELSTAR_GRAPH_STAGED ||
                           (!is_loaded(term) && load_fused(term) == ELSTAR_ERROR_COMPILE);
    const bool has_staged_diagonal =
        (purposes & FOR_DIAGONAL) &&
        (is_staged || !term->diagonal || load_fused(term->diagonal->term) == ELSTAR_ERROR_COMPILE);
    if (is_staged || has_staged_diagonal || ((purposes & FOR_MATRIX) && has_small_matrices(term)))
        gather_staged(term);
}

elstar_status operators_compile(int count, elstar_operator *const *ops, const unsigned *purposes)
{
    elstar_runtime *runtime = ops[0]->runtime;
    device_set devices = 0;
    for (int i = 0; i < count; i++) {
        TRY(plan_with_setups(ops[i]));
        for (int m = 0; purposes && (purposes[i] & FOR_DIAGONAL) && m < ops[i]->member_count; m++)
            if (wanted_graph(ops[i]->members[m]) != ELSTAR_GRAPH_STAGED)
                TRY(fused_diagonal_consider(ops[i]->members[m]));
    }
    jit_gather(runtime->jit);
    for (int i = 0; i < count; i++)
        for (int m = 0; m < ops[i]->member_count; m++) {
            gather_member(ops[i]->members[m], purposes ? purposes[i] : 0);
            devices |= partition_reach(ops[i]->members[m]->term->elements);
        }
    builtins_foresee(runtime, devices, false);
    jit_compile_gathered(runtime->jit);
    return ELSTAR_OK;
}

/* ---- Preparing ---- */

/* Versions only rise, so their sum changes whenever one of them does. */
static elstar_status renew_stored(elstar_operator *setup)
{
    TRY(operator_prepare(setup));
    const struct term *term = setup->term;
    int64_t version = 0;
    for (int f = 0; f < term->plan.source_count; f++)
        version += term->fields[f].vector ? term->fields[f].vector->version : 0;
    for (int i = 0; i < term->plan.call_count; i++)
        version += term->qfunctions[i]->version;
    if (setup->stored && version == setup->stored_version)
        return ELSTAR_OK;
    /* In a submission of its own, so that the stored values depend on nothing but their inputs. */
    SUBMISSION(own, setup->runtime);
    TRY(operator_submit(
        &own, setup, (struct application_request){.kind = APPLY_SET, .masked = true}, NULL, NULL));
    setup->stored = true;
    setup->stored_version = version;
    return ELSTAR_OK;
}

elstar_status operator_prepare(elstar_operator *op)
{
    if (op->member_count == 0)
        return ELSTAR_OK;
    TRY(operator_plan(op));
    bool loaded = true;
    for (int m = 0; m < op->member_count; m++)
        loaded = loaded && is_loaded(op->members[m]->term);
    if (!loaded)
        TRY(operators_compile(1, &op, NULL));
    for (int m = 0; m < op->member_count; m++) {
        elstar_operator *member = op->members[m];
        for (int f = 0; f < member->term->plan.source_count; f++)
            if (member->term->fields[f].setup)
                TRY(renew_stored(member->term->fields[f].setup));
        TRY(term_load(member->term, wanted_graph(member)));
        TRY(operator_tune(member));
    }
    return ELSTAR_OK;
}

/* Most operators have a staged diagonal, so falling back to it is worth no warning. */
elstar_status operator_load_diagonal(elstar_operator *op)
{
    for (int m = 0; m < op->member_count; m++) {
        struct term *term = op->members[m]->term;
        const elstar_status status = term->diagonal && !term->reason
                                         ? load_fused(term->diagonal->term)
                                         : ELSTAR_ERROR_COMPILE;
        if (status == ELSTAR_ERROR_COMPILE)
            object_release(TAKE(term->diagonal));
        TRY(status == ELSTAR_ERROR_COMPILE ? term_load_staged(term) : status);
    }
    return ELSTAR_OK;
}

elstar_status operators_prepare(int count, elstar_operator *const *ops, const unsigned *purposes)
{
    if (count == 0)
        return ELSTAR_OK;
    SUBMISSION(submission, ops[0]->runtime);
    TRY(operators_compile(count, ops, purposes));
    for (int i = 0; i < count; i++)
        TRY(operator_prepare(ops[i]));
    return ELSTAR_OK;
}

elstar_status elstar_operator_prepare(elstar_operator *op, elstar_graph *graph, const char **reason)
{
    REQUIRE_GIVEN(op);
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    const char *staged = NULL;
    for (int m = 0; !staged && m < op->member_count; m++)
        staged = op->members[m]->term->reason;
    if (graph)
        *graph = staged ? ELSTAR_GRAPH_STAGED : ELSTAR_GRAPH_FUSED;
    if (reason)
        *reason = staged ? staged : "";
    return ELSTAR_OK;
}

elstar_status elstar_operator_prepare_many(int count, elstar_operator *const *ops)
{
    REQUIRE(count >= 0, "%s: there cannot be %d operators", __func__, count);
    REQUIRE(ops || count == 0, "%s: ops is NULL", __func__);
    for (int i = 0; i < count; i++) {
        REQUIRE(ops[i], "%s: operator %d is NULL", __func__, i);
        REQUIRE(ops[i]->runtime == ops[0]->runtime,
                "%s: operator %d is of another runtime than the first", __func__, i);
    }
    return operators_prepare(count, ops, NULL);
}

elstar_status elstar_operator_tune(elstar_operator *op)
{
    REQUIRE_GIVEN(op);
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    for (int m = 0; m < op->member_count; m++)
        TRY(operator_tune_now(op->members[m]));
    return ELSTAR_OK;
}

device_set operator_single_gpu(const elstar_operator *op)
{
    /* A GPU moves this much in about the time of an exchange. */
    const double most_bytes = 256.0 * (1 << 20), most_of_room = 1.0 / 16;
    const elstar_runtime *runtime = op->runtime;
    const device_set homes = partition_reach(op->root);
    if (runtime->placement != ELSTAR_PLACEMENT_HOME || (homes & runtime->machine.cpus) ||
        __builtin_popcount(homes) < 2)
        return 0;
    device_set able = homes; /* that have all its kernels */
    double bytes = 0;
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        able &= term->reason ? 0 : partition_reach(term->elements);
        bytes += plan_bytes(&term->plan) * (double)term->elements->cell_count;
    }
    FOR_EACH_DEVICE(d, able)
        if (isinf(op->root->grouped_seconds[d]) &&
            bytes <= MIN(most_bytes, most_of_room * (double)runtime_device(runtime, d)->room_bytes))
            return device_bit(d);
    return 0;
}
