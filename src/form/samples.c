/* Parameters that the host evaluates at each point of a piece. */
#include "form/samples.h"

#include "base/text.h"
#include "form/parameters.h"
#include "linalg/vector.h"

static const char source_of_places[] =
    "ELSTAR_QFUNCTION(form_places)(void *context, int n, const elstar_scalar *const *in,\n"
    "    elstar_scalar *const *out)\n"
    "{\n"
    "for (int i = 0; i < n; i++)\n"
    "    for (int a = 0; a < %d; a++)\n"
    "        out[0][i + n * a] = in[0][i + n * a];\n"
    "return 0;\n"
    "}\n";

/* Makes a restriction and a vector for values[element][component][point]. */
static elstar_status create_field(const struct piece *piece, int points, int components,
                                  elstar_precision precision, elstar_restriction **restriction,
                                  elstar_vector **vector)
{
    TRY(elstar_restriction_create_strided(
        piece->elements->partition,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = points,
                       .components = components, .precision = precision),
        restriction));
    return vector_new((*restriction)->layout, vector);
}

/* The same elements and points, in double precision. */
static elstar_status create_precise(const elstar_form *form, const struct piece *piece,
                                    elstar_region **region)
{
    if (form_precision(form) == ELSTAR_DOUBLE) {
        *region = object_retain(piece->region);
        return ELSTAR_OK;
    }
    SCOPED_OBJECT elstar_space *space = NULL;
    TRY(elstar_space_create(form->domain->runtime, form->domain->mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = 1,
                                           .like = form->fields[0].space, .kind = ELSTAR_SCALARS),
                            &space));
    return region_create_on(space, piece->elements, region_rule(piece->region), region);
}

/* The caller frees places[element][axis][point]. */
static elstar_status find_places(const elstar_form *form, const struct piece *piece, int points,
                                 double **places)
{
    const int axes = form_mesh(form)->axes;
    SCOPED char *source = NULL;
    SCOPED_OBJECT elstar_region *region = NULL;
    SCOPED_OBJECT elstar_qfunction *copy = NULL;
    SCOPED_OBJECT elstar_operator *op = NULL;
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(create_precise(form, piece, &region));
    TRY(text_format(&source, source_of_places, axes));
    TRY(elstar_qfunction_create(
        form->domain->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "form_places", .source = source), &copy));
    TRY(elstar_operator_create(copy, &op));
    TRY(create_field(piece, points, axes, ELSTAR_DOUBLE, &restriction, &vector));
    TRY(elstar_region_add_input(region, op, ELSTAR_POINT_POSITION, NULL, NULL));
    TRY(elstar_operator_add_output(op, ELSTAR_OPTIONS(elstar_field, .restriction = restriction)));
    TRY(elstar_operator_apply(op, NULL, vector));
    TRY(ALLOCATE(*places, restriction->layout->length));
    return team_agree(form_team(form),
                      elstar_vector_read(vector, restriction->layout->length, *places));
}

static elstar_status evaluate(const elstar_form *form, const struct piece *piece, int parameter,
                              int points, const double *places, double *samples)
{
    const elstar_mesh *mesh = form_mesh(form);
    const int count = form->parameters[parameter].count;
    SCOPED const struct setting **settings = NULL;
    SCOPED double *own = NULL;
    TRY(parameter_settings(form, piece, parameter, &settings));
    TRY(ALLOCATE(own, count));
    double place[3] = {mesh->place[0], mesh->place[1], mesh->place[2]};
    for (int64_t e = 0; e < piece->elements->count; e++)
        for (int q = 0; settings[e] && q < points; q++) {
            for (int a = 0; a < mesh->axes; a++)
                place[a] = places[(e * mesh->axes + a) * points + q];
            const double *values = setting_at(settings[e], place, own);
            for (int c = 0; c < count; c++)
                samples[(e * count + c) * points + q] = values[c];
        }
    return ELSTAR_OK;
}

elstar_status samples_add_input(const elstar_form *form, const struct piece *piece, int parameter,
                                elstar_operator *op)
{
    elstar_region_info info = {.size = sizeof info};
    SCOPED double *places = NULL, *samples = NULL;
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(elstar_region_describe(piece->region, &info));
    const int points = info.points_per_element;
    TRY(find_places(form, piece, points, &places));
    TRY(create_field(piece, points, form->parameters[parameter].count, form_precision(form),
                     &restriction, &vector));
    TRY(ALLOCATE(samples, restriction->layout->length));
    TRY_TOGETHER(form_team(form), evaluate(form, piece, parameter, points, places, samples));
    TRY(elstar_vector_write(vector, restriction->layout->length, samples));
    return elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .restriction = restriction, .vector = vector));
}
