/* Reads a source, and runs its functions and expressions on the caller's arguments. */
#include <string.h>

#include "base/text.h"
#include "symbolic/preprocessor.h"
#include "symbolic/tracer.h"

struct script {
    object object;
    struct unit unit;
    const char *name;
};

/* What the standard headers would declare. The functions are in builtins.c. */
static const char standard[] =
    "typedef double elstar_scalar, double_t; typedef float float_t; typedef _Bool bool;\n"
    "typedef unsigned long size_t, uint64_t; typedef long ptrdiff_t, int64_t;\n"
    "typedef int int32_t; typedef short int16_t; typedef signed char int8_t;\n"
    "typedef unsigned uint32_t; typedef unsigned short uint16_t; typedef unsigned char uint8_t;\n"
    "#define true 1\n#define false 0\n#define NULL ((void *)0)\n"
    "#define __STDC__ 1\n#define __STDC_VERSION__ 201112L\n"
    "#define __attribute__(...)\n#define _Pragma(text)\n#define static_assert _Static_assert\n"
    "#define assert(condition) elstar_require(condition, \"the assertion \" #condition \" "
    "fails\")\n"
    "#define NAN (0.0 / 0.0)\n#define INFINITY (1.0 / 0.0)\n#define HUGE_VAL INFINITY\n"
    "#define M_E 2.7182818284590452354\n#define M_LOG2E 1.4426950408889634074\n"
    "#define M_LOG10E 0.43429448190325182765\n#define M_LN2 0.69314718055994530942\n"
    "#define M_LN10 2.30258509299404568402\n#define M_PI 3.14159265358979323846\n"
    "#define M_PI_2 1.57079632679489661923\n#define M_PI_4 0.78539816339744830962\n"
    "#define M_1_PI 0.31830988618379067154\n#define M_2_PI 0.63661977236758134308\n"
    "#define M_2_SQRTPI 1.12837916709551257390\n#define M_SQRT2 1.41421356237309504880\n"
    "#define M_SQRT1_2 0.70710678118654752440\n"
    "#define DBL_EPSILON 0x1p-52\n#define DBL_MIN 0x1p-1022\n"
    "#define DBL_MAX 0x1.fffffffffffffp1023\n#define FLT_EPSILON 0x1p-23f\n"
    "#define FLT_MIN 0x1p-126f\n#define FLT_MAX 0x1.fffffep127f\n"
    "#define INT_MAX 0x7fffffff\n#define INT_MIN (-INT_MAX - 1)\n"
    "#define INT32_MAX INT_MAX\n#define INT32_MIN INT_MIN\n";

static void clear_script(void *data)
{
    words_clear(&((script *)data)->unit.words);
}

static elstar_status read_source(script *self, const char *text, struct site start, bool is_prelude)
{
    SCOPED_LEXEMES struct lexemes tokens = {0};
    TRY(preprocess_text(&self->unit.words, text, start, TEXT_SOURCE, &tokens));
    return parse_source(&self->unit, tokens.items, is_prelude);
}

static elstar_status read_request(script *self, const struct script_request *request)
{
    const char *name = request->path          ? request->path
                       : request->source_name ? request->source_name
                                              : "source";
    struct word *kept = NULL;
    TRY(words_find(&self->unit.words, name, strlen(name), &kept));
    self->name = kept->text;
    TRY(read_source(self, standard, (struct site){"<standard>", 1}, true));
    if (request->prelude)
        TRY(read_source(self, request->prelude, (struct site){"<elstar>", 1}, true));
    if (!request->source && !request->path)
        return ELSTAR_OK;
    const int line = request->path ? 1 : MAX(1, request->source_line);
    return read_source(self, request->source, (struct site){self->name, line}, false);
}

elstar_status script_create(const struct script_request *request, script **self)
{
    SCOPED_OBJECT script *made = NULL;
    REQUIRE(!request->source || !request->path, "give a source or a path, not both");
    REQUIRE(request->source_line >= 0 && request->source_line <= INT32_MAX / 2, "source_line is %d",
            request->source_line);
    TRY(OBJECT_CREATE(made, clear_script));
    const locale_t previous = locale_enter_c();
    const elstar_status status = read_request(made, request);
    locale_leave(previous);
    TRY(status);
    *self = TAKE(made);
    return ELSTAR_OK;
}

bool script_has_argument(const script *self, const char *name)
{
    const struct word *word = words_look_up(&self->unit.words, name, strlen(name));
    return word && word->is_argument;
}

void script_run_clear(struct script_run *run)
{
    free(TAKE(run->values));
    free(TAKE(run->requirements));
    run->value_count = run->requirement_count = 0;
}

static void tracer_clear(struct tracer *self)
{
    words_clear(&self->arena);
    table_clear(&self->derived_types);
    table_clear(&self->required);
    free(self->types);
    free(self->cells);
    free(self->pool);
    free(self->choices);
    free(self->journal.items);
    free(self->globals);
}

/* An argument's numbers, in the cells of a run. */
struct binding {
    struct argument argument;
    struct value place;
};

static elstar_status ask_caller(struct tracer *self, struct argument *argument)
{
    const struct symbol *function = self->frame->function;
    const elstar_status status = self->run->bind(self->run->data, argument);
    if (status != ELSTAR_OK && function)
        error_set_at(self->site, "in %s: %s", function->word->text, elstar_error_message());
    else if (status != ELSTAR_OK)
        error_set_at(self->site, "%s", elstar_error_message());
    return status;
}

static elstar_status bind_numbers(struct tracer *self, enum kind kind, struct binding *binding)
{
    struct argument *argument = &binding->argument;
    const struct type *type = &self->basic[kind];
    SCOPED struct state *states = NULL;
    TRY(ask_caller(self, argument));
    for (int i = argument->rank - 1; i >= 0; i--)
        TRY(type_array(self, type, MAX(1, argument->extents[i]), &type));
    TRY(ALLOCATE(states, type->cells));
    for (int i = 0; i < type->cells; i++) {
        struct value value = number_value(self, KIND_DOUBLE, argument->values[i]);
        TRY(number_convert(self, kind, &value));
        TRY(value_states(self, value, &states[i]));
    }
    return place_create(self, type, argument->name, argument->writable ? WRITABLE : CONSTANT,
                        states, &binding->place);
}

/* Sets the rank and the extents, and gives the type of the numbers. */
static elstar_status describe_parameter(struct tracer *self, const struct spec *spec,
                                        const struct type **type, struct argument *argument)
{
    struct value written = {0};
    if ((*type)->kind == KIND_POINTER) {
        TRY(type_resolve(self, spec, &written));
        argument->writable = !(*type)->to_const;
        argument->extents[argument->rank++] = written.type->count;
        for (*type = (*type)->item; (*type)->kind == KIND_ARRAY && argument->rank < MOST_RANK;
             *type = (*type)->item)
            argument->extents[argument->rank++] = (*type)->count;
    }
    DEMAND(kind_is_number((*type)->kind),
           "the argument %s of %s must be a number, or an array of numbers with at most %d indices",
           argument->name, self->frame->function->word->text, MOST_RANK);
    return ELSTAR_OK;
}

static elstar_status bind_parameter(struct tracer *self, const struct symbol *symbol,
                                    struct binding *binding)
{
    struct value *slot = slot_of(self, symbol), declared = {0};
    DEMAND(symbol->word, "each argument of %s needs a name", self->frame->function->word->text);
    binding->argument = (struct argument){.name = symbol->word->text, .declared = true};
    TRY(type_of_parameter(self, symbol->spec, &declared));
    const struct type *numbers = declared.type;
    TRY(describe_parameter(self, symbol->spec, &numbers, &binding->argument));
    TRY(bind_numbers(self, numbers->kind, binding));
    struct value value = binding->place;
    if (declared.type->kind == KIND_POINTER)
        value = (struct value){.type = declared.type, .target = value.target};
    TRY(value_load(self, &value));
    TRY(place_create(self, declared.type, symbol->word->text, WRITABLE, NULL, slot));
    TRY(value_store(self, *slot, &value));
    slot->is_const = declared.is_const;
    return ELSTAR_OK;
}

/* Reads all the numbers of a place, as real ones. */
static elstar_status read_numbers(struct tracer *self, struct value place, expr *numbers)
{
    SCOPED struct state *states = NULL;
    TRY(ALLOCATE(states, place.type->cells));
    TRY(value_states(self, place, states));
    for (int i = 0; i < place.type->cells; i++) {
        const char *name = place.is_place ? self->cells[self->choices[0].address].name : "this";
        DEMAND(kind_is_number(states[i].kind), "%s must be a number or an array of numbers", name);
        DEMAND(states[i].unset != EXPR_ONE, "%s is not set", name);
        TRY(tracer_check(self, states[i].unset, "%s is not set", name));
        struct value number = number_value(self, states[i].kind, states[i].content);
        TRY(number_convert(self, KIND_DOUBLE, &number));
        numbers[i] = number.number;
    }
    return ELSTAR_OK;
}

static elstar_status add_result(struct tracer *self, struct value value, int64_t *capacity)
{
    struct script_run *run = self->run;
    DEMAND(value.type->cells > 0, "this has no value");
    TRY(RESERVE(run->values, *capacity, run->value_count + value.type->cells));
    TRY(read_numbers(self, value, run->values + run->value_count));
    run->value_count += value.type->cells;
    return ELSTAR_OK;
}

static elstar_status run_function(struct tracer *self, const struct symbol *function)
{
    struct frame *frame = self->frame;
    SCOPED struct binding *bindings = NULL;
    int64_t count = 0, capacity = 0;
    TRY(ALLOCATE(bindings, function->slot_count));
    frame->function = function;
    for (const struct syntax *node = function->spec->detail; node; node = node->next) {
        self->site = node->site;
        TRY(bind_parameter(self, node->symbol, &bindings[count++]));
    }
    self->site = function->body->site;
    TRY(frame_create_result(self, frame));
    TRY(trace_body(self));
    for (int64_t i = 0; i < count; i++)
        if (bindings[i].argument.writable)
            TRY(read_numbers(self, bindings[i].place, bindings[i].argument.values));
    return frame->result.is_place ? add_result(self, frame->result, &capacity) : ELSTAR_OK;
}

static elstar_status run_formulas(struct tracer *self, const struct symbol *formulas)
{
    int64_t capacity = 0;
    for (const struct syntax *node = formulas->spec->detail; node; node = node->next) {
        struct binding binding = {.argument = {.name = node->symbol->word->text}};
        self->site = node->site;
        TRY(bind_numbers(self, KIND_DOUBLE, &binding));
        *slot_of(self, node->symbol) = binding.place;
    }
    for (const struct syntax *node = formulas->body; node; node = node->next) {
        struct value value = {0};
        self->site = node->site;
        TRY(trace_expression(self, node, &value));
        TRY(add_result(self, value, &capacity));
    }
    return ELSTAR_OK;
}

static elstar_status run_tracer(struct tracer *self, const struct symbol *function)
{
    int32_t null = 0;
    types_start(self);
    TRY(ALLOCATE(self->globals, self->unit->global_count));
    TRY(target_keep(self, NULL_TARGET, &null));
    for (const struct syntax *node = self->unit->globals; node; node = node->next)
        TRY(trace_statement(self, node));
    return function->word ? run_function(self, function) : run_formulas(self, function);
}

static elstar_status start_run(script *self, const struct symbol *function, struct script_run *run)
{
    SCOPED struct value *slots = NULL;
    TRY(ALLOCATE(slots, function->slot_count));
    struct frame frame = {.slots = slots};
    struct join outermost = {.reach = EXPR_ONE};
    struct tracer tracer = {.graph = run->graph,
                            .unit = &self->unit,
                            .run = run,
                            .site = {self->name, 1},
                            .frame = &frame,
                            .join = &outermost,
                            .evaluate = trace_loaded,
                            .call = trace_call};
    elstar_status status = run_tracer(&tracer, function);
    /* A graph that has failed gives zeros, which may have led to any other error. */
    if (run->graph->status != ELSTAR_OK && !tracer.blames_loop)
        status = graph_status(run->graph);
    tracer_clear(&tracer);
    if (status != ELSTAR_OK)
        script_run_clear(run);
    return status;
}

elstar_status script_run_function(script *self, const char *name, struct script_run *run)
{
    const struct word *word = words_look_up(&self->unit.words, name, strlen(name));
    const struct symbol *function = word ? word->symbol : NULL;
    script_run_clear(run);
    if (!function || function->role != SYMBOL_FUNCTION || !function->is_defined)
        return FAIL(ELSTAR_ERROR_COMPILE, "%s defines no function %s", self->name, name);
    return start_run(self, function, run);
}

elstar_status script_run_expression(script *self, const char *text, struct script_run *run)
{
    SCOPED_LEXEMES struct lexemes tokens = {0};
    SCOPED char *label = NULL;
    struct symbol *formulas = NULL;
    struct word *kept = NULL;
    script_run_clear(run);
    TRY(text_format(&label, "\"%.60s%s\"", text, strnlen(text, 61) > 60 ? "..." : ""));
    TRY(words_find(&self->unit.words, label, strlen(label), &kept));
    const locale_t previous = locale_enter_c();
    elstar_status status = preprocess_text(&self->unit.words, text, (struct site){kept->text, 1},
                                           TEXT_EXPRESSION, &tokens);
    if (status == ELSTAR_OK)
        status = parse_formulas(&self->unit, tokens.items, &formulas);
    locale_leave(previous);
    TRY(status);
    return start_run(self, formulas, run);
}
