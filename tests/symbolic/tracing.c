/* Runs sources for the tests. */
#include "symbolic/tracing.h"

#include <string.h>

static elstar_status bind(void *data, struct argument *argument)
{
    struct trace *self = data;
    const char *name = argument->name;
    if (strlen(name) == 1 && *name >= 'a' && *name <= 'c') {
        argument->values = &self->x[*name - 'a'];
        return ELSTAR_OK;
    }
    REQUIRE(strcmp(name, "x") == 0 || strcmp(name, "out") == 0, "nothing is called %s", name);
    argument->values = *name == 'x' ? self->x : self->out;
    argument->rank = MAX(1, argument->rank);
    if (argument->extents[0] == 0)
        argument->extents[0] = VARIABLES;
    REQUIRE(argument->rank == 1 && argument->extents[0] == VARIABLES, "%s has three items", name);
    return ELSTAR_OK;
}

static void clear_trace(void *data)
{
    struct trace *self = data;
    script_run_clear(&self->run);
    object_release(self->run.graph);
    object_release(self->script);
}

struct trace *trace_new(void)
{
    struct trace *self = NEW(struct trace, 1);
    test_defer(clear_trace, self);
    self->run = (struct script_run){.bind = bind, .data = self};
    assert_ok(graph_create(&self->run.graph));
    for (int i = 0; i < VARIABLES; i++)
        self->x[i] = expr_variable(self->run.graph, i);
    return self;
}

elstar_status trace_source(struct trace *self, const char *source)
{
    object_release(TAKE(self->script));
    TRY(script_create(&(struct script_request){.source = source, .source_name = "test.c"},
                      &self->script));
    return script_run_function(self->script, "f", &self->run);
}

expr trace_function(struct trace *self, const char *source)
{
    assert_ok(trace_source(self, source));
    assert_int_equal(self->run.value_count, 1);
    return self->run.values[0];
}

expr trace_formula(struct trace *self, const char *text)
{
    if (!self->script)
        assert_ok(script_create(&(struct script_request){0}, &self->script));
    assert_ok(script_run_expression(self->script, text, &self->run));
    assert_int_equal(self->run.value_count, 1);
    return self->run.values[0];
}

double trace_value(const struct trace *self, expr root, const double x[VARIABLES])
{
    SCOPED_OBJECT evaluator *host = NULL;
    SCOPED double *scratch = NULL;
    double value = 0;
    assert_ok(evaluator_create(self->run.graph, 1, &root, &host));
    assert_ok(ALLOCATE(scratch, evaluator_scratch_length(host)));
    evaluator_run(host, x, scratch, &value);
    return value;
}

expr trace_partial(const struct trace *self, expr root, int variable)
{
    expr directions[VARIABLES] = {EXPR_ZERO};
    directions[variable] = EXPR_ONE;
    assert_ok(graph_differentiate(self->run.graph, 1, &root, directions, &root));
    return root;
}

const char *trace_complaint(const struct trace *self, const double x[VARIABLES])
{
    for (int i = 0; i < self->run.requirement_count; i++)
        if (trace_value(self, self->run.requirements[i].broken, x) != 0)
            return self->run.requirements[i].message;
    return "";
}
