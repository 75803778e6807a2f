/* The size of a change to a solution, relative to that solution, field by field. */
#include "solver/gauge.h"

#include <inttypes.h>

/* An entry outside all fields would never be looked at. */
static elstar_status check_cover(const struct gauge *gauge, const char *name)
{
    double excess = 0;
    TRY(elstar_vector_fill(gauge->scratch, -1));
    for (int f = 0; f < gauge->count; f++)
        TRY(elstar_vector_axpby(1, gauge->masks[f], 1, gauge->scratch));
    TRY(elstar_vector_norm(gauge->scratch, ELSTAR_NORM_MAX, &excess));
    REQUIRE(excess == 0, "%s: each entry must be 1 in one of the fields, and 0 in the others",
            name);
    return ELSTAR_OK;
}

elstar_status gauge_create(struct gauge *gauge, const char *name, elstar_layout *layout,
                           int field_count, elstar_vector *const *fields, double scale)
{
    REQUIRE(field_count >= 0 && field_count <= MOST_GAUGED_FIELDS,
            "%s: field_count is %d, but must be from 0 to %d", name, field_count,
            MOST_GAUGED_FIELDS);
    REQUIRE(fields || field_count == 0, "%s: fields is NULL", name);
    REQUIRE(scale >= 0 && isfinite(scale), "%s: the scale is %g", name, scale);
    gauge->count = MAX(field_count, 1);
    for (int f = 0; f < gauge->count; f++)
        gauge->least.of[f] = scale;
    if (field_count == 0)
        return ELSTAR_OK;
    for (int f = 0; f < field_count; f++) {
        REQUIRE(fields[f], "%s: fields[%d] is NULL", name, f);
        REQUIRE(fields[f]->layout->length == layout->length,
                "%s: the length of fields[%d] is %" PRId64 ", and that of u %" PRId64, name, f,
                fields[f]->layout->length, layout->length);
        gauge->masks[f] = object_retain(fields[f]);
    }
    TRY(elstar_vector_create(layout, &gauge->scratch));
    return check_cover(gauge, name);
}

void gauge_clear(struct gauge *gauge)
{
    for (int f = 0; f < gauge->count; f++)
        object_release(gauge->masks[f]);
    object_release(gauge->scratch);
}

elstar_status gauge_measure(const struct gauge *gauge, elstar_vector *v, struct field_sizes *sizes)
{
    *sizes = (struct field_sizes){{0}};
    if (gauge->count == 1)
        return elstar_vector_norm(v, ELSTAR_NORM_MAX, &sizes->of[0]);
    for (int f = 0; f < gauge->count; f++) {
        TRY(elstar_vector_multiply(gauge->masks[f], v, gauge->scratch));
        TRY(elstar_vector_norm(gauge->scratch, ELSTAR_NORM_MAX, &sizes->of[f]));
    }
    return ELSTAR_OK;
}

static double field_ratio(const struct gauge *gauge, int field, const struct field_sizes *change,
                          const struct field_sizes *size, double tolerance)
{
    enum { MARGIN = 30 }; /* the noise comes from a single sample */
    const double noise = MARGIN * gauge->noise.of[field];
    const double least = fmax(gauge->least.of[field], noise / tolerance);
    return change->of[field] <= noise ? 0 : change->of[field] / fmax(size->of[field], least);
}

double gauge_worst(const struct gauge *gauge, const struct field_sizes *change,
                   const struct field_sizes *size, double tolerance)
{
    double worst = 0;
    for (int f = 0; f < gauge->count; f++)
        worst = fmax(worst, field_ratio(gauge, f, change, size, tolerance));
    return worst;
}

void field_sizes_raise(struct field_sizes *sizes, double factor, const struct field_sizes *other)
{
    for (int f = 0; f < MOST_GAUGED_FIELDS; f++)
        sizes->of[f] = fmax(sizes->of[f], factor * other->of[f]);
}

double field_sizes_largest(const struct field_sizes *sizes)
{
    double largest = sizes->of[0];
    for (int f = 1; f < MOST_GAUGED_FIELDS; f++)
        largest = fmax(largest, sizes->of[f]);
    return largest;
}
