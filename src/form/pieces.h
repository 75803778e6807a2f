/* The elements of a term, in pieces that each suit one kernel. */
#ifndef ELSTAR_FORM_PIECES_H
#define ELSTAR_FORM_PIECES_H

#include "form/form.h"

struct piece {
    const elstar_term *where;
    element_set *elements; /* the region's */
    elstar_region *region;
    /* If not NULL, sides have the parameters of their cells, and these groups by cell. */
    const int *cell_groups;
};

struct pieces {
    int count;
    struct piece items[SHAPE_COUNT * MAX_SIDES];
};

void pieces_clear(struct pieces *self);
#define SCOPED_PIECES __attribute__((cleanup(pieces_clear)))

/* What decides the elements and their points, beside the term. */
struct piece_needs {
    elstar_space *space; /* whose degree the quadrature must serve too; may be NULL */
    bool at_nodes;       /* the points are that space's nodes */
    bool sees_cells;     /* sides need their cells */
    elstar_space *known; /* the highest of the known fields that are read, or NULL */
};

/* Adds to `needs` what it takes to evaluate the roots. */
elstar_status pieces_note_needs(const elstar_form *form, const symbols *all, int count,
                                const expr *roots, struct piece_needs *needs);

/* It borrows `where`. Shapes that no rank has are left out. */
elstar_status pieces_create(const elstar_form *form, const elstar_term *where,
                            struct piece_needs needs, struct pieces *self);

elstar_region_options term_region(const elstar_term *where);

static inline int64_t piece_cell(const struct piece *self, int64_t element)
{
    const element_set *elements = self->elements;
    const int64_t member = elements->members ? elements->members[element] : element;
    return elements->of_sides ? side_cell(member) : member;
}

#endif
