/* Numbers: single doubles that stay on the devices. */
#include "linalg/number.h"

_Static_assert((int)NUMBER_COPY == ELSTAR_COPY && (int)NUMBER_DIVIDE == ELSTAR_DIVIDE,
               "the kernel reads the public operations");

static void number_clear(void *self)
{
    elstar_number *number = self;
    replicas_clear(&number->copies);
    history_clear(&number->history);
    object_release(number->runtime);
}

elstar_status number_new(elstar_runtime *runtime, elstar_number **number)
{
    TRY(OBJECT_CREATE(*number, number_clear));
    (*number)->runtime = object_retain(runtime);
    return ELSTAR_OK;
}

static elstar_status check_runtime(const struct submission *submission, const elstar_number *number)
{
    REQUIRE(number->runtime == submission->runtime,
            "number: it belongs to another runtime than what it is used with");
    return ELSTAR_OK;
}

elstar_status number_for_reading(struct submission *submission, const elstar_number *number)
{
    if (!number)
        return ELSTAR_OK;
    TRY(check_runtime(submission, number));
    return history_merge(&submission->history, &number->history);
}

static elstar_status number_written(const struct submission *submission, elstar_number *number)
{
    history_clear(&number->history);
    return history_merge(&number->history, &submission->history);
}

static struct commands begin(struct submission *submission, struct site site, const char *name)
{
    return commands_begin(submission, site, (struct label){FAMILY_VECTOR, name, 0, URGENCY_NORMAL});
}

/* A number takes its new devices last, so that a failure leaves it no copy that is not written. */
elstar_status numbers_take(const struct reduction *reduction, const elstar_layout *layout,
                           bool for_host, elstar_number *const *numbers)
{
    struct submission *submission = reduction->submission;
    const int count = reduction->terms.words;
    const struct placement placement = placement_of(layout, for_host);
    for (int i = 0; i < count; i++) {
        TRY(check_runtime(submission, numbers[i]));
        TRY(replicas_reserve(&numbers[i]->copies, placement.devices, sizeof(double)));
    }
    for (int i = 0; i < count; i++)
        TRY(number_written(submission, numbers[i]));
    FOR_EACH_DEVICE(d, placement.devices) {
        struct span results[PART_WORDS];
        for (int i = 0; i < count; i++)
            results[i] = whole(&numbers[i]->copies.buffers[d]);
        struct commands commands = begin(submission, placement.sites[d], "join");
        number_add_join(&commands, reduction->terms, results);
        TRY(commands_submit(&commands));
    }
    for (int i = 0; i < count; i++)
        numbers[i]->copies.placement = placement;
    return ELSTAR_OK;
}

/* On the devices of the operand that has more, so that the result is where they were needed. */
static elstar_status compute(enum number_operation operation, double value, const elstar_number *a,
                             const elstar_number *b, elstar_number *result)
{
    SUBMISSION(submission, result->runtime);
    TRY(number_for_reading(&submission, a));
    TRY(number_for_reading(&submission, b));
    struct placement placement = (a ? a : result)->copies.placement;
    if (b &&
        __builtin_popcount(b->copies.placement.devices) > __builtin_popcount(placement.devices))
        placement = b->copies.placement;
    TRY(replicas_reserve(&result->copies, placement.devices, sizeof(double)));
    TRY(number_written(&submission, result));
    /* Devices without a copy of an operand read the lead's. The result may be an operand, so the
     * lead's copy is written last. */
    const device_set lead = placement.devices & device_bit(result->copies.placement.lead);
    const device_set turns[] = {placement.devices & ~lead, lead};
    for (int turn = 0; turn < 2; turn++)
        FOR_EACH_DEVICE(d, turns[turn]) {
            const struct site site = placement.sites[d];
            struct commands commands = begin(&submission, site, "number");
            number_add_computation(
                &commands, operation, value, a ? replicas_for(&a->copies, site) : NULL,
                b ? replicas_for(&b->copies, site) : NULL, &result->copies.buffers[d]);
            TRY(commands_submit(&commands));
        }
    result->copies.placement = placement;
    return ELSTAR_OK;
}

elstar_status elstar_number_create(elstar_runtime *runtime, double value, elstar_number **number)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(number);
    SCOPED_OBJECT elstar_number *self = NULL;
    TRY(number_new(runtime, &self));
    TRY(replicas_create(&self->copies, placement_at(runtime_lead_site(runtime)), runtime, &value,
                        sizeof value));
    *number = TAKE(self);
    return ELSTAR_OK;
}

void elstar_number_destroy(elstar_number *number)
{
    object_release(number);
}

elstar_status elstar_number_write(elstar_number *number, double value)
{
    REQUIRE_GIVEN(number);
    return compute(NUMBER_SET, value, NULL, NULL, number);
}

elstar_status elstar_number_read(elstar_number *number, double *value)
{
    REQUIRE_GIVEN(number);
    REQUIRE_GIVEN(value);
    double found = 0;
    elstar_status status = replicas_read(&number->copies, number->runtime, &found);
    if (status == ELSTAR_OK)
        status = history_check(&number->history);
    TRY_TOGETHER(number->runtime->team, status);
    *value = found;
    return ELSTAR_OK;
}

elstar_status elstar_number_compute(elstar_arithmetic operation, elstar_number *a, elstar_number *b,
                                    elstar_number *result)
{
    REQUIRE_GIVEN(a);
    REQUIRE_GIVEN(result);
    REQUIRE((unsigned)operation <= ELSTAR_COPY, "number: there is no operation %d", (int)operation);
    REQUIRE(b || operation >= ELSTAR_ROOT, "number: b is NULL, but the operation takes two");
    REQUIRE(!b || operation < ELSTAR_ROOT, "number: the operation takes one, so b must be NULL");
    return compute((enum number_operation)operation, 0, a, b, result);
}
