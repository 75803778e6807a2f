/* The calls that state a form's fields, terms and conditions. They only record their arguments. */
#include "form/form.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "batch/layout.h"
#include "linalg/vector.h"

ELSTAR_EMBED(source_of_ready_made, "form/ready_made.h");

void form_forget_derived(elstar_form *form)
{
    object_release(TAKE(form->solvers));
    object_release(TAKE(form->equations));
}

void setting_clear(struct setting *self)
{
    free(self->group);
    free(self->values);
}

void parameter_clear(struct parameter *self)
{
    for (int64_t s = 0; s < self->setting_count; s++)
        setting_clear(&self->settings[s]);
    setting_clear(&self->general);
    free(self->settings);
    free(self->name);
}

static void form_clear(void *self)
{
    elstar_form *form = self;
    form_forget_derived(form);
    for (struct form_field *field = form->fields; field < form->fields + MOST_FORM_FIELDS;
         field++) {
        for (int state = 0; state < STATE_COUNT; state++) {
            object_release(field->copies[state][ROLE_VALUE]);
            object_release(field->copies[state][ROLE_RATE]);
        }
        object_release(field->known);
        object_release(field->space);
        free(field->name);
    }
    for (int64_t p = 0; p < form->parameter_count; p++)
        parameter_clear(&form->parameters[p]);
    for (int64_t t = 0; t < form->term_count; t++)
        free(form->terms[t]);
    for (int64_t f = 0; f < form->fix_count; f++) {
        free(form->fixes[f].group);
        free(form->fixes[f].expression);
    }
    free(form->parameters);
    free((void *)form->terms);
    free(form->fixes);
    object_release(form->stepped);
    object_release(form->rate);
    object_release(form->product);
    object_release(form->layout);
    object_release(form->script);
    object_release(form->domain);
}

static elstar_status copy_text(const char *text, char **copy)
{
    return text ? text_format(copy, "%s", text) : ELSTAR_OK;
}

elstar_status form_check_idle(const elstar_form *form)
{
    REQUIRE(!form->is_solving, "the form is in a solve, whose callbacks may read results, but can "
                               "neither change the form nor ask for a solve or a Jacobian");
    return ELSTAR_OK;
}

/* ---- Names ---- */

int form_find_field(const elstar_form *form, const char *name)
{
    for (int f = 0; f < MOST_FORM_FIELDS; f++)
        if (form->fields[f].name && strcmp(form->fields[f].name, name) == 0)
            return f;
    return -1;
}

int form_find_parameter(const elstar_form *form, const char *name)
{
    for (int p = 0; p < form->parameter_count; p++)
        if (strcmp(form->parameters[p].name, name) == 0)
            return p;
    return -1;
}

elstar_status form_find_unknown(const elstar_form *form, const char *name, int *unknown)
{
    *unknown = name ? form_find_field(form, name) : 0;
    REQUIRE(*unknown >= 0 && *unknown < MOST_UNKNOWNS,
            "the form has no unknown \"%s\"; its first is \"%s\"", name, form->fields[0].name);
    return ELSTAR_OK;
}

elstar_status form_check_new_name(const elstar_form *form, const char *name)
{
    static const char *const reserved[] = {"x", "t", "normal", "cell_size", "group", "result"};
    static const char *const prefixes[] = {"grad_", "dt_", "test_"};
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    REQUIRE(length > 0 && !name[length] && !isdigit((unsigned char)name[0]),
            "\"%s\" is no name that a C function could give an argument", name);
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        REQUIRE(strcmp(name, reserved[i]) != 0, "the name \"%s\" has its own meaning in a form",
                name);
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        REQUIRE(strncmp(name, prefixes[i], strlen(prefixes[i])) != 0,
                "\"%s\" cannot be a name, since %s has its own meaning in a form", name,
                prefixes[i]);
    REQUIRE(form_find_field(form, name) < 0, "the form has a field \"%s\" already", name);
    REQUIRE(form_find_parameter(form, name) < 0, "the form has a parameter \"%s\" already", name);
    return ELSTAR_OK;
}

/* ---- Fields ---- */

elstar_status form_check_space(const elstar_form *form, const elstar_space *space)
{
    REQUIRE(space->domain == form->domain,
            "the space does not share the form's batches; create it with `like` set to the space "
            "of the form's first unknown");
    REQUIRE(form->unknown_count == 0 || space->precision == form_precision(form),
            "the space has another precision than that of the form's first unknown");
    return ELSTAR_OK;
}

elstar_status elstar_form_add_unknown(elstar_form *form, const char *name, elstar_space *space)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(name);
    REQUIRE_GIVEN(space);
    REQUIRE(!form->layout, "the form is prepared already, so it can get no further unknown");
    REQUIRE(form->unknown_count < MOST_UNKNOWNS &&
                space->components <= (MOST_SLOTS - form->slot_count) / SLOTS_PER_COMPONENT,
            "a form has at most %d unknowns, with %d components in all", MOST_UNKNOWNS,
            MOST_SLOTS / SLOTS_PER_COMPONENT);
    TRY(form_check_new_name(form, name));
    TRY(form_check_space(form, space));
    struct form_field *field = &form->fields[form->unknown_count];
    TRY(copy_text(name, &field->name));
    field->space = object_retain(space);
    field->first_slot = form->slot_count;
    form->slot_count += space->components * SLOTS_PER_COMPONENT;
    form->unknown_count++;
    return ELSTAR_OK;
}

elstar_status elstar_form_set_field(elstar_form *form, const char *name, elstar_space *space,
                                    elstar_vector *vector)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(name);
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(vector);
    TRY(form_check_idle(form));
    TRY(form_check_space(form, space));
    REQUIRE(vector->layout->length == space->layout->length,
            "the field \"%s\" has a vector of length %lld, but its space needs %lld", name,
            (long long)vector->layout->length, (long long)space->layout->length);
    int f = form_find_field(form, name);
    if (f < MOST_UNKNOWNS) {
        TRY(form_check_new_name(form, name));
        for (f = MOST_UNKNOWNS; form->fields[f].name;)
            REQUIRE(++f < MOST_FORM_FIELDS, "a form has at most %d known fields",
                    MOST_FORM_FIELDS - MOST_UNKNOWNS);
        TRY(copy_text(name, &form->fields[f].name));
    }
    struct form_field *field = &form->fields[f];
    if (field->is_used && (field->space != space || field->known != vector))
        form_forget_derived(form);
    SCOPED_OBJECT elstar_space *old_space = field->space;
    SCOPED_OBJECT elstar_vector *old_vector = field->known;
    field->space = object_retain(space);
    field->known = object_retain(vector);
    return ELSTAR_OK;
}

elstar_status elstar_form_create(elstar_space *space, const elstar_form_options *options,
                                 elstar_form **form)
{
    REQUIRE_GIVEN(form);
    *form = NULL;
    REQUIRE_GIVEN(space);
    elstar_form_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(!given.source || !given.path, "a form has a source or a path, not both");
    REQUIRE((unsigned)given.storage <= ELSTAR_RECOMPUTED, "%d is no elstar_storage",
            (int)given.storage);
    REQUIRE(given.length_unit == 0 || (given.length_unit > 0 && isnormal(given.length_unit)),
            "a form's unit of length must be positive, not %g", given.length_unit);
    SCOPED_OBJECT elstar_form *self = NULL;
    TRY(OBJECT_CREATE(self, form_clear));
    self->domain = object_retain(space->domain);
    self->given = (elstar_form_options){.points = given.points,
                                        .exactness = given.exactness,
                                        .storage = given.storage,
                                        .length_unit = given.length_unit ? given.length_unit : 1};
    TRY(elstar_form_add_unknown(self, given.unknown ? given.unknown : "u", space));
    const struct script_request request = {source_of_ready_made, given.source, given.source_name,
                                           given.source_line, given.path};
    TRY_TOGETHER(form_team(self), script_create(&request, &self->script));
    *form = TAKE(self);
    return ELSTAR_OK;
}

void elstar_form_destroy(elstar_form *form)
{
    object_release(form);
}

elstar_status elstar_form_set_time(elstar_form *form, double time)
{
    REQUIRE_GIVEN(form);
    TRY(form_check_idle(form));
    REQUIRE(isfinite(time), "a form's time cannot be %g", time);
    form->time = time;
    return ELSTAR_OK;
}

/* ---- Terms and conditions ---- */

elstar_status form_read_term(const elstar_term *given, const char *call, elstar_term *term)
{
    REQUIRE(given, "%s: the term is NULL", call);
    TRY(sized_read(term, sizeof *term, given, call));
    REQUIRE(!term->function != !term->expression,
            "%s: a term has either a `function` or an `expression`", call);
    REQUIRE(term->group_count == 0 || (term->group_count > 0 && term->groups && !term->group),
            "a term whose `group_count` is %d needs so many `groups`, and no `group`",
            term->group_count);
    REQUIRE(term->excluded_count == 0 || (term->excluded_count > 0 && term->excluded),
            "a term whose `excluded_count` is %d needs so many names in `excluded`",
            term->excluded_count);
    return ELSTAR_OK;
}

/* The copy is one block: the term, its lists of names, and their texts. */
static elstar_status copy_term(const elstar_term *term, elstar_term **copy)
{
    const int64_t count = 2 + (int64_t)term->group_count + term->excluded_count;
    SCOPED const char **names = NULL;
    TRY(ALLOCATE(names, count));
    names[0] = term->function;
    names[1] = term->group;
    for (int g = 0; g < term->group_count; g++)
        names[2 + g] = term->groups[g];
    for (int g = 0; g < term->excluded_count; g++)
        names[2 + term->group_count + g] = term->excluded[g];
    size_t bytes = sizeof *term + (size_t)count * sizeof(char *);
    for (int64_t i = 0; i < count; i++)
        bytes += names[i] ? strlen(names[i]) + 1 : 0;
    *copy = memory_allocate(1, bytes);
    if (!*copy)
        return ELSTAR_ERROR_MEMORY;
    const char **kept = (const char **)(*copy + 1);
    char *text = (char *)(kept + count);
    for (int64_t i = 0; i < count; i++)
        if (names[i]) {
            kept[i] = text;
            text = stpcpy(text, names[i]) + 1;
        }
    **copy = *term;
    (*copy)->function = kept[0];
    (*copy)->group = kept[1];
    (*copy)->groups = kept + 2;
    (*copy)->excluded = kept + 2 + term->group_count;
    return ELSTAR_OK;
}

elstar_status elstar_form_add(elstar_form *form, const elstar_term *term)
{
    REQUIRE_GIVEN(form);
    TRY(form_check_idle(form));
    elstar_term given;
    TRY(form_read_term(term, __func__, &given));
    REQUIRE(given.function, "a term of the residual needs a `function`, which fills test_%s",
            form->fields[0].name);
    TRY(RESERVE(form->terms, form->term_capacity, form->term_count + 1));
    TRY(copy_term(&given, &form->terms[form->term_count]));
    form->term_count++;
    form_forget_derived(form);
    return ELSTAR_OK;
}

elstar_status elstar_form_fix(elstar_form *form, const char *unknown, const char *group,
                              int component, const char *expression)
{
    REQUIRE_GIVEN(form);
    REQUIRE(!form->layout, "the form is prepared already, so it can get no further Dirichlet "
                           "condition; to change a value, make it a parameter");
    int index = 0, codimension = OF_SIDES;
    TRY(form_find_unknown(form, unknown, &index));
    const struct form_field *field = &form->fields[index];
    REQUIRE(component >= ELSTAR_NORMAL_COMPONENT && component < field->space->components,
            "component %d cannot be fixed: \"%s\" has components 0 to %d", component, field->name,
            field->space->components - 1);
    REQUIRE(component != ELSTAR_NORMAL_COMPONENT || !expression,
            "the normal component can be fixed only at 0, for which the expression is NULL");
    SCOPED int64_t *members = NULL;
    int64_t count = 0;
    if (group)
        TRY(mesh_list_group(form_mesh(form), &codimension, group, &count, &members));
    SCOPED char *group_copy = NULL, *expression_copy = NULL;
    TRY(copy_text(group, &group_copy));
    TRY(copy_text(expression, &expression_copy));
    TRY(RESERVE(form->fixes, form->fix_capacity, form->fix_count + 1));
    form->fixes[form->fix_count++] =
        (struct fix){index, component, TAKE(group_copy), TAKE(expression_copy)};
    return ELSTAR_OK;
}
