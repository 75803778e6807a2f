/* The values that parameters have on elements. */
#include "form/parameters.h"

bool symbol_is_uniform(const elstar_form *form, struct symbol symbol, bool on_sides)
{
    if (symbol.kind != SYMBOL_PARAMETER)
        return symbol.kind < SYMBOL_PARAMETER;
    const struct parameter *parameter = &form->parameters[symbol.owner];
    for (int64_t s = 0; s < parameter->setting_count; s++)
        if (on_sides || !parameter->settings[s].of_sides)
            return false;
    return parameter->general.values;
}

void symbol_update(const elstar_form *form, struct symbol symbol, double *value)
{
    if (symbol.kind == SYMBOL_TIME)
        *value = form->time;
    else if (symbol.kind == SYMBOL_PER_UNIT)
        *value = 1 / form->given.length_unit;
    else if (symbol.kind == SYMBOL_PARAMETER && form->parameters[symbol.owner].general.values)
        *value = form->parameters[symbol.owner].general.values[symbol.index];
}

/* Which of a parameter's settings holds where. */
struct holders {
    const struct parameter *parameter;
    int32_t *of_cells; /* [cell]: the setting plus 1; NULL if none is on cells */
    table of_sides;    /* by mesh_member_key() */
    table by_group;    /* those of the term's own kind, by mesh_key_of_group() */
};

static void holders_clear(struct holders *self)
{
    free(self->of_cells);
    table_clear(&self->of_sides);
    table_clear(&self->by_group);
}

static elstar_status find_holders(const elstar_mesh *mesh, bool on_sides, struct holders *self)
{
    for (int32_t s = 0; s < self->parameter->setting_count; s++) {
        const struct setting *setting = &self->parameter->settings[s];
        if (setting->of_sides && !on_sides)
            continue;
        if (setting->of_sides == on_sides)
            TRY(table_add(&self->by_group, mesh_key_of_group(mesh, on_sides, setting->group), s));
        if (!setting->of_sides && !self->of_cells)
            TRY(ALLOCATE(self->of_cells, mesh_stored_count(mesh)));
        SCOPED int64_t *members = NULL;
        int64_t count = 0;
        int codimension = setting->of_sides ? OF_SIDES : OF_CELLS;
        TRY(mesh_list_group(mesh, &codimension, setting->group, &count, &members));
        for (int64_t i = 0; i < count; i++)
            if (setting->of_sides)
                TRY(table_add(&self->of_sides, mesh_member_key(mesh, OF_SIDES, members[i]), s));
            else
                self->of_cells[members[i]] = s + 1;
    }
    return ELSTAR_OK;
}

/* The latest setting on a group, for the copies of elements that a repeated term has for it. */
static const struct setting *setting_of_group(const struct holders *self, const elstar_mesh *mesh,
                                              bool on_sides, const char *group)
{
    if (!group)
        return on_sides ? NULL : parameter_general(self->parameter);
    const table_entry *entry =
        table_find(&self->by_group, mesh_key_of_group(mesh, on_sides, group));
    return entry ? &self->parameter->settings[entry->value] : NULL;
}

static const struct setting *setting_on(const struct holders *self, const elstar_mesh *mesh,
                                        const struct piece *piece, int64_t element)
{
    const element_set *elements = piece->elements;
    const int64_t cell = piece_cell(piece, element);
    const struct setting *own =
        piece->where->repeated && elements->groups && !piece->cell_groups
            ? setting_of_group(self, mesh, piece->where->boundary,
                               piece->where->groups[elements->groups[element]])
            : NULL;
    if (own)
        return own;
    if (self->of_sides.count > 0) {
        const int64_t side = elements->of_sides ? elements->members[element]
                                                : side_code(cell, elements->seen_from - 1);
        const table_entry *entry =
            table_find(&self->of_sides, mesh_member_key(mesh, OF_SIDES, side));
        if (entry)
            return &self->parameter->settings[entry->value];
    }
    return self->of_cells && self->of_cells[cell]
               ? &self->parameter->settings[self->of_cells[cell] - 1]
               : parameter_general(self->parameter);
}

elstar_status parameter_settings(const elstar_form *form, const struct piece *piece, int parameter,
                                 const struct setting ***settings)
{
    const elstar_mesh *mesh = form_mesh(form);
    __attribute__((cleanup(holders_clear))) struct holders holders = {
        .parameter = &form->parameters[parameter]};
    TRY(find_holders(mesh, piece->where->boundary && !piece->cell_groups, &holders));
    TRY(ALLOCATE(*settings, piece->elements->count));
    for (int64_t element = 0; element < piece->elements->count; element++) {
        (*settings)[element] = setting_on(&holders, mesh, piece, element);
        REQUIRE((*settings)[element] || piece->cell_groups,
                "\"%s\" needs the parameter %s, which has no value %s cell %lld; set it for that "
                "group, or for all with NULL",
                term_name(piece->where), holders.parameter->name,
                piece->where->boundary ? "on a side of" : "in",
                (long long)mesh_cell_number(mesh, piece_cell(piece, element)));
    }
    return ELSTAR_OK;
}

/* For `count` symbols of one parameter, which are among `stride` of each element. */
static elstar_status fill_parameter(const elstar_form *form, const struct piece *piece, int count,
                                    const struct listed_symbol *listed, int stride, double *values)
{
    SCOPED const struct setting **settings = NULL;
    TRY(parameter_settings(form, piece, listed->symbol.owner, &settings));
    for (int64_t element = 0; element < piece->elements->count; element++)
        for (int i = 0; settings[element] && i < count; i++)
            values[element * stride + i] = settings[element]->values[listed[i].symbol.index];
    return ELSTAR_OK;
}

elstar_status parameters_on_elements(const elstar_form *form, const struct piece *piece, int count,
                                     const struct listed_symbol *listed, double *values)
{
    const element_set *elements = piece->elements;
    for (int first = 0, end = 0; first < count; first = end) {
        const struct symbol symbol = listed[first].symbol;
        while (end < count && symbols_share_source(listed[end].symbol, symbol))
            end++;
        if (symbol.kind == SYMBOL_PARAMETER)
            TRY(fill_parameter(form, piece, end - first, &listed[first], count, &values[first]));
        for (int64_t e = 0; symbol.kind == SYMBOL_GROUP && e < elements->count; e++)
            values[e * count + first] = piece->cell_groups
                                            ? piece->cell_groups[piece_cell(piece, e)]
                                        : elements->groups ? elements->groups[e]
                                                           : 0;
    }
    return ELSTAR_OK;
}
