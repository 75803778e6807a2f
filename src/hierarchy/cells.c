/* Surveys an operator's cells, from its qfunction's matrix at their points. */
#include "hierarchy/cells.h"

#include "base/parallel.h"

enum { PAIRS = 3, CELLS_IN_STRETCH = 4096 };

void cell_survey_clear(struct cell_survey *survey)
{
    free(survey->coefficients);
    *survey = (struct cell_survey){0};
}

/* Where a field's values and gradients begin among the active values at a point, or -1. */
struct arguments {
    int count, value, gradient;
};

static struct arguments find_arguments(const struct field_list *fields, int dimension)
{
    struct arguments found = {0, -1, -1};
    for (const elstar_field *field = fields->items; field < fields->items + fields->count;
         field++) {
        if (!given_field_is_active(field))
            continue;
        const bool derives = field->mode == ELSTAR_GRADIENT;
        *(derives ? &found.gradient : &found.value) = found.count;
        found.count += field->restriction->components * (derives ? dimension : 1);
    }
    return found;
}

struct reading {
    const struct cell_survey *survey;
    double *skews; /* [cell][pair of directions], summed over the components */
    const element_set *elements;
    struct arguments in, out;
    int points;
    const double *matrices; /* [element][input][output][point] */
};

static double mean_entry(const struct reading *r, int64_t element, int input, int output)
{
    const double *values =
        r->matrices + ((element * r->in.count + input) * r->out.count + output) * r->points;
    double sum = 0;
    for (int q = 0; q < r->points; q++)
        sum += values[q];
    return sum / integer_power(2, r->survey->dimension);
}

static void read_element(const struct reading *r, int64_t element)
{
    const int dimension = r->survey->dimension, components = r->survey->components;
    const int64_t cell = r->elements->members ? r->elements->members[element] : element;
    for (int c = 0; c < components; c++) {
        double *own = r->survey->coefficients + (cell * components + c) * (1 + dimension);
        if (r->in.value >= 0 && r->out.value >= 0)
            own[0] += mean_entry(r, element, r->in.value + c, r->out.value + c);
        for (int i = 0; r->in.gradient >= 0 && r->out.gradient >= 0 && i < dimension; i++)
            for (int j = 0; j <= i; j++)
                *(i == j ? &own[1 + i] : &r->skews[cell * PAIRS + i + j - 1]) +=
                    mean_entry(r, element, r->in.gradient + i * components + c,
                               r->out.gradient + j * components + c);
    }
}

static elstar_status read_term(elstar_operator *member, struct reading r)
{
    r.elements = term_elements(member);
    if (r.elements->of_sides || r.elements->seen_from)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    SCOPED double *matrices = NULL;
    TRY(elstar_operator_prepare(member, NULL, NULL));
    r.in = find_arguments(&member->inputs, r.survey->dimension);
    r.out = find_arguments(&member->outputs, r.survey->dimension);
    r.points = member->term->plan.points_per_element;
    TRY(elstar_restriction_create_strided(r.elements->partition,
                                          ELSTAR_OPTIONS(elstar_strided_options,
                                                         .nodes_per_element = r.points,
                                                         .components = r.in.count * r.out.count,
                                                         .precision = member->term->plan.precision),
                                          &restriction));
    TRY(vector_new(restriction->layout, &vector));
    TRY(elstar_operator_linearize(member, restriction, vector));
    TRY(ALLOCATE(matrices, restriction->layout->length));
    TRY(elstar_vector_read(vector, restriction->layout->length, matrices));
    r.matrices = matrices;
    for (int64_t element = 0; element < r.elements->count; element++)
        read_element(&r, element);
    return ELSTAR_OK;
}

/* √(tr G tr G⁻¹) / d, for a matrix G with this diagonal and these entries off it. */
static double distortion_of(int dimension, const double *diagonal, const double *skews)
{
    double g[3] = {1, 1, 1}, trace = 0;
    for (int i = 0; i < dimension; i++)
        trace += diagonal[i];
    for (int i = 0; i < dimension; i++)
        g[i] = diagonal[i] / trace;
    const double xy = skews[0] / trace, xz = skews[1] / trace, yz = skews[2] / trace;
    const double minors[3] = {g[1] * g[2] - yz * yz, g[0] * g[2] - xz * xz, g[0] * g[1] - xy * xy};
    const double determinant =
        g[0] * minors[0] - xy * (xy * g[2] - yz * xz) + xz * (xy * yz - g[1] * xz);
    const double squared =
        (minors[0] + (dimension > 1 ? minors[1] : 0) + (dimension > 2 ? minors[2] : 0)) /
        determinant;
    return isfinite(squared) && squared > 0 ? sqrt(squared) / dimension : 1;
}

/* A point may have met a coefficient's pole or zero. The smoother's weights then set the scale. */
static void mend(double *coefficients, int dimension)
{
    double sum = 0;
    for (int i = 0; i <= dimension; i++)
        sum += coefficients[i] = MAX(coefficients[i], 0);
    for (int i = 0; !(sum > 0 && isfinite(sum)) && i <= dimension; i++)
        coefficients[i] = 1;
}

struct measuring {
    const struct cell_survey *survey;
    const double *skews;
    int degree;
    struct measures {
        double distortion, stretch; /* sums of logarithms */
        double most_stretch;
    } * parts; /* one for each CELLS_IN_STRETCH */
};

/* On the modes that a smoother sees, a second derivative outweighs the mass by about degree². */
static elstar_status measure_cells(void *data, struct stretch cells)
{
    const struct measuring *m = data;
    const int dimension = m->survey->dimension, components = m->survey->components;
    struct measures *part = &m->parts[cells.begin / CELLS_IN_STRETCH];
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        double diagonal[3] = {0};
        for (int c = 0; c < components; c++) {
            double *own = m->survey->coefficients + (cell * components + c) * (1 + dimension);
            mend(own, dimension);
            for (int i = 0; i < dimension; i++)
                diagonal[i] += own[1 + i] + own[0] / (m->degree * m->degree);
        }
        const double stretch = distortion_of(dimension, diagonal, (const double[PAIRS]){0});
        part->distortion += log(distortion_of(dimension, diagonal, m->skews + cell * PAIRS));
        part->stretch += log(stretch);
        part->most_stretch = MAX(part->most_stretch, stretch);
    }
    return ELSTAR_OK;
}

static elstar_status survey_own_cells(const elstar_operator *probe, int64_t count, int degree,
                                      struct cell_survey *survey, double *sums)
{
    const int64_t stretches = divide_up(count, CELLS_IN_STRETCH);
    SCOPED double *skews = NULL;
    SCOPED struct measures *parts = NULL;
    TRY(ALLOCATE(survey->coefficients, count * survey->components * (1 + survey->dimension)));
    TRY(ALLOCATE(skews, count * PAIRS));
    TRY(ALLOCATE(parts, stretches));
    for (int m = 0; m < probe->member_count; m++)
        TRY(read_term(probe->members[m], (struct reading){.survey = survey, .skews = skews}));
    TRY(parallel_for(count, CELLS_IN_STRETCH, measure_cells,
                     &(struct measuring){survey, skews, degree, parts}));
    for (int64_t i = 0; i < stretches; i++) {
        sums[0] += parts[i].distortion;
        sums[1] += parts[i].stretch;
        survey->most_stretch = MAX(survey->most_stretch, parts[i].most_stretch);
    }
    return ELSTAR_OK;
}

elstar_status cell_survey_create(const elstar_operator *probe, const elstar_space *space,
                                 int degree, struct cell_survey *survey)
{
    const elstar_mesh *mesh = space->domain->mesh;
    elstar_team *team = probe->runtime->team;
    double sums[3] = {0, 0, (double)mesh->cell_count};
    *survey = (struct cell_survey){.dimension = mesh->dimension, .components = space->components};
    TRY_TOGETHER(team, survey_own_cells(probe, mesh->cell_count, degree, survey, sums));
    team_reduce(team, ELSTAR_REDUCE_SUM, 3, sums);
    team_reduce(team, ELSTAR_REDUCE_MAX, 1, &survey->most_stretch);
    survey->distortion = exp(sums[0] / sums[2]);
    survey->stretch = exp(sums[1] / sums[2]);
    return ELSTAR_OK;
}
