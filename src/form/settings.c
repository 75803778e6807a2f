/* The calls that give a form's parameters their values. */
#include <string.h>

#include "base/text.h"
#include "form/form.h"

static elstar_status check_group(const elstar_form *form, bool of_sides, const char *group)
{
    SCOPED int64_t *members = NULL;
    int64_t count = 0;
    return mesh_select(form_mesh(form),
                       &(elstar_region_options){.boundary = of_sides, .group = group}, &count,
                       &members);
}

static bool is_superseded(const struct parameter *self, const table *by_name, int64_t s)
{
    const struct setting *own = &self->settings[s];
    for (const table_entry *entry = table_find(by_name, table_key_of_text(own->group));
         entry && entry->value > s; entry = table_next(by_name, entry))
        if (self->settings[entry->value].of_sides == own->of_sides &&
            strcmp(self->settings[entry->value].group, own->group) == 0)
            return true;
    return false;
}

static elstar_status drop_superseded(struct parameter *self)
{
    SCOPED_TABLE table by_name = {0};
    for (int64_t s = 0; s < self->setting_count; s++)
        TRY(table_add(&by_name, table_key_of_text(self->settings[s].group), s));
    int64_t kept = 0;
    for (int64_t s = 0; s < self->setting_count; s++)
        if (is_superseded(self, &by_name, s))
            setting_clear(&self->settings[s]);
        else
            self->settings[kept++] = self->settings[s];
    self->setting_count = self->distinct_count = kept;
    return ELSTAR_OK;
}

/* The list is thinned only when it has doubled, so that a call takes constant time on average. */
static elstar_status add_setting(struct parameter *self, struct setting *added)
{
    if (self->setting_count > 2 * self->distinct_count)
        TRY(drop_superseded(self));
    TRY(RESERVE(self->settings, self->setting_capacity, self->setting_count + 1));
    self->settings[self->setting_count++] = *added;
    *added = (struct setting){0};
    return ELSTAR_OK;
}

/* `rule` says whether the setting is on sides, and has its function if `values` is NULL. */
static elstar_status set_parameter(elstar_form *form, const char *name, struct setting rule,
                                   const char *group, int count, const double *values)
{
    enum { MOST_VALUES = 1 << 16 };
    TRY(form_check_idle(form));
    REQUIRE(count > 0 && count <= MOST_VALUES, "the parameter \"%s\" needs 1 to %d values, not %d",
            name, MOST_VALUES, count);
    for (int i = 0; values && i < count; i++)
        REQUIRE(!isnan(values[i]), "value %d of the parameter \"%s\" is NaN", i, name);
    if (group)
        TRY(check_group(form, rule.of_sides, group));
    __attribute__((cleanup(setting_clear))) struct setting setting = rule;
    __attribute__((cleanup(parameter_clear))) struct parameter added = {.count = count};
    if (group)
        TRY(text_format(&setting.group, "%s", group));
    TRY(ALLOCATE(setting.values, count));
    if (values)
        memcpy(setting.values, values, (size_t)count * sizeof *values);
    const int known = form_find_parameter(form, name);
    if (known < 0) {
        TRY(form_check_new_name(form, name));
        TRY(RESERVE(form->parameters, form->parameter_capacity, form->parameter_count + 1));
        TRY(text_format(&added.name, "%s", name));
    }
    struct parameter *self = known < 0 ? &added : &form->parameters[known];
    REQUIRE(count == self->count, "the parameter \"%s\" has %d values, so it cannot get %d", name,
            self->count, count);
    if (group) {
        TRY(add_setting(self, &setting));
    } else {
        free(self->general.values);
        self->general = setting;
        setting = (struct setting){0};
    }
    self->is_sampled = self->is_sampled || rule.function;
    /* Operators hold copies of the values that vary by group. */
    if ((self->setting_count > 0 || self->is_sampled) && self->is_used)
        form_forget_derived(form);
    if (known < 0) {
        form->parameters[form->parameter_count++] = added;
        added = (struct parameter){0};
    }
    form->version++;
    return ELSTAR_OK;
}

elstar_status elstar_form_set(elstar_form *form, const char *name, const char *group, int count,
                              const double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(name);
    REQUIRE_GIVEN(values);
    return set_parameter(form, name, (struct setting){0}, group, count, values);
}

elstar_status elstar_form_set_on_sides(elstar_form *form, const char *name, const char *group,
                                       int count, const double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(name);
    REQUIRE_GIVEN(group);
    REQUIRE_GIVEN(values);
    return set_parameter(form, name, (struct setting){.of_sides = true}, group, count, values);
}

elstar_status elstar_form_set_function(elstar_form *form, const char *name, bool on_sides,
                                       const char *group, int count,
                                       elstar_parameter_function function, void *data)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(name);
    REQUIRE_GIVEN(function);
    REQUIRE(group || !on_sides, "%s: values on sides need a group", __func__);
    return set_parameter(form, name,
                         (struct setting){.of_sides = on_sides, .function = function, .data = data},
                         group, count, NULL);
}
