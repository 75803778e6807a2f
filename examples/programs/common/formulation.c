/* Makes a form from a program's physics and the user's expressions. */
#include "common/formulation.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A kernel evaluates all of a coefficient's laws at every point. So if more conditions than this
 * have formulas, the host evaluates what it can, and the rest share laws by passing their numbers
 * as data. */
enum { FEW_FORMULAS = 8 };

/* How one condition gives a coefficient. The parameter's values are a factor for each component;
 * then, if the conditions differ in their laws, the law's number or 0; and then its numbers. */
typedef struct binding {
    coefficient which;
    const condition *item;
    bool on_host, strict;
    int axes, length;
    double *values;
} binding;

static const expression *formula_of(const binding *own, int component)
{
    const int index = own->which.first + component;
    return own->item->values[index < own->item->count ? index : own->item->count - 1];
}

static bool is_allowed(range allowed, double value)
{
    return isfinite(value) && (allowed == POSITIVE ? value > 0 : !allowed || value >= 0);
}

static void evaluate_on_host(void *data, const double *x, double *values)
{
    static const char *const faults[] = {"NaN or infinite", "negative, NaN or infinite",
                                         "not positive, or NaN or infinite,"};
    const binding *own = data;
    double at[EXPRESSION_VARIABLES] = {0};
    memcpy(at, x, 3 * sizeof *x);
    memset(values, 0, (size_t)own->length * sizeof *values);
    for (int c = 0; c < own->which.count; c++) {
        const double value = expression_evaluate(formula_of(own, c), at);
        if (own->strict && !is_allowed(own->which.allowed, value))
            fail("%s is %s at %s", expression_label(formula_of(own, c)), faults[own->which.allowed],
                 format_point(own->axes, at));
        values[c] = own->which.factor * value;
    }
}

static unsigned variables_of(const binding *own)
{
    unsigned used = 0;
    for (int c = 0; c < own->which.count; c++)
        used |= expression_variables(formula_of(own, c));
    return used;
}

/* Returns its statements for free(). With `numbers`, they read the formulas' numbers as data. */
static char *write_law(binding *own, bool frozen, double *numbers)
{
    static const char *const requirements[][2] = {
        [NOT_NEGATIVE] = {">=", "negative"}, [POSITIVE] = {">", "not positive"}};
    const range allowed = own->which.allowed;
    char *law = NULL;
    size_t length = 0;
    FILE *stream = open_text(&law, &length);
    for (int c = 0; c < own->which.count; c++) {
        const unsigned used = expression_variables(formula_of(own, c));
        const bool changes = used & (USES_TIME | USES_SOLUTION);
        if (!used || (changes && frozen))
            continue;
        fprintf(stream, "    if (component == %d) {\n", c);
        expression_write_for_form(formula_of(own, c), stream, numbers, &own->length);
        if (changes && allowed)
            fprintf(stream, "    elstar_require(value %s 0, \"%s is %s\");\n",
                    requirements[allowed][0], own->item->flag, requirements[allowed][1]);
        fputs("    }\n", stream);
    }
    close_text(stream);
    return law;
}

/* Sets the values, and returns the law for free(), or NULL if it needs none. A constant that is not
 * allowed goes to the host, since it does no harm where it holds nowhere. */
static char *bind_condition(const formulation_options *options, bool many, binding *own)
{
    const coefficient *which = &own->which;
    const unsigned variables = variables_of(own);
    double numbers[MOST_AXES * (EXPRESSION_MAX_LENGTH + 2)];
    own->on_host = variables && (many || options->on_host);
    for (int c = 0; c < which->count; c++) {
        const expression *formula = formula_of(own, c);
        const double constant = expression_is_constant(formula) ? expression_constant(formula) : 1;
        own->on_host = own->on_host || !is_allowed(which->allowed, constant);
        numbers[c] = which->factor * constant;
    }
    own->on_host = own->on_host && !(variables & ~(unsigned)USES_PLACE);
    numbers[which->count] = 0;
    own->length = which->count + 1;
    char *law =
        variables && !own->on_host ? write_law(own, options->frozen, many ? numbers : NULL) : NULL;
    own->values = allocate(own->length, sizeof *own->values);
    memcpy(own->values, numbers, (size_t)own->length * sizeof *numbers);
    return law;
}

/* Writes the coefficient's function. It returns a binding for each condition, all of one length. */
static binding *write_coefficient(const formulation_options *options, const coefficient *which,
                                  FILE *source)
{
    const int count = which->given->count;
    binding *all = allocate(count + 1, sizeof *all);
    char **laws = allocate(count, sizeof *laws);
    int formulas = 0, law_count = 0, length = which->count;
    for (int i = 0; i < count; i++) {
        all[i] = (binding){.which = *which,
                           .item = &which->given->items[i],
                           .strict = options->strict,
                           .axes = options->axes};
        formulas += variables_of(&all[i]) != 0;
    }
    for (int i = 0; i < count; i++) {
        char *law = bind_condition(options, formulas > FEW_FORMULAS, &all[i]);
        if (!law)
            continue;
        int index = 0;
        while (index < law_count && strcmp(laws[index], law) != 0)
            index++;
        if (index == law_count)
            laws[law_count++] = law;
        else
            free(law);
        all[i].values[which->count] = index + 1;
        length = count > 1 && all[i].length > length ? all[i].length : length;
    }
    fputs("    double value = 1;\n", source);
    for (int index = 0; index < law_count; index++) {
        if (count > 1)
            fprintf(source, "    if (data[%d] == %d)\n", which->count, index + 1);
        fprintf(source, "    {\n%s    }\n", laws[index]);
        free(laws[index]);
    }
    fputs("    return data[component] * value;\n", source);
    for (binding *own = all; own < all + count; own++) {
        own->values = reallocate(own->values, length, sizeof *own->values);
        while (own->length < length)
            own->values[own->length++] = 0;
        own->length = length;
    }
    free((void *)laws);
    return all;
}

static void set_parameter(elstar_form *form, const coefficient *which, binding *all)
{
    const conditions *given = which->given;
    if (!all) {
        check(elstar_form_set(form, which->name, NULL, 1, &(double){0}));
        return;
    }
    for (binding *own = all; own->item; own++) {
        const char *group = own->item->group;
        conditions_check(
            given,
            own->on_host ? elstar_form_set_function(form, which->name, given->on_sides, group,
                                                    own->length, evaluate_on_host, own)
            : given->on_sides
                ? elstar_form_set_on_sides(form, which->name, group, own->length, own->values)
                : elstar_form_set(form, which->name, group, own->length, own->values));
    }
}

static void write_supports(const conditions *supports, FILE *source)
{
    for (int i = 0; i < supports->count; i++) {
        if (expression_is_zero(supports->items[i].values[0]))
            continue;
        fprintf(source,
                "static double support_%d(const double *x, double t)\n{\n"
                "    const double at[] = {x[0], x[1], x[2], t};\n    double value = 0;\n",
                i);
        expression_write_for_form(supports->items[i].values[0], source, NULL, NULL);
        fputs("    return value;\n}\n", source);
    }
}

static void fix_supports(elstar_form *form, const conditions *supports, bool grow)
{
    for (int i = 0; i < supports->count; i++) {
        const condition *item = &supports->items[i];
        char *call = format_text("%ssupport_%d(x, t)", grow ? "t * " : "", i);
        conditions_check(supports,
                         elstar_form_fix(form, "u", item->group, item->component,
                                         expression_is_zero(item->values[0]) ? NULL : call));
        free(call);
    }
}

formulation formulation_create(elstar_space *space, const formulation_options *options)
{
    formulation self = {.supports = options->supports,
                        .axes = options->axes,
                        .binding_count = options->coefficient_count,
                        .bindings = allocate(options->coefficient_count, sizeof(binding *))};
    char *text = NULL;
    size_t length = 0;
    FILE *source = open_text(&text, &length);
    fputs(options->definitions ? options->definitions : "", source);
    for (int i = 0; i < self.binding_count; i++) {
        const coefficient *which = &options->coefficients[i];
        fprintf(source,
                "static double %s_at(const double *data, const double *at, int component)\n{\n",
                which->name);
        if (which->factor == 0 || (which->allowed != POSITIVE &&
                                   conditions_are_zero(which->given, which->first, which->count)))
            fputs("    return 0;\n", source);
        else
            self.bindings[i] = write_coefficient(options, which, source);
        fputs("}\n", source);
    }
    if (self.supports)
        write_supports(self.supports, source);
    fprintf(source, "#line 1 \"%s\"\n%s", options->path, options->physics);
    close_text(source);

    elstar_form_options form = options->form;
    form.size = sizeof form;
    form.source = text;
    form.source_name = program_name;
    check(elstar_form_create(space, &form, &self.form));
    free(text);
    for (int i = 0; i < self.binding_count; i++)
        set_parameter(self.form, &options->coefficients[i], self.bindings[i]);
    if (self.supports)
        fix_supports(self.form, self.supports, options->supports_grow);
    return self;
}

void formulation_destroy(formulation *self)
{
    elstar_form_destroy(self->form);
    for (int i = 0; i < self->binding_count; i++) {
        for (binding *own = self->bindings[i]; own && own->item; own++)
            free(own->values);
        free(self->bindings[i]);
    }
    free((void *)self->bindings);
}

void formulation_add_term(const formulation *self, const char *function, const conditions *where)
{
    if (where->count == 0)
        return;
    const char **groups = conditions_groups(where);
    conditions_check(
        where,
        elstar_form_add(self->form,
                        ELSTAR_OPTIONS(elstar_term, .function = function,
                                       .boundary = where->on_sides, .groups = groups,
                                       .group_count = where->count, .repeated = where->add_up)));
    free((void *)groups);
}

static void inspect_node(void *data, const elstar_node_view *view)
{
    const formulation *self = data;
    const condition *item = &self->supports->items[self->supports->count - 1 - view->group];
    nodes_evaluate(item->values[0], self->axes, view->place);
}

void formulation_impose(const formulation *self, const elstar_space *space, elstar_vector *u)
{
    const conditions *supports = self->supports;
    double largest = 0;
    const elstar_status status = elstar_form_impose(self->form, u);
    if (status == ELSTAR_OK)
        check(elstar_vector_norm(u, ELSTAR_NORM_MAX, &largest));
    if (status == ELSTAR_OK && isfinite(largest))
        return;
    const char *cause = format_text("%s", status ? elstar_error_message() : "a value overflows");
    const char **latest_first = allocate(supports->count, sizeof *latest_first);
    for (int i = 0; i < supports->count; i++)
        latest_first[i] = supports->items[supports->count - 1 - i].group;
    conditions_check(supports, elstar_space_visit_nodes(space, true, supports->count, latest_first,
                                                        inspect_node, (void *)self));
    ranks_any(true); /* A rank that has found the formula speaks first. */
    fail("%s: %s", supports->flags, cause);
}
