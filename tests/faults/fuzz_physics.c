/* Any text is refused with a place, or its function f gives expressions that every pass takes. */
#include <string.h>

#include "faults/fuzz.h"
#include "jit/lexer.h"
#include "symbolic/script.h"

const char *const fuzz_inputs[] = {"tests/faults/inputs/physics/*", NULL};

enum { VARIABLES = 64 };

struct arguments {
    graph *graph;
    int used;
    expr values[VARIABLES];
};

static elstar_status bind(void *data, struct argument *argument)
{
    struct arguments *self = data;
    int64_t count = 1;
    for (int i = 0; i < argument->rank; i++)
        count *= argument->extents[i] = argument->extents[i] ? argument->extents[i] : 3;
    if (count > VARIABLES - self->used)
        return FAIL(ELSTAR_ERROR_COMPILE, "there are too many numbers");
    argument->values = self->values + self->used;
    self->used += (int)count;
    return ELSTAR_OK;
}

static void check_refusal(elstar_status status)
{
    const char *message = elstar_error_message();
    INSIST(status == ELSTAR_ERROR_COMPILE);
    INSIST(strchr(message, ':') || strstr(message, "defines no function") ||
           strstr(message, "operations") || strlen(message) == MESSAGE_BYTES - 1);
}

static void use(graph *g, expr root, const expr *variables)
{
    SCOPED_OBJECT evaluator *host = NULL;
    SCOPED double *scratch = NULL;
    double x[VARIABLES] = {0.5, -2, 0, 3}, value = 0;
    uint64_t print = 0;
    expr change = EXPR_ZERO;
    if (graph_status(g) != ELSTAR_OK)
        return;
    INSIST(graph_fingerprint(g, 1, &root, &print) == ELSTAR_OK);
    INSIST(evaluator_create(g, 1, &root, &host) == ELSTAR_OK);
    INSIST(ALLOCATE(scratch, evaluator_scratch_length(host)) == ELSTAR_OK);
    evaluator_run(host, x, scratch, &value);
    const elstar_status status = graph_differentiate(g, 1, &root, variables, &change);
    INSIST(status == ELSTAR_OK || status == ELSTAR_ERROR_COMPILE);
}

static elstar_status run_source(const char *source)
{
    SCOPED_OBJECT script *parsed = NULL;
    SCOPED_OBJECT graph *g = NULL;
    expr variables[VARIABLES];
    TRY(script_create(&(struct script_request){.source = source}, &parsed));
    TRY(graph_create(&g));
    struct arguments arguments = {.graph = g};
    for (int i = 0; i < VARIABLES; i++)
        arguments.values[i] = variables[i] = expr_variable(g, i);
    struct script_run run = {.graph = g, .bind = bind, .data = &arguments};
    TRY(script_run_function(parsed, "f", &run));
    expr all = run.value_count > 0 ? run.values[0] : EXPR_ZERO;
    for (int i = 0; i < arguments.used; i++)
        all = expr_add(g, all, arguments.values[i]);
    for (int i = 0; i < run.requirement_count; i++)
        all = expr_add(g, all, run.requirements[i].broken);
    use(g, all, variables);
    script_run_clear(&run);
    return ELSTAR_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    SCOPED char *text = strndup((const char *)data, bytes);
    SCOPED char *plain = text ? lexer_plain_text(text) : NULL;
    INSIST(plain);
    /* An input must not open the machine's files. */
    const elstar_status status = strstr(plain, "include") ? ELSTAR_OK : run_source(text);
    if (status != ELSTAR_OK)
        check_refusal(status);
    return 0;
}
