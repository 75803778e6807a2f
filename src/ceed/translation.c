/* Makes an Elstar operator from libCEED's, and keeps its passive data up to date. */
#include "translation.h"

#include "basis.h"

int is_empty(CeedOperator op, bool *empty)
{
    CeedElemRestriction places = NULL;
    CeedVector coordinates = NULL;
    CeedInt count = 0;
    TRY(CeedOperatorGetNumElements(op, &count));
    if (count > 0)
        TRY(points_of(op, &places, &coordinates));
    if (places)
        TRY(CeedElemRestrictionGetNumPoints(places, &count));
    *empty = count == 0;
    return 0;
}

static int add_term(struct translation *self, CeedOperator op)
{
    bool composite = false, empty = false;
    TRY(CeedOperatorIsComposite(op, &composite));
    DECLINE_UNLESS(!composite && ceed_of(op) == self->plugin->ceed,
                   "one of its members is composite, or belongs to another Ceed");
    TRY(is_empty(op, &empty));
    if (empty)
        return 0;
    struct term *term = &self->terms[self->term_count++];
    term->original = op;
    term->first_cell = self->cell_count;
    TRY(CeedOperatorGetNumElements(op, &term->element_count));
    self->cell_count += term->element_count;
    TRY(points_of(op, &term->places, &term->coordinates));
    return fields_of(op, &term->fields);
}

static int active_vectors_are_alike(const struct translation *self, bool *alike)
{
    CeedSize lengths[2] = {-1, -2};
    bool at_points = false;
    for (int t = 0; t < self->term_count; t++)
        for (int f = 0; f < self->terms[t].fields.count; f++) {
            const struct field *field = &self->terms[t].fields.items[f];
            if (field->vector != CEED_VECTOR_ACTIVE || field->mode == CEED_EVAL_WEIGHT)
                continue;
            TRY(CeedElemRestrictionGetLVectorSize(field->restriction, &lengths[field->is_output]));
            at_points = at_points || (self->terms[t].places && field->mode == CEED_EVAL_NONE);
        }
    *alike = lengths[0] == lengths[1] && !at_points;
    return 0;
}

static int find_store(struct translation *self, int t, const struct field *field, bool alike)
{
    const bool active = field->vector == CEED_VECTOR_ACTIVE;
    for (int u = 0; u < self->use_count; u++) {
        const struct use *use = &self->uses[u];
        const struct store *store = &self->stores[use->store];
        const bool same_side = store->is_output == field->is_output;
        const bool same_use = use->term == t && use->original == field->restriction;
        if (store->vector == field->vector &&
            (active ? same_side || alike : same_side && (field->is_output || same_use)))
            return use->store;
    }
    self->stores[self->store_count] =
        (struct store){.vector = field->vector, .is_output = field->is_output};
    return self->store_count++;
}

static int add_use(struct translation *self, int t, int f, bool alike)
{
    const struct field *field = &self->terms[t].fields.items[f];
    DECLINE_UNLESS(field->vector != CEED_VECTOR_NONE, "one of its fields has no vector");
    const int store = find_store(self, t, field, alike);
    if (field->vector == CEED_VECTOR_ACTIVE)
        *(field->is_output ? &self->y : &self->x) = store;
    int u = 0;
    while (u < self->use_count && (self->uses[u].term != t || self->uses[u].store != store ||
                                   self->uses[u].original != field->restriction))
        u++;
    self->terms[t].uses[f] = u;
    if (u < self->use_count)
        return 0;
    self->uses[self->use_count++] =
        (struct use){.term = t, .store = store, .original = field->restriction};
    return indices_read(self->plugin, field->restriction, &self->uses[u].indices);
}

static int survey(struct translation *self, CeedOperator op)
{
    struct members members;
    bool alike = false;
    TRY(members_of(op, &members));
    TRY_ALLOCATE(self->terms, members.count);
    TRY_ALLOCATE(self->stores, members.count * MOST_FIELDS);
    TRY_ALLOCATE(self->uses, members.count * MOST_FIELDS);
    for (CeedInt m = 0; m < members.count; m++)
        TRY(add_term(self, members.items[m]));
    TRY(active_vectors_are_alike(self, &alike));
    for (int t = 0; t < self->term_count; t++)
        for (int f = 0; f < self->terms[t].fields.count; f++)
            if (self->terms[t].fields.items[f].mode != CEED_EVAL_WEIGHT)
                TRY(add_use(self, t, f, alike));
    return 0;
}

struct bases {
    elstar_basis *items[MOST_FIELDS]; /* at the first field that has each */
};

static void bases_clear(struct bases *bases)
{
    for (int f = 0; f < MOST_FIELDS; f++)
        elstar_basis_destroy(bases->items[f]);
}

static int add_field(struct translation *self, struct term *term, int f, struct bases *bases)
{
    const struct field *field = &term->fields.items[f];
    elstar_field made = {.size = sizeof made, .mode = basis_mode(field->mode)};
    if (field->mode != CEED_EVAL_NONE) {
        int first = 0;
        while (term->fields.items[first].basis != field->basis)
            first++;
        if (!bases->items[first])
            TRY(basis_create(self->plugin, field->basis, term->points, &bases->items[first]));
        made.basis = bases->items[first];
    }
    if (field->mode != CEED_EVAL_WEIGHT) {
        const struct use *use = &self->uses[term->uses[f]];
        struct store *store = &self->stores[use->store];
        if (store->vector != CEED_VECTOR_ACTIVE && !store->copy)
            TRY_ELSTAR(elstar_vector_create(store->layout, &store->copy));
        made.restriction = use->made;
        made.vector = store->copy;
    }
    return result_of(field->is_output ? elstar_operator_add_output(term->made, &made)
                                      : elstar_operator_add_input(term->made, &made));
}

static int make_term(struct translation *self, struct term *term)
{
    struct bases bases __attribute__((cleanup(bases_clear))) = {{NULL}};
    TRY(qfunction_create(self->plugin, qfunction_of(term->original), &term->qfunction));
    self->watched = self->watched || term->qfunction.watched;
    if (!self->no_source)
        self->no_source = term->qfunction.no_source;
    TRY_ELSTAR(elstar_operator_create(term->qfunction.made, &term->made));
    if (term->points)
        TRY_ELSTAR(elstar_operator_set_points(term->made, term->points));
    for (int f = 0; f < term->fields.count; f++)
        TRY(add_field(self, term, f, &bases));
    return 0;
}

static int translate(struct plugin *plugin, CeedOperator op, struct translation *self)
{
    elstar_operator *terms[CEED_COMPOSITE_MAX];
    TRY(survey(self, op));
    if (self->term_count == 0)
        return 0;
    TRY(plugin_start(plugin));
    TRY(layouts_create(self));
    for (int t = 0; t < self->term_count; t++) {
        TRY(make_term(self, &self->terms[t]));
        terms[t] = self->terms[t].made;
    }
    TRY_ELSTAR(elstar_operator_create_sum(plugin->runtime, self->term_count, terms, &self->made));
    /* With ELSTAR_TUNE=1, preparing times the kernel on a GPU, so it needs its real data. */
    TRY(translation_refresh(self));
    return result_of(elstar_operator_prepare(self->made, NULL, NULL));
}

int translation_create(struct plugin *plugin, CeedOperator op, struct translation **translation)
{
    struct translation *self = NULL;
    TRY_ALLOCATE(self, 1);
    *self = (struct translation){.plugin = plugin, .x = NO_STORE, .y = NO_STORE};
    const int result = translate(plugin, op, self);
    if (result != 0)
        translation_destroy(self);
    *translation = result == 0 ? self : NULL;
    return result;
}

void translation_destroy(struct translation *self)
{
    if (!self)
        return;
    for (int t = 0; t < self->term_count; t++) {
        struct term *term = &self->terms[t];
        elstar_operator_destroy(term->made);
        elstar_points_destroy(term->points);
        if (term->elements != self->partition)
            elstar_partition_destroy(term->elements);
        indices_clear(&term->place_indices);
        qfunction_clear(&term->qfunction);
    }
    for (int s = 0; s < self->store_count; s++)
        elstar_vector_destroy(self->stores[s].copy);
    for (int u = 0; u < self->use_count; u++) {
        indices_clear(&self->uses[u].indices);
        elstar_restriction_destroy(self->uses[u].made);
    }
    elstar_vector_destroy(self->work);
    elstar_operator_destroy(self->made);
    elstar_partition_destroy(self->partition);
    free(self->terms);
    free(self->stores);
    free(self->uses);
    free(self);
}

int translation_fits(const struct translation *self, bool *fits)
{
    *fits = true;
    for (int t = 0; *fits && t < self->term_count; t++)
        TRY(qfunction_fits(&self->terms[t].qfunction, fits));
    return 0;
}

static int refresh_points(const struct plugin *plugin, struct term *term)
{
    struct stamp now;
    bool changed = false;
    const double *coordinates = NULL;
    TRY(stamp_take(plugin, term->coordinates, term->coordinates_stamp, &now, &changed));
    if (!changed)
        return 0;
    TRY(CeedVectorGetArrayRead(term->coordinates, CEED_MEM_HOST, &coordinates));
    const int result = result_of(elstar_points_move(term->points, coordinates));
    TRY(CeedVectorRestoreArrayRead(term->coordinates, &coordinates));
    TRY(result);
    term->coordinates_stamp = now;
    return 0;
}

static int refresh_input(const struct plugin *plugin, struct store *store)
{
    struct stamp now = {0};
    bool changed = true;
    /* Watching a vector moves its arithmetic to the host. A state at the nodes, which programs
     * update, is cheaper to copy on the GPU. */
    if (plugin->memory == CEED_MEM_HOST || store->is_point_data)
        TRY(stamp_take(plugin, store->vector, store->stamp, &now, &changed));
    if (changed)
        TRY(loan_fetch(plugin, store->vector, store->copy_count++ == 0, store->copy));
    store->stamp = now;
    return 0;
}

int translation_refresh(struct translation *self)
{
    for (int t = 0; t < self->term_count; t++) {
        TRY(qfunction_refresh(&self->terms[t].qfunction));
        if (self->terms[t].points)
            TRY(refresh_points(self->plugin, &self->terms[t]));
    }
    for (int s = 0; s < self->store_count; s++)
        if (self->stores[s].copy && !self->stores[s].is_output)
            TRY(refresh_input(self->plugin, &self->stores[s]));
    return 0;
}

int translation_work(struct translation *self, elstar_vector **vector)
{
    if (!self->work)
        TRY_ELSTAR(elstar_vector_create(self->stores[self->y].layout, &self->work));
    *vector = self->work;
    return 0;
}
