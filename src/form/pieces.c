/* The elements of a term, and their quadrature. */
#include "form/pieces.h"

#include "cell/quadrature.h"

void pieces_clear(struct pieces *self)
{
    for (int i = 0; i < self->count; i++)
        object_release(self->items[i].region);
    self->count = 0;
}

elstar_region_options term_region(const elstar_term *where)
{
    return (elstar_region_options){.size = sizeof(elstar_region_options),
                                   .boundary = where->boundary,
                                   .group = where->group,
                                   .groups = where->groups,
                                   .group_count = where->group_count,
                                   .excluded = where->excluded,
                                   .excluded_count = where->excluded_count,
                                   .repeated = where->repeated};
}

/* The space of the higher degree. Either may be NULL. */
static elstar_space *higher_space(elstar_space *a, elstar_space *b)
{
    return !a || (b && b->numbering->degree > a->numbering->degree) ? b : a;
}

/* On the border of a surface, the normal lies in the cell. */
elstar_status pieces_note_needs(const elstar_form *form, const symbols *all, int count,
                                const expr *roots, struct piece_needs *needs)
{
    const elstar_mesh *mesh = form_mesh(form);
    SCOPED_SYMBOL_LIST struct symbol_list list = {0};
    TRY(symbols_list(all, count, roots, &list));
    for (int i = 0; i < list.count; i++) {
        const struct symbol symbol = list.items[i].symbol;
        if (symbol.kind == SYMBOL_FIELD && form->fields[symbol.owner].known)
            needs->known = higher_space(needs->known, form->fields[symbol.owner].space);
        needs->sees_cells = needs->sees_cells || symbol.kind == SYMBOL_SIZE ||
                            (symbol.kind == SYMBOL_NORMAL && mesh->dimension < mesh->axes) ||
                            symbol_is_gradient(symbol);
    }
    return ELSTAR_OK;
}

static elstar_space *highest_space(const elstar_form *form, struct piece_needs needs)
{
    elstar_space *highest = needs.space;
    for (int k = 0; k < form->unknown_count; k++)
        highest = higher_space(highest, form->fields[k].space);
    return higher_space(highest, needs.known);
}

/* On a tensor cell of order g in d dimensions, the determinant has degree dg - 1, and the flux of a
 * linear function against a test function p + (d - 1)g - 1. Regions do as much for other shapes.
 * The programs report their rule, and so state it again in common/quadrature.c. */
static int default_points(const elstar_space *space)
{
    const elstar_mesh *mesh = space->domain->mesh;
    const int degree = space->numbering->degree;
    const int needed = MAX(degree, mesh->order) + (mesh->dimension - 1) * mesh->order - 1;
    return MIN(MAX(degree + 2, needed / 2 + 1), ELSTAR_MAX_POINTS);
}

static elstar_status add_piece(const elstar_form *form, const elstar_term *where,
                               struct piece_needs needs, element_set *elements, struct pieces *self)
{
    elstar_space *space = highest_space(form, needs);
    const bool has_rule = where->points || where->exactness;
    elstar_region_options rule = {.points = has_rule ? where->points : form->given.points,
                                  .exactness = has_rule ? where->exactness : form->given.exactness};
    REQUIRE(rule.points >= 0 && rule.points <= ELSTAR_MAX_POINTS,
            "a term has 1 to %d points per direction, not %d", ELSTAR_MAX_POINTS, rule.points);
    REQUIRE(rule.exactness >= 0 && rule.exactness <= MAX_EXACTNESS,
            "a term's exactness is 1 to %d, not %d", MAX_EXACTNESS, rule.exactness);
    if (!rule.points && elements_integrated_shape(elements)->family == ELSTAR_TENSOR)
        rule.points = MAX(default_points(space), rule.exactness / 2 + 1);
    if (needs.at_nodes && needs.space)
        rule = (elstar_region_options){.quadrature = needs.space->node_rule,
                                       .points = needs.space->numbering->degree + 1};
    struct piece *piece = &self->items[self->count];
    *piece = (struct piece){.where = where, .elements = elements};
    TRY(region_create_block(space, elements, &rule, &piece->region));
    self->count++;
    return ELSTAR_OK;
}

static elstar_status add_cells_of(const elstar_form *form, const elstar_term *where,
                                  struct piece_needs needs, const element_set *sides,
                                  struct pieces *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const element_set *all = form->domain->cells[family];
        for (int number = 0; all && number < all->shape->side_count; number++) {
            SCOPED_OBJECT element_set *cells = NULL;
            if (all->shape->sides[number].shape == sides->shape)
                TRY(domain_select_cells_of(form->domain, sides, (elstar_shape)family, number,
                                           &cells));
            if (cells)
                TRY(add_piece(form, where, needs, cells, self));
        }
    }
    return ELSTAR_OK;
}

elstar_status pieces_create(const elstar_form *form, const elstar_term *where,
                            struct piece_needs needs, struct pieces *self)
{
    const elstar_region_options region = term_region(where);
    SCOPED_ELEMENT_SETS element_set *sets[SHAPE_COUNT] = {NULL};
    TRY(domain_select(form->domain, &region, sets));
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (sets[family] && sets[family]->total_count > 0)
            TRY(where->boundary && needs.sees_cells
                    ? add_cells_of(form, where, needs, sets[family], self)
                    : add_piece(form, where, needs, sets[family], self));
    return ELSTAR_OK;
}
