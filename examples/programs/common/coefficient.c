/* How the user's expressions reach a term's qfunction. */
#include "common/coefficient.h"

#include "common/nodes.h"
#include "common/program.h"

#include <stdlib.h>

ELSTAR_EMBED(sample_header, "common/sample_qfunction.h");

static const expression *formula_of(const term *part, const coefficient *which, int holder)
{
    return which->common ? which->common : part->given->items[holder].values[which->value];
}

static const expression *formula_on(const term *part, const coefficient *which, int64_t element)
{
    return formula_of(part, which, part->holders ? part->holders[element] : part->first);
}

static bool holds_for_all(const term *part, const coefficient *which,
                          bool (*test)(const expression *))
{
    for (int i = part->first; i < part->first + part->count; i++)
        if (!test(formula_of(part, which, i)))
            return false;
    return true;
}

bool coefficient_is_zero(const term *part, const coefficient *which)
{
    return holds_for_all(part, which, expression_is_zero);
}

bool coefficient_varies(const term *part, const coefficient *which)
{
    return !holds_for_all(part, which, expression_is_constant);
}

static bool is_single(const term *part)
{
    return part->region != part->precise;
}

static bool has_one_formula(const term *part, const coefficient *which)
{
    return which->common || part->count == 1;
}

static bool is_compiled(const term *part, const coefficient *which)
{
    return has_one_formula(part, which) && !(is_single(part) && coefficient_varies(part, which));
}

bool coefficient_needs_position(const term *part, const coefficient *which)
{
    return is_compiled(part, which) && coefficient_varies(part, which);
}

void coefficients_define(const term *part, int count, const coefficient *all, int input_count,
                         source *code)
{
    for (const coefficient *which = all; which < all + count; which++) {
        const expression *formula = formula_of(part, which, part->first);
        if (!is_compiled(part, which))
            source_add_input(code, which->name, input_count++);
        else if (which->scale != 0)
            source_add_scaled_expression(code, which->name, formula, which->scale);
        else
            source_add_expression(code, which->name, formula);
    }
}

/* A field of [element][component][point], whose restriction and vector the caller destroys. */
static elstar_field create_field(const elstar_region *region, int components,
                                 elstar_precision precision)
{
    elstar_region_info info = {.size = sizeof info};
    check(elstar_region_describe(region, &info));
    elstar_field field = {.size = sizeof field};
    check(elstar_restriction_create_strided(
        info.elements,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = info.points_per_element,
                       .components = components, .precision = precision),
        &field.restriction));
    elstar_layout *layout = NULL;
    check(elstar_restriction_layout(field.restriction, &layout));
    check(elstar_vector_create(layout, &field.vector));
    return field;
}

static void destroy_field(elstar_field *field)
{
    elstar_vector_destroy(field->vector);
    elstar_restriction_destroy(field->restriction);
}

/* The formula's values as [element][point], or with NULL the positions as [element][axis][point].
 * They are for free(). */
static double *sample(const term *part, const expression *formula)
{
    const elstar_mesh_info *mesh = part->where.mesh;
    source *code = source_begin_embedded(mesh->dimension, mesh->axes);
    source_define(code, "POSITIONS", formula == NULL);
    if (formula)
        source_add_expression(code, "sampled", formula);
    source_add_header(code, "common/sample_qfunction.h", sample_header);
    elstar_operator *op = source_finish(code, part->where.runtime, "sample");
    elstar_field samples = create_field(part->precise, formula ? 1 : mesh->axes, ELSTAR_DOUBLE);
    check(elstar_region_add_input(part->precise, op, ELSTAR_POINT_POSITION, NULL, NULL));
    check(elstar_operator_add_output(op, &samples));
    check(elstar_operator_apply(op, NULL, NULL));
    double *values = nodes_read(samples.vector);
    elstar_operator_destroy(op);
    destroy_field(&samples);
    return values;
}

/* `index` counts the points of all elements, which have `points` each. */
static void read_position(const double *positions, int axes, int points, int64_t index, double *at)
{
    for (int axis = 0; axis < axes; axis++)
        at[axis] = positions[(index / points * axes + axis) * points + index % points];
}

/* As [element][point], for free(). Without positions there is one point, at the origin. */
static double *evaluate(const term *part, const coefficient *which, const double *positions)
{
    const elstar_region_info info = term_describe(part);
    const int points = positions ? info.points_per_element : 1;
    double *values = allocate(info.element_count * points, sizeof *values);
    double at[EXPRESSION_VARIABLES] = {0};
    for (int64_t i = 0; i < info.element_count * points; i++) {
        if (positions)
            read_position(positions, part->where.mesh->axes, points, i, at);
        values[i] = expression_evaluate(formula_on(part, which, i / points), at);
    }
    return values;
}

/* As [element][point], for free(). */
static double *evaluate_at_points(const term *part, const coefficient *which)
{
    if (has_one_formula(part, which))
        return sample(part, formula_of(part, which, part->first));
    double *positions = sample(part, NULL);
    double *values = evaluate(part, which, positions);
    free(positions);
    return values;
}

static void add_input(const term *part, const coefficient *which, elstar_operator *op)
{
    const elstar_region_info info = term_describe(part);
    const bool varies = coefficient_varies(part, which);
    const int64_t count = info.element_count * (varies ? info.points_per_element : 1);
    double *values = varies ? evaluate_at_points(part, which) : evaluate(part, which, NULL);
    for (int64_t i = 0; which->scale != 0 && i < count; i++)
        values[i] *= which->scale;
    if (varies) {
        elstar_field field =
            create_field(part->region, 1, is_single(part) ? ELSTAR_SINGLE : ELSTAR_DOUBLE);
        check(elstar_vector_write(field.vector, count, values));
        check(elstar_operator_add_input(op, &field));
        destroy_field(&field);
    } else {
        check(elstar_region_add_constants(part->region, op, 1, values));
    }
    free(values);
}

void coefficients_add_inputs(const term *part, int count, const coefficient *all,
                             elstar_operator *op)
{
    for (const coefficient *which = all; which < all + count; which++)
        if (!is_compiled(part, which))
            add_input(part, which, op);
}

void coefficient_require(const term *part, const coefficient *which, bool (*is_allowed)(double),
                         const char *fault)
{
    const elstar_region_info info = term_describe(part);
    const int axes = part->where.mesh->axes, points = info.points_per_element;
    double *positions = sample(part, NULL);
    double *values = evaluate(part, which, positions);
    for (int64_t i = 0; i < info.element_count * points; i++) {
        if (is_allowed(values[i]))
            continue;
        double at[EXPRESSION_VARIABLES] = {0};
        read_position(positions, axes, points, i, at);
        fail("%s is %s at %s", expression_label(formula_on(part, which, i / points)), fault,
             format_point(axes, at));
    }
    free(values);
    free(positions);
}
