/* Makes objects from their initialisers, with designators and with braces that are left out. */
#include "symbolic/tracer.h"

/* The states of an object that does not exist yet, since its extent may still grow. */
struct image {
    struct state *states;
    int64_t count, capacity;
};

static void image_clear(struct image *image)
{
    free(image->states);
}

/* The way from the object of one pair of braces to the part that comes next. */
struct cursor {
    int depth;
    struct level {
        const struct type *type;
        int start, index;
    } levels[MOST_TYPE_DEPTH + 1];
};

static bool is_aggregate(const struct type *type)
{
    return type->kind > KIND_POINTER;
}

/* Only the outermost array can lack its extent. */
static bool is_past_end(const struct level *level)
{
    return level->type->count > 0 && level->index >= level->type->count;
}

static struct level part_at(const struct cursor *cursor)
{
    const struct level *level = &cursor->levels[cursor->depth];
    const struct type *type = level->type;
    if (type->kind == KIND_ARRAY)
        return (struct level){type->item, level->start + level->index * type->item->cells, 0};
    const struct member *member = &type->members[level->index];
    return (struct level){member->type, level->start + member->offset, 0};
}

static void descend(struct cursor *cursor)
{
    const struct level part = part_at(cursor);
    cursor->levels[++cursor->depth] = part;
}

static elstar_status designate(struct tracer *self, const struct syntax *designator,
                               struct level *level)
{
    struct value value = {0};
    int64_t index = 0;
    if (!designator->a)
        return type_member(self, level->type, designator->word, &level->index);
    DEMAND(level->type->kind == KIND_ARRAY, "a designator in brackets needs an array");
    TRY(self->evaluate(self, designator->a, &value));
    TRY(number_known(self, value, "a designator", &index));
    DEMAND(index >= 0 && index < (level->type->count ? level->type->count
                                                     : MOST_CELLS / level->type->item->cells),
           "the designator [%lld] is out of bounds", (long long)index);
    level->index = (int)index;
    return ELSTAR_OK;
}

static elstar_status find_part(struct tracer *self, const struct syntax *item,
                               struct cursor *cursor)
{
    cursor->depth = item->a ? 0 : cursor->depth;
    for (const struct syntax *designator = item->a; designator; designator = designator->next) {
        TRY(designate(self, designator, &cursor->levels[cursor->depth]));
        if (designator->next)
            descend(cursor);
    }
    while (cursor->depth > 0 && is_past_end(&cursor->levels[cursor->depth]))
        cursor->levels[--cursor->depth].index++;
    DEMAND(!is_past_end(&cursor->levels[cursor->depth]), "there are too many initialisers");
    return ELSTAR_OK;
}

static elstar_status append_zeros(struct tracer *self, struct image *image, const struct type *type)
{
    DEMAND(image->count + type->cells <= MOST_CELLS, "a type holds more than %d numbers",
           MOST_CELLS);
    TRY(tracer_spend(self, type->cells));
    TRY(RESERVE(image->states, image->capacity, image->count + type->cells));
    type_blank(type, EXPR_ZERO, image->states + image->count);
    image->count += type->cells;
    return ELSTAR_OK;
}

static elstar_status put(struct tracer *self, struct image *image, struct level part,
                         struct value value)
{
    TRY(value_convert(self, part.type, false, &value));
    return value_states(self, value, image->states + part.start);
}

static elstar_status fill(struct tracer *self, struct image *image, struct level whole,
                          const struct syntax *initializer);

static elstar_status fill_item(struct tracer *self, struct image *image, struct cursor *cursor,
                               const struct syntax *item)
{
    const struct level *outermost = cursor->levels;
    struct value value = {0};
    TRY(find_part(self, item, cursor));
    while (outermost->type->count == 0 &&
           image->count <= outermost->index * outermost->type->item->cells)
        TRY(append_zeros(self, image, outermost->type->item));
    if (item->b->kind == SYNTAX_BRACES) {
        const struct level part = part_at(cursor);
        TRY(tracer_spend(self, part.type->cells));
        type_blank(part.type, EXPR_ZERO, image->states + part.start);
        TRY(fill(self, image, part, item->b));
    } else {
        TRY(self->evaluate(self, item->b, &value));
        while (is_aggregate(part_at(cursor).type) && part_at(cursor).type != value.type)
            descend(cursor);
        TRY(put(self, image, part_at(cursor), value));
    }
    cursor->levels[cursor->depth].index++;
    return ELSTAR_OK;
}

static elstar_status fill(struct tracer *self, struct image *image, struct level whole,
                          const struct syntax *initializer)
{
    struct value value = {0};
    if (initializer->kind != SYNTAX_BRACES) {
        DEMAND(whole.type->kind != KIND_ARRAY, "the initialiser of an array needs braces");
        TRY(self->evaluate(self, initializer, &value));
        return put(self, image, whole, value);
    }
    const struct syntax *item = initializer->a;
    if (!is_aggregate(whole.type)) {
        DEMAND(!item || (!item->next && !item->a), "there are too many initialisers");
        return item ? fill(self, image, whole, item->b) : ELSTAR_OK;
    }
    struct cursor cursor = {0};
    cursor.levels[0] = whole;
    for (struct site outer; item; item = item->next) {
        TRY(tracer_enter(self, item, &outer));
        TRY(tracer_leave(self, outer, fill_item(self, image, &cursor, item)));
    }
    return ELSTAR_OK;
}

elstar_status place_initialize(struct tracer *self, const struct syntax *initializer,
                               const char *name, enum protection protection, struct value *place)
{
    __attribute__((cleanup(image_clear))) struct image image = {0};
    const struct type *type = place->type;
    const bool is_const = place->is_const, grows = type->kind == KIND_ARRAY && type->count == 0;
    DEMAND(type->cells > 0 || (grows && initializer), "%s has a type without a size", name);
    if (!grows && (initializer || protection == STATIC))
        TRY(append_zeros(self, &image, type));
    if (initializer)
        TRY(fill(self, &image, (struct level){type, 0, 0}, initializer));
    if (grows)
        TRY(type_array(self, type->item, image.count / type->item->cells, &type));
    return place_create(self, type, name, is_const ? CONSTANT : protection, image.states, place);
}
