/* A quantity at the points of a probe, from the fields there. */
#include "form/host.h"
#include "form/parameters.h"
#include "form/rates.h"
#include "form/unknowns.h"
#include "linalg/vector.h"
#include "space/probe.h"

struct sampler {
    elstar_form *form;
    elstar_probe *probe;
    const elstar_term *term;
    struct host_function function;
    int64_t count;
    int *groups;    /* [point], among the term's */
    double *inputs; /* [input][point] */
};

static void sampler_clear(struct sampler *self)
{
    host_function_clear(&self->function);
    free(self->groups);
    free(self->inputs);
}

static const double *place_of(const struct sampler *self, int64_t point)
{
    return &probe_points(self->probe)[point * probe_axes(self->probe)];
}

static elstar_status refuse_point(const struct sampler *self, int64_t point, const char *problem,
                                  const char *name)
{
    char text[PLACE_BYTES];
    text_of_place(probe_axes(self->probe), place_of(self, point), PLACE_DIGITS, text);
    return FAIL(ELSTAR_ERROR_ARGUMENT, "the point %s is in a cell %s %s", text, problem, name);
}

static elstar_status find_groups(struct sampler *self)
{
    const elstar_term *term = self->term;
    SCOPED int *excluded = NULL;
    TRY(ALLOCATE(self->groups, self->count));
    TRY(ALLOCATE(excluded, self->count));
    TRY(probe_groups(self->probe, MAX(term->group_count, 1),
                     term->group_count > 0 ? term->groups : &term->group, self->groups));
    TRY(probe_groups(self->probe, term->excluded_count, term->excluded, excluded));
    for (int64_t point = 0; point < self->count; point++)
        if (self->groups[point] < 0 || excluded[point] >= 0)
            return refuse_point(self, point, "outside the groups of", term_name(term));
    return ELSTAR_OK;
}

/* These fill `count` inputs of one owner. */

static elstar_status sample_field(struct sampler *self, int count,
                                  const struct listed_symbol *inputs, double *samples)
{
    elstar_form *form = self->form;
    const struct symbol first = inputs->symbol;
    elstar_space *space = form->fields[first.owner].space;
    const int components = space->components, axes = probe_axes(self->probe);
    elstar_vector *vector = NULL;
    SCOPED double *values = NULL, *gradients = NULL;
    TRY(ALLOCATE(values, self->count * components));
    TRY(ALLOCATE(gradients, self->count * components * axes));
    TRY(unknowns_copy(form, STATE_OF_RESULTS, first.owner, first.role, &vector));
    TRY(elstar_probe_read(self->probe, space, vector, values, gradients));
    for (int i = 0; i < count; i++) {
        const int slot = inputs[i].symbol.index, axis = slot_derivative(slot);
        for (int64_t point = 0; point < self->count; point++) {
            const int64_t at = point * components + slot_component(slot);
            samples[i * self->count + point] =
                axis == NO_DERIVATIVE ? values[at]
                                      : gradients[at * axes + axis] * form->given.length_unit;
        }
    }
    return ELSTAR_OK;
}

static elstar_status sample_parameter(struct sampler *self, int count,
                                      const struct listed_symbol *inputs, double *samples)
{
    const struct parameter *parameter = &self->form->parameters[inputs->symbol.owner];
    SCOPED const char **groups = NULL;
    SCOPED const struct setting **settings = NULL;
    SCOPED double *room = NULL;
    SCOPED int *holders = NULL;
    TRY(ALLOCATE(groups, parameter->setting_count));
    TRY(ALLOCATE(settings, parameter->setting_count));
    TRY(ALLOCATE(room, parameter->count));
    TRY(ALLOCATE(holders, self->count));
    int group_count = 0;
    for (int64_t s = 0; s < parameter->setting_count; s++)
        if (!parameter->settings[s].of_sides) {
            groups[group_count] = parameter->settings[s].group;
            settings[group_count++] = &parameter->settings[s];
        }
    TRY(probe_groups(self->probe, group_count, groups, holders));
    for (int64_t point = 0; point < self->count; point++) {
        const struct setting *setting =
            holders[point] < 0 ? parameter_general(parameter) : settings[holders[point]];
        if (!setting)
            return refuse_point(self, point, "that has no value of", parameter->name);
        double place[3];
        for (int a = 0; a < 3; a++)
            place[a] = a < probe_axes(self->probe) ? place_of(self, point)[a]
                                                   : form_mesh(self->form)->place[a];
        const double *own = setting_at(setting, place, room);
        for (int i = 0; i < count; i++)
            samples[i * self->count + point] = own[inputs[i].symbol.index];
    }
    return ELSTAR_OK;
}

static elstar_status sample(struct sampler *self, int count, const struct listed_symbol *inputs,
                            double *samples)
{
    const enum symbol_kind kind = inputs->symbol.kind;
    if (kind == SYMBOL_FIELD || kind == SYMBOL_PARAMETER || kind == SYMBOL_SAMPLE)
        return (kind == SYMBOL_FIELD ? sample_field : sample_parameter)(self, count, inputs,
                                                                        samples);
    if (kind == SYMBOL_SIZE)
        TRY(probe_cell_sizes(self->probe, samples));
    for (int64_t point = 0; point < self->count; point++)
        samples[point] = kind == SYMBOL_GROUP ? self->groups[point]
                                              : samples[point] / self->form->given.length_unit;
    return ELSTAR_OK;
}

static elstar_status sample_all(struct sampler *self)
{
    const struct symbol_list *inputs = &self->function.inputs;
    TRY(ALLOCATE(self->inputs, inputs->count * self->count));
    for (int first = 0, end = 0; first < inputs->count; first = end) {
        while (end < inputs->count &&
               symbols_share_source(inputs->items[first].symbol, inputs->items[end].symbol))
            end++;
        TRY(sample(self, end - first, &inputs->items[first], &self->inputs[first * self->count]));
    }
    return ELSTAR_OK;
}

elstar_status elstar_form_probe(elstar_form *form, const elstar_term *quantity, elstar_vector *u,
                                elstar_probe *probe, int count, double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(probe);
    REQUIRE(values || probe_count(probe) == 0, "%s: values is NULL", __func__);
    REQUIRE(probe_mesh(probe) == form_mesh(form), "the probe is on another mesh than the form");
    elstar_term term;
    TRY(form_read_term(quantity, __func__, &term));
    REQUIRE(!term.boundary, "a probe's points are in cells, so its quantity cannot be on sides");
    __attribute__((cleanup(sampler_clear))) struct sampler self = {
        .form = form, .probe = probe, .term = &term, .count = probe_count(probe)};
    struct host_function *function = &self.function;
    TRY(elstar_form_prepare(form));
    TRY(host_function_create(form, &term, count, false, function));
    TRY(rates_set_state(form, &function->inputs, u));
    TRY(find_groups(&self));
    TRY(sample_all(&self));
    for (int64_t point = 0; point < self.count; point++) {
        host_function_place(function, form, place_of(&self, point));
        for (int i = 0; i < function->inputs.count; i++) {
            const struct listed_symbol input = function->inputs.items[i];
            if (input.symbol.kind >= SYMBOL_PARAMETER && input.symbol.kind != SYMBOL_POSITION)
                function->variables[input.variable] = self.inputs[i * self.count + point];
        }
        TRY(host_function_run(function, probe_axes(probe), place_of(&self, point)));
        for (int i = 0; i < count; i++)
            values[point * count + i] = function->results[i];
    }
    return ELSTAR_OK;
}
