/* Finds the smooth shape that sides stand for, and its normals. */
#include "space/normals.h"

#include "base/table.h"
#include "mesh/facets.h"

/* 5 degrees. Curved cells of one smooth shape meet at less, also once they are refined. */
static const double least_edge_angle = 0.0873;

double angle_between_sides(const side_shape *a, vec3 normal_a, const side_shape *b, vec3 normal_b)
{
    const double cosine = vec3_dot(normal_a, normal_b);
    return atan2(vec3_length(vec3_cross(normal_a, normal_b)),
                 a->is_outer && b->is_outer ? cosine : fabs(cosine));
}

double smooth_limit(const side_shape *a, const side_shape *b)
{
    return fmin(SMOOTH_ANGLE, fmax(least_edge_angle, 3 * fmax(a->bend, b->bend)));
}

/* ---- The normal of one side ---- */

static bool sides_have_normals(const elstar_mesh *mesh)
{
    return mesh->dimension > 1 && mesh->dimension == mesh->axes;
}

elstar_status normal_finder_begin(normal_finder *self, const elstar_mesh *mesh)
{
    self->mesh = mesh;
    TRY(side_lattices_fill(&self->lattices, mesh, mesh->order));
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = mesh->blocks[family].shape;
        if (shape)
            reference_cell_fill(&self->references[family], shape);
        for (int s = 0; shape && sides_have_normals(mesh) && s < shape->side_count; s++) {
            const cell_shape *own = shape->sides[s].shape;
            if (self->places[own->kind].values)
                continue;
            TRY(cell_function_begin(&self->places[own->kind], own, ELSTAR_UNIFORM, mesh->order));
            TRY(cell_function_begin(&self->heights[own->kind], own, ELSTAR_UNIFORM, mesh->order));
        }
    }
    return sides_have_normals(mesh)
               ? ELSTAR_OK
               : cell_functions_begin(&self->cells, mesh, ELSTAR_UNIFORM, mesh->order);
}

void normal_finder_clear(normal_finder *self)
{
    side_lattices_clear(&self->lattices);
    for (int kind = 0; kind < CELL_KINDS; kind++) {
        cell_function_clear(&self->places[kind]);
        cell_function_clear(&self->heights[kind]);
    }
    cell_functions_clear(&self->cells);
}

/* Fills points[] with the nodes of the side's geometry, and returns their number. */
static int list_points(const normal_finder *self, int64_t side, vec3 *points)
{
    const elstar_mesh *mesh = self->mesh;
    const int64_t cell = side_cell(side);
    const int *nodes = self->lattices.nodes[mesh_family(mesh, cell)][side_number(side)];
    const int count = cell_node_count(mesh_side(mesh, side)->shape, mesh->order);
    for (int n = 0; n < count; n++)
        points[n] = mesh_point(mesh, mesh->nodes[cell * mesh->nodes_per_cell + nodes[n]]);
    return count;
}

void normal_finder_load(normal_finder *self, const smooth_side *side)
{
    self->side = side;
    if (!sides_have_normals(self->mesh)) {
        cell_functions_load(&self->cells, self->mesh, side_cell(side->code));
        return;
    }
    const cell_kind kind = mesh_side(self->mesh, side->code)->shape->kind;
    const quadric *fit = &side->shape.fit;
    cell_function *places = &self->places[kind], *heights = &self->heights[kind];
    const int count = list_points(self, side->code, places->values);
    for (int n = 0; fit->size > 0 && n < count; n++)
        heights->values[n].x[0] =
            quadric_height(fit, vec3_subtract(places->values[n], fit->centre), &(vec3){{0}});
    cell_function_update(places);
    cell_function_update(heights);
}

/* Along the cell, and across its side. */
static vec3 find_conormal(const normal_finder *self, double along)
{
    const elstar_shape family = mesh_family(self->mesh, side_cell(self->side->code));
    const reference_cell *cell = &self->references[family];
    const cell_side *side = mesh_side(self->mesh, self->side->code);
    const vec3 first = cell->corners[side->corners[0]];
    const vec3 last = cell->corners[side->corners[side->shape->corner_count - 1]];
    vec3 tangents[3] = {{{0}}}, duals[3] = {{{0}}}, normal = {{0}};
    cell_function_apply(
        &self->cells.of[family],
        vec3_add(first, side->faces_inward ? 1 - along : along, vec3_subtract(last, first)),
        tangents);
    dual_basis(self->mesh->dimension, tangents, duals);
    for (int d = 0; d < 3; d++)
        normal = vec3_add(normal, -cell->inward[side_number(self->side->code)].x[d], duals[d]);
    return vec3_unit(normal);
}

/* Before it is scaled, so that its length tells whether the quadric is sound there. */
static vec3 find_normal(const normal_finder *self, vec3 reference, bool with_fit)
{
    if (!sides_have_normals(self->mesh))
        return find_conormal(self, reference.x[0]);
    const cell_shape *shape = mesh_side(self->mesh, self->side->code)->shape;
    const cell_function *places = &self->places[shape->kind];
    const quadric *fit = &self->side->shape.fit;
    vec3 tangents[3] = {{{0}}, {{0, 0, 1}}}, duals[3] = {{{0}}}, slopes[3] = {{{0}}}, normal;
    const vec3 offset = cell_function_apply(places, reference, tangents);
    if (!with_fit || fit->size == 0)
        return vec3_unit(vec3_cross(tangents[0], tangents[1]));
    quadric_height(fit, vec3_add(vec3_subtract(places->map.origin, fit->centre), 1, offset),
                   &normal);
    cell_function_apply(&self->heights[shape->kind], reference, slopes);
    dual_basis(shape->dimension, tangents, duals);
    for (int d = 0; d < shape->dimension; d++)
        normal = vec3_add(normal, -slopes[d].x[0], duals[d]);
    return normal;
}

vec3 normal_finder_at(const normal_finder *self, vec3 reference)
{
    return vec3_unit(find_normal(self, reference, true));
}

/* ---- The shapes of all ---- */

typedef struct survey {
    const elstar_mesh *mesh;
    smooth_sides *all;
    normal_finder finder;
    vec3 (*normals)[MAX_SIDE_CORNERS]; /* [side][corner]: the side's own */
    table at_node;                     /* from a node to side * MAX_SIDE_CORNERS + corner */
    int64_t *marks;                    /* [side]: the last to take it as a neighbour, plus 1 */
    int64_t point_capacity;
    vec3 *points;
} survey;

static void survey_clear(survey *self)
{
    normal_finder_clear(&self->finder);
    free(self->normals);
    table_clear(&self->at_node);
    free(self->marks);
    free(self->points);
}

static void smooth_sides_clear(void *self)
{
    free(((smooth_sides *)self)->sides);
}

static int compare_sides(const void *first, const void *second)
{
    const smooth_side *a = first, *b = second;
    return (a->whole_code > b->whole_code) - (a->whole_code < b->whole_code);
}

static smooth_side side_without_shape(const elstar_mesh *mesh, int64_t code)
{
    return (smooth_side){code,
                         side_code(mesh_cell_number(mesh, side_cell(code)), side_number(code)),
                         .shape.is_outer = topology_is_boundary(mesh->topology, code)};
}

static elstar_status list_sides(const elstar_mesh *mesh, const smooth_sides *earlier,
                                int group_count, const char *const *groups, smooth_sides **result)
{
    TRY(OBJECT_CREATE(*result, smooth_sides_clear));
    smooth_sides *self = *result;
    int64_t count = 0, capacity = 0;
    TRY(RESERVE(self->sides, capacity, 1 + (earlier ? earlier->count : 0)));
    for (; earlier && count < earlier->count; count++)
        self->sides[count] = side_without_shape(mesh, earlier->sides[count].code);
    for (int g = 0; g < group_count; g++) {
        SCOPED int64_t *members = NULL;
        int64_t member_count = 0;
        int codimension = OF_SIDES;
        TRY(mesh_list_group(mesh, &codimension, groups[g], &member_count, &members));
        REQUIRE(codimension == OF_SIDES,
                "the group \"%s\" has curves or points, which have no normal; constrain their "
                "components instead",
                groups[g]);
        TRY(RESERVE(self->sides, capacity, count + member_count));
        for (int64_t i = 0; i < member_count; i++)
            self->sides[count++] = side_without_shape(mesh, members[i]);
    }
    qsort(self->sides, (size_t)count, sizeof *self->sides, compare_sides);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || self->sides[i].code != self->sides[self->count - 1].code)
            self->sides[self->count++] = self->sides[i];
    return ELSTAR_OK;
}

static const cell_shape *shape_of(const survey *self, int64_t side)
{
    return mesh_side(self->mesh, self->all->sides[side].code)->shape;
}

static bool is_own(const survey *self, int64_t side)
{
    return side_cell(self->all->sides[side].code) < self->mesh->cell_count;
}

static elstar_status survey_begin(survey *self)
{
    TRY(normal_finder_begin(&self->finder, self->mesh));
    TRY(ALLOCATE(self->normals, self->all->count));
    TRY(ALLOCATE(self->marks, self->all->count));
    for (int64_t s = 0; s < self->all->count; s++) {
        normal_finder_load(&self->finder, &self->all->sides[s]);
        for (int c = 0; c < shape_of(self, s)->corner_count; c++) {
            self->normals[s][c] =
                find_normal(&self->finder, cell_corner_point(shape_of(self, s), c), false);
            TRY(table_add(&self->at_node,
                          mesh_outward_corner(self->mesh, self->all->sides[s].code, c),
                          s * MAX_SIDE_CORNERS + c));
        }
    }
    return ELSTAR_OK;
}

/* A pole of more sides is not asked, as that would cost their square. */
enum { MOST_NEIGHBOURS = 64 };

typedef struct neighbour {
    int64_t side;
    double angle;
} neighbour;

/* The sides at a corner of this one, with itself. Returns their number. */
static int list_neighbours(const survey *self, int64_t side, int corner,
                           neighbour neighbours[MOST_NEIGHBOURS])
{
    const smooth_side *sides = self->all->sides;
    int count = 0;
    for (const table_entry *entry =
             table_find(&self->at_node, mesh_outward_corner(self->mesh, sides[side].code, corner));
         entry; entry = table_next(&self->at_node, entry)) {
        const int64_t other = entry->value / MAX_SIDE_CORNERS;
        if (count == MOST_NEIGHBOURS)
            return 0;
        neighbours[count++] = (neighbour){
            other, angle_between_sides(&sides[side].shape, self->normals[side][corner],
                                       &sides[other].shape,
                                       self->normals[other][entry->value % MAX_SIDE_CORNERS])};
    }
    return count;
}

/* A flat side beside a shallow edge has a corner without a kink. A facet of a curve has none. */
static void find_bend(const survey *self, int64_t side)
{
    side_shape *own = &self->all->sides[side].shape;
    own->bend = SMOOTH_ANGLE;
    for (int c = 0; c < shape_of(self, side)->corner_count; c++) {
        neighbour neighbours[MOST_NEIGHBOURS];
        double kink = 0;
        for (int n = list_neighbours(self, side, c, neighbours); n-- > 0;)
            kink = neighbours[n].angle <= SMOOTH_ANGLE ? fmax(kink, neighbours[n].angle) : kink;
        own->bend = fmin(own->bend, kink);
        own->is_curved =
            own->is_curved || vec3_distance(self->normals[side][c], self->normals[side][0]) > 1e-6;
    }
    own->is_curved = own->is_curved || own->bend > 1e-6;
}

static elstar_status add_points(survey *self, int64_t side, int64_t *count)
{
    TRY(RESERVE(self->points, self->point_capacity, *count + self->mesh->nodes_per_cell));
    *count += list_points(&self->finder, self->all->sides[side].code, &self->points[*count]);
    return ELSTAR_OK;
}

/* Points of another kind may be fitted best by two sheets that cross near the side. */
static bool fit_is_sound(survey *self, int64_t side)
{
    normal_finder_load(&self->finder, &self->all->sides[side]);
    bool sound = true;
    for (int c = 0; c < shape_of(self, side)->corner_count; c++) {
        const vec3 normal =
            find_normal(&self->finder, cell_corner_point(shape_of(self, side), c), true);
        sound = sound && vec3_dot(normal, self->normals[side][c]) >
                             cos(SMOOTH_ANGLE) * fmax(vec3_length(normal), 0.5);
    }
    return sound;
}

static elstar_status fit_side(survey *self, int64_t side)
{
    smooth_side *sides = self->all->sides, *own = &sides[side];
    int64_t count = 0;
    vec3 normal = {{0}};
    TRY(add_points(self, side, &count));
    const vec3 centre = vec3_mean(count, self->points);
    self->marks[side] = side + 1;
    for (int c = 0; c < shape_of(self, side)->corner_count; c++) {
        neighbour neighbours[MOST_NEIGHBOURS];
        normal = vec3_add(normal, 1, self->normals[side][c]);
        for (int n = list_neighbours(self, side, c, neighbours); n-- > 0;) {
            const int64_t other = neighbours[n].side;
            if (self->marks[other] == side + 1 ||
                neighbours[n].angle > smooth_limit(&own->shape, &sides[other].shape))
                continue;
            self->marks[other] = side + 1;
            TRY(add_points(self, other, &count));
        }
    }
    own->shape.fit = quadric_fit(centre, vec3_unit(normal), count, self->points);
    own->shape.is_curved = own->shape.is_curved || own->shape.fit.size > 0;
    if (!fit_is_sound(self, side))
        own->shape.fit = (quadric){0};
    return ELSTAR_OK;
}

static elstar_status fit_sides(survey *self)
{
    for (int64_t s = 0; sides_have_normals(self->mesh) && s < self->all->count; s++)
        if (is_own(self, s))
            TRY(fit_side(self, s));
    return ELSTAR_OK;
}

/* ---- On ranks ---- */

static smooth_side *find_side(const survey *self, int64_t whole_code)
{
    return bsearch(&(smooth_side){.whole_code = whole_code}, self->all->sides,
                   (size_t)self->all->count, sizeof(smooth_side), compare_sides);
}

static elstar_status ask_for_ghosts(const survey *self, struct payloads *questions)
{
    TRY(payloads_create(self->mesh->team, questions));
    for (int64_t s = 0; s < self->all->count; s++) {
        const smooth_side *side = &self->all->sides[s];
        if (!is_own(self, s))
            TRY(PAYLOAD_ADD_WORDS(
                &questions->of_rank[self->mesh->labels[side_cell(side->code)].rank],
                side->whole_code));
    }
    return ELSTAR_OK;
}

/* A ghost's far sides look like a boundary to the rank that asks, and get no answer. */
static elstar_status answer(const survey *self, const struct payloads *questions,
                            struct payloads *answers)
{
    TRY(payloads_create(self->mesh->team, answers));
    for (int rank = 0; rank < questions->count; rank++)
        for (int64_t i = 0; i < questions->of_rank[rank].count; i++) {
            const smooth_side *side = find_side(self, questions->of_rank[rank].words[i]);
            if (side)
                TRY(payload_add(&answers->of_rank[rank], side, sizeof *side));
        }
    return ELSTAR_OK;
}

static elstar_status share_shapes(const survey *self)
{
    elstar_team *team = team_if_several(self->mesh->team);
    SCOPED_PAYLOADS struct payloads questions = {0}, answers = {0};
    if (!team)
        return ELSTAR_OK;
    TRY(team_exchange(team, ask_for_ghosts(self, &questions), &questions));
    TRY(team_exchange(team, answer(self, &questions, &answers), &answers));
    for (int rank = 0; rank < answers.count; rank++) {
        const struct payload *from = &answers.of_rank[rank];
        for (const int64_t *next = from->words; next && next < from->words + from->count;) {
            smooth_side side;
            payload_take(&next, &side, sizeof side);
            find_side(self, side.whole_code)->shape = side.shape;
        }
    }
    return ELSTAR_OK;
}

elstar_status smooth_sides_create(const elstar_mesh *mesh, const smooth_sides *earlier,
                                  int group_count, const char *const *groups, smooth_sides **result)
{
    SCOPED_OBJECT smooth_sides *all = NULL;
    TRY_TOGETHER(mesh->team, list_sides(mesh, earlier, group_count, groups, &all));
    __attribute__((cleanup(survey_clear))) survey self = {.mesh = mesh, .all = all};
    TRY_TOGETHER(mesh->team, survey_begin(&self));
    for (int64_t s = 0; s < all->count; s++)
        if (is_own(&self, s))
            find_bend(&self, s);
    TRY(share_shapes(&self));
    TRY_TOGETHER(mesh->team, fit_sides(&self));
    TRY(share_shapes(&self));
    *result = TAKE(all);
    return ELSTAR_OK;
}
