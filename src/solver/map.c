/* Linear maps, and the simplest kinds: an operator, a diagonal, a scaled map, a sum and the
 * caller's function. */
#include "solver/map.h"

#include <inttypes.h>

static void map_clear(void *self)
{
    elstar_map *map = self;
    object_release(map->source);
    object_release(map->layout);
}

elstar_status map_create(const struct map_kind *kind, elstar_layout *layout, void *source,
                         const char *name, elstar_map **map)
{
    TRY(OBJECT_CREATE(*map, map_clear));
    (*map)->kind = kind;
    (*map)->layout = object_retain(layout);
    (*map)->source = object_retain(source);
    snprintf((*map)->name, sizeof(*map)->name, "%s", name);
    return ELSTAR_OK;
}

void elstar_map_destroy(elstar_map *map)
{
    object_release(map);
}

elstar_status elstar_map_layout(const elstar_map *map, elstar_layout **layout)
{
    REQUIRE_GIVEN(map);
    REQUIRE_GIVEN(layout);
    *layout = map->layout;
    return ELSTAR_OK;
}

static elstar_status check_fit(const elstar_map *map, const elstar_layout *layout, const char *what)
{
    REQUIRE(layout->runtime == map->layout->runtime, "%s: %s belongs to another runtime", map->name,
            what);
    REQUIRE(layout->length == map->layout->length,
            "%s: the length of %s is %" PRId64 ", but a length of %" PRId64 " is needed", map->name,
            what, layout->length, map->layout->length);
    return ELSTAR_OK;
}

elstar_status elstar_map_apply(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    REQUIRE_GIVEN(map);
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    REQUIRE(x != y, "%s: the same vector is both read and written; apply it to a copy", map->name);
    TRY(check_fit(map, x->layout, "x"));
    TRY(check_fit(map, y->layout, "y"));
    return map->kind->apply(map, x, y);
}

elstar_status elstar_map_diagonal(elstar_map *map, elstar_vector *diagonal)
{
    REQUIRE_GIVEN(map);
    REQUIRE_GIVEN(diagonal);
    REQUIRE(map->kind->diagonal, "%s: its diagonal is needed, but not known", map->name);
    TRY(check_fit(map, diagonal->layout, "the diagonal"));
    return map->kind->diagonal(map, diagonal);
}

elstar_status map_inverse_diagonal(elstar_map *map, elstar_vector **inverse)
{
    TRY(elstar_vector_create(map->layout, inverse));
    TRY(elstar_map_diagonal(map, *inverse));
    return elstar_vector_invert(*inverse);
}

/* ---- An operator ---- */

static elstar_status apply_operator(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    return elstar_operator_apply(map->source, x, y);
}

static elstar_status diagonal_of_operator(elstar_map *map, elstar_vector *diagonal)
{
    return elstar_operator_diagonal(map->source, diagonal);
}

static const struct map_kind operator_kind = {apply_operator, diagonal_of_operator};

elstar_status elstar_map_from_operator(elstar_operator *op, elstar_map **map)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(map);
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    char name[sizeof(*map)->name];
    snprintf(name, sizeof name, "operator %s", operator_name(op));
    REQUIRE(op->x_layout && op->y_layout && op->x_layout->length == op->y_layout->length,
            "%s: a solver needs an active input and output, of one length", name);
    return map_create(&operator_kind, op->y_layout, op, name, map);
}

elstar_operator *map_operator(const elstar_map *map)
{
    elstar_operator *op = map->kind == &operator_kind ? map->source : NULL;
    return op && layout_matches(op->x_layout, op->y_layout) ? op : NULL;
}

/* ---- A diagonal ---- */

static elstar_status apply_entries(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    return elstar_vector_multiply(map->source, x, y);
}

static elstar_status copy_entries(elstar_map *map, elstar_vector *diagonal)
{
    return elstar_vector_copy(map->source, diagonal);
}

static const struct map_kind diagonal_kind = {apply_entries, copy_entries};

elstar_status elstar_map_from_diagonal(elstar_vector *entries, elstar_map **map)
{
    REQUIRE_GIVEN(entries);
    REQUIRE_GIVEN(map);
    return map_create(&diagonal_kind, vector_counted_layout(entries), entries, "diagonal map", map);
}

elstar_vector *map_entries(const elstar_map *map)
{
    return map->kind == &diagonal_kind ? map->source : NULL;
}

/* ---- A scaled map ---- */

struct scaled {
    object base;
    elstar_map *inner;
    elstar_vector *scales, *input;
};

static void scaled_clear(void *self)
{
    const struct scaled *scaled = self;
    object_release(scaled->inner);
    object_release(scaled->scales);
    object_release(scaled->input);
}

static elstar_status apply_scaled(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    const struct scaled *scaled = map->source;
    TRY(elstar_vector_multiply(scaled->scales, x, scaled->input));
    TRY(elstar_map_apply(scaled->inner, scaled->input, y));
    return elstar_vector_multiply(scaled->scales, y, y);
}

elstar_status map_from_scaled(elstar_map *inner, elstar_vector *scales, elstar_map **map)
{
    static const struct map_kind kind = {.apply = apply_scaled};
    SCOPED_OBJECT struct scaled *scaled = NULL;
    TRY(OBJECT_CREATE(scaled, scaled_clear));
    scaled->inner = object_retain(inner);
    scaled->scales = object_retain(scales);
    TRY(vector_new(scales->layout, &scaled->input));
    TRY(map_create(&kind, scales->layout, scaled, inner->name, map));
    (*map)->calls_back = inner->calls_back;
    return ELSTAR_OK;
}

/* ---- A sum ---- */

struct sum {
    object base;
    int count;
    struct sum_term {
        double weight;
        elstar_map *map;
    } * terms;
    elstar_vector *spare; /* unless it calls back, when other threads could come between */
};

static void sum_clear(void *self)
{
    struct sum *sum = self;
    for (int i = 0; i < sum->count; i++)
        object_release(sum->terms[i].map);
    free(sum->terms);
    object_release(sum->spare);
}

/* Without an x, it adds up the diagonals. */
static elstar_status add_terms(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    const struct sum *sum = map->source;
    SCOPED_OBJECT elstar_vector *spare = object_retain(sum->spare);
    SEQUENCE(sequence, map->layout->runtime, !map->calls_back);
    if (!spare)
        TRY(elstar_vector_create(map->layout, &spare));
    for (int i = 0; i < sum->count; i++) {
        const struct sum_term *term = &sum->terms[i];
        elstar_vector *image = i == 0 ? y : spare;
        TRY(x ? elstar_map_apply(term->map, x, image) : elstar_map_diagonal(term->map, image));
        if (i > 0)
            TRY(vector_combine(VECTOR_AXPBY, term->weight, image, i == 1 ? sum->terms->weight : 1,
                               y, y));
    }
    return sum->count == 1 ? elstar_vector_axpby(sum->terms->weight, y, 0, y) : ELSTAR_OK;
}

static elstar_status add_diagonals(elstar_map *map, elstar_vector *diagonal)
{
    return add_terms(map, NULL, diagonal);
}

elstar_status elstar_map_from_sum(int count, const double *weights, elstar_map *const *terms,
                                  elstar_map **map)
{
    static const struct map_kind kind = {add_terms, add_diagonals};
    REQUIRE(count > 0, "sum of maps: it needs at least one term, not %d", count);
    REQUIRE_GIVEN(terms);
    REQUIRE_GIVEN(map);
    SCOPED_OBJECT struct sum *sum = NULL;
    bool calls_back = false;
    TRY(OBJECT_CREATE(sum, sum_clear));
    TRY(ALLOCATE(sum->terms, count));
    for (int i = 0; i < count; i++) {
        const double weight = weights ? weights[i] : 1;
        REQUIRE(terms[i], "sum of maps: term %d is NULL", i);
        REQUIRE(isfinite(weight), "sum of maps: weight %d is %g", i, weight);
        TRY(check_fit(terms[0], terms[i]->layout, "another term of its sum"));
        sum->terms[sum->count++] = (struct sum_term){weight, object_retain(terms[i])};
        calls_back = calls_back || terms[i]->calls_back;
    }
    if (!calls_back)
        TRY(vector_new(terms[0]->layout, &sum->spare));
    TRY(map_create(&kind, terms[0]->layout, sum, "sum of maps", map));
    (*map)->calls_back = calls_back;
    return ELSTAR_OK;
}

/* ---- The caller's function ---- */

struct callback {
    object base;
    elstar_apply_callback apply;
    void *data;
    elstar_vector *diagonal;
};

static void callback_clear(void *self)
{
    const struct callback *callback = self;
    object_release(callback->diagonal);
}

static elstar_status call_back(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    const struct callback *callback = map->source;
    return error_guard_callback(callback->apply, callback->data, x, y, map->name);
}

static elstar_status copy_given_diagonal(elstar_map *map, elstar_vector *diagonal)
{
    const struct callback *callback = map->source;
    return elstar_vector_copy(callback->diagonal, diagonal);
}

elstar_status map_from_callback(const elstar_callback_options *given, const char *name,
                                elstar_map **map)
{
    static const struct map_kind kinds[] = {{call_back, NULL}, {call_back, copy_given_diagonal}};
    SCOPED_OBJECT struct callback *callback = NULL;
    SCOPED_OBJECT elstar_map *self = NULL;
    TRY(OBJECT_CREATE(callback, callback_clear));
    callback->apply = given->apply;
    callback->data = given->data;
    callback->diagonal = object_retain(given->diagonal);
    TRY(map_create(&kinds[given->diagonal != NULL], given->layout, callback, name, &self));
    self->calls_back = true;
    if (given->diagonal)
        TRY(check_fit(self, given->diagonal->layout, "the diagonal"));
    *map = TAKE(self);
    return ELSTAR_OK;
}

elstar_status elstar_map_from_callback(const elstar_callback_options *options, elstar_map **map)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(map);
    elstar_callback_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.layout, "the caller's map: layout is NULL");
    REQUIRE(given.apply, "the caller's map: apply is NULL");
    return map_from_callback(&given, "the caller's map", map);
}
