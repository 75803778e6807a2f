/* The inside of a form: what the caller has stated. */
#ifndef ELSTAR_FORM_FORM_H
#define ELSTAR_FORM_FORM_H

#include "exec/runtime.h"
#include "form/symbols.h"
#include "space/region.h"
#include "symbolic/script.h"

enum { MOST_UNKNOWNS = 16, MOST_FORM_FIELDS = 64, MOST_SLOTS = 256 };

/* Kernels read copies of the unknowns. A Jacobian has its own, so that it stays at its state while
 * residuals are evaluated at others. */
enum state { STATE_OF_RESULTS, STATE_OF_JACOBIAN, STATE_COUNT };

struct form_field {
    char *name; /* NULL if there is none at this place */
    elstar_space *space;
    elstar_vector *known; /* NULL for an unknown */
    bool is_used;
    /* Of an unknown. */
    int first_slot;
    elstar_vector *copies[STATE_COUNT][2]; /* of its value and its rate, once a kernel needs them */
};

/* A parameter's values on one group, or with a NULL group its general ones. */
struct setting {
    char *group;
    bool of_sides;
    double *values;
    elstar_parameter_function function; /* in place of those, or NULL */
    void *data;
};

struct parameter {
    char *name;
    int count;
    bool is_used;
    bool is_sampled;        /* some setting has had a function, so it may vary in an element */
    struct setting general; /* its values are NULL if only groups have any */
    /* Later settings hold over earlier ones, so a group may have several. */
    int64_t setting_count, setting_capacity;
    int64_t distinct_count; /* when the superseded ones were last dropped */
    struct setting *settings;
};

void setting_clear(struct setting *self);
void parameter_clear(struct parameter *self);

/* A Dirichlet condition, as elstar_form_fix() got it. */
struct fix {
    int unknown, component;
    char *group, *expression;
};

struct elstar_form {
    object counted;
    domain *domain;
    elstar_form_options given; /* without its texts */
    script *script;
    double time;
    int64_t version; /* rises when a parameter gets other values */
    bool is_solving; /* any call on the form then comes from a callback */

    int unknown_count, slot_count;
    struct form_field fields[MOST_FORM_FIELDS]; /* the known ones follow MOST_UNKNOWNS */
    int64_t parameter_count, parameter_capacity;
    struct parameter *parameters;
    int64_t term_count, term_capacity;
    elstar_term **terms;
    int64_t fix_count, fix_capacity;
    struct fix *fixes;

    /* Once it is prepared. */
    elstar_layout *layout;
    object *product; /* with several unknowns */
    /* What is derived from the above, and dropped when that changes by more than numbers. */
    object *equations, *solvers;
    /* The caller's vectors, during a call; NULL stands for zeros. */
    elstar_vector *sources[STATE_COUNT][2];
    elstar_vector *stepped, *rate; /* at the end of the latest time step, or NULL */
    bool is_transient;             /* no steady solve has come after that step */
};

static inline const elstar_mesh *form_mesh(const elstar_form *form)
{
    return form->domain->mesh;
}

static inline elstar_team *form_team(const elstar_form *form)
{
    return form->domain->runtime->team;
}

static inline elstar_precision form_precision(const elstar_form *form)
{
    return form->fields[0].space->precision;
}

/* A slot is a value or a derivative of one component. Each unknown's follow those of the last. */
static inline int form_slot(const elstar_form *form, int unknown, int component, int derivative)
{
    return form->fields[unknown].first_slot + field_slot(component, derivative);
}

static inline struct symbol form_slot_symbol(const elstar_form *form, int slot, enum role role)
{
    int unknown = form->unknown_count - 1;
    while (form->fields[unknown].first_slot > slot)
        unknown--;
    return (struct symbol){SYMBOL_FIELD, slot - form->fields[unknown].first_slot, unknown, role};
}

/* How many values a Dirichlet condition's expression gives. */
static inline int fix_value_count(const elstar_form *form, const struct fix *fix)
{
    return fix->component < 0 ? form->fields[fix->unknown].space->components : 1;
}

static inline const char *term_name(const elstar_term *term)
{
    return term->function ? term->function : term->expression;
}

/* These give an index, or -1. */
int form_find_field(const elstar_form *form, const char *name);
int form_find_parameter(const elstar_form *form, const char *name);

/* Drops the equations and the solvers, which the next call makes anew. */
void form_forget_derived(elstar_form *form);

/* Fails in a solve's callback, where the call would undo what the solve is using. */
elstar_status form_check_idle(const elstar_form *form);

/* Fails unless a field or a parameter may get this name. */
elstar_status form_check_new_name(const elstar_form *form, const char *name);

/* A NULL name stands for the first unknown. */
elstar_status form_find_unknown(const elstar_form *form, const char *name, int *unknown);

/* Fails unless the space shares the unknowns' batches and precision. */
elstar_status form_check_space(const elstar_form *form, const elstar_space *space);

/* Fills `term` from the caller's, and checks it. */
elstar_status form_read_term(const elstar_term *given, const char *call, elstar_term *term);

#endif
