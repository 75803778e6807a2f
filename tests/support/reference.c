/* The reference operator: one point at a time, with whole rows of each cell's basis matrix. */
#include "support/model.h"

enum {
    MAX_VALUES = 32, /* of a field at a point */
    MAX_CELL_NODES = ELSTAR_MAX_NODES * ELSTAR_MAX_NODES * ELSTAR_MAX_NODES
};

typedef struct site {
    int64_t element;
    int point; /* of the element, or of the cloud */
    constraints use;
    const cloud *cloud;
} site;

static int64_t site_count(const model *term)
{
    return term->at ? term->at->count : term->elements->count * term->points_per_element;
}

static site site_of(const model *term, int64_t i, constraints use)
{
    return term->at
               ? (site){term->at->owners[i], (int)i, use, term->at}
               : (site){i / term->points_per_element, (int)(i % term->points_per_element), use};
}

/* row = row T, for one element's tridiagonal T. */
static void mix_row(const int8_t *matrix, int count, double *row)
{
    static double product[MAX_CELL_NODES];
    for (int j = 0; j < count; j++) {
        product[j] = 0;
        for (int i = j > 0 ? j - 1 : 0; i <= j + 1 && i < count; i++)
            product[j] += row[i] * matrix[3 * i + 1 + j - i];
    }
    for (int j = 0; j < count; j++)
        row[j] = product[j];
}

/* What each of the element's nodes contributes to the point. It lasts until the next call. */
static const double *field_row(const field *f, site at, int r)
{
    static double row[MAX_CELL_NODES];
    const int count = f->gather->nodes_per_element, direction = f->mode == ELSTAR_GRADIENT ? r : -1;
    if (f->mode == ELSTAR_NONE || f->shape->value_size)
        for (int i = 0; i < count; i++)
            row[i] =
                f->mode == ELSTAR_NONE
                    ? at.cloud || i == at.point
                    : f->shape->matrices[f->mode][(r * f->shape->points + at.point) * count + i];
    else if (at.cloud)
        reference_row_at(f->shape, at.cloud->coordinates + at.point * f->shape->dimension,
                         direction, row);
    else
        reference_row(f->shape, at.point, direction, row);
    for (int i = 0; f->gather->negated && i < count; i++)
        row[i] *= f->gather->negated[at.element * count + i] ? -1 : 1;
    if (f->gather->tridiagonal)
        mix_row(f->gather->tridiagonal + at.element * count * 3, count, row);
    return row;
}

static const int64_t *entries_of(const gather *from, site at, int component)
{
    const int64_t element = from->at_points ? at.point : at.element;
    return from->entries + (element * from->components + component) * from->nodes_per_element;
}

static void interpolate(const field *f, site at, const double *vector, double *values)
{
    const gather *from = f->gather;
    const uint8_t *mask = at.use == CONSTRAINED ? from->constrained : NULL;
    for (int r = 0; r < shape_rows(f->shape, f->mode); r++) {
        const double *row = field_row(f, at, r);
        for (int c = 0; c < from->components; c++) {
            const int64_t *entries = entries_of(from, at, c);
            double sum = 0;
            for (int i = 0; i < from->nodes_per_element; i++)
                if (!mask || !mask[entries[i]])
                    sum += row[i] * vector[entries[i]];
            values[c + from->components * r] = sum;
        }
    }
}

static void integrate(const field *f, site at, const double *values, double *vector)
{
    const gather *to = f->gather;
    const uint8_t *mask = at.use == CONSTRAINED ? to->constrained : NULL;
    for (int r = 0; r < shape_rows(f->shape, f->mode); r++) {
        const double *row = field_row(f, at, r);
        for (int c = 0; c < to->components; c++) {
            const int64_t *entries = entries_of(to, at, c);
            for (int i = 0; i < to->nodes_per_element; i++)
                if (!mask || !mask[entries[i]])
                    vector[entries[i]] += row[i] * values[c + to->components * r];
        }
    }
}

static void evaluate(const model *term, site at, const double *x, double outputs[][MAX_VALUES])
{
    double inputs[MIX_FIELDS][MIX_FIELDS][MAX_VALUES];
    const double *in[MIX_FIELDS];
    double *out[MIX_FIELDS];
    mix_context context = term->context;
    for (int i = 0; i < MIX_FIELDS; i++) {
        in[i] = inputs[i][term->inputs[i].derived_output];
        out[i] = outputs[i];
    }
    for (int i = 0; i < context.fields.input_count; i++) {
        const field *f = &term->inputs[i];
        if (f->derived)
            evaluate(f->derived, at, NULL, inputs[i]);
        else if (f->mode == ELSTAR_WEIGHT)
            inputs[i][0][0] = at.cloud ? 1 : reference_weight(f->shape, at.point);
        else
            interpolate(f, at, f->passive ? f->passive->values : x, inputs[i][0]);
    }
    mix(&context, 1, in, out);
}

static void add_term(const model *term, const double *x, constraints use, const data *passive,
                     double *y)
{
    double outputs[MIX_FIELDS][MAX_VALUES] = {{0}};
    for (int64_t s = 0; s < site_count(term); s++) {
        const site at = site_of(term, s, use);
        evaluate(term, at, x, outputs);
        for (int i = 0; i < term->context.fields.output_count; i++)
            if (term->outputs[i].passive == passive)
                integrate(&term->outputs[i], at, outputs[i], y);
    }
}

static void add_terms(const model *op, const double *x, constraints use, const data *passive,
                      double *y)
{
    if (op->term_count == 0)
        add_term(op, x, use, passive, y);
    for (int t = 0; t < op->term_count; t++)
        add_terms(op->terms[t], x, use, passive, y);
}

double *reference_apply(const model *op, const double *x, constraints use, const data *passive)
{
    double *y = NEW(double, passive ? passive->length : op->output->length);
    add_terms(op, x, use, passive, y);
    if (!passive && x && use == CONSTRAINED && op->output->constrained)
        for (int64_t i = 0; i < op->output->length; i++)
            if (op->output->constrained[i])
                y[i] = x[i];
    return y;
}

static bool touches(const model *term, site at, int64_t entry)
{
    for (int f = 0; f < term->context.fields.output_count; f++) {
        const gather *to = term->outputs[f].gather;
        for (int i = 0; i < to->components * to->nodes_per_element; i++)
            if (entries_of(to, at, 0)[i] == entry)
                return true;
    }
    return false;
}

/* Row `entry` of the operator applied to `unit`. Elements that miss the row add nothing to it. */
static double diagonal_entry(const model *op, const double *unit, int64_t entry, double *y)
{
    double outputs[MIX_FIELDS][MAX_VALUES] = {{0}}, sum = 0;
    for (int t = 0; t < op->term_count; t++)
        sum += diagonal_entry(op->terms[t], unit, entry, y);
    y[entry] = sum;
    bool touched = false;
    for (int64_t s = 0; op->term_count == 0 && s < site_count(op); s++) {
        const site at = site_of(op, s, CONSTRAINED);
        if (at.cloud || at.point == 0)
            touched = touches(op, at, entry);
        if (touched)
            evaluate(op, at, unit, outputs);
        for (int i = 0; touched && i < op->context.fields.output_count; i++)
            if (!op->outputs[i].passive)
                integrate(&op->outputs[i], at, outputs[i], y);
    }
    return y[entry];
}

double *reference_diagonal(const model *op)
{
    const int64_t length = op->output->length;
    const uint8_t *mask = op->output->constrained;
    double *diagonal = NEW(double, length), *unit = NEW(double, length), *y = NEW(double, length);
    for (int64_t i = 0; i < length; i++) {
        unit[i] = 1;
        diagonal[i] = mask && mask[i] ? 1 : diagonal_entry(op, unit, i, y);
        unit[i] = 0;
    }
    return diagonal;
}
