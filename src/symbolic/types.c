/* The types of a run, each made once. */
#include <string.h>

#include "symbolic/tracer.h"

void types_start(struct tracer *self)
{
    for (int kind = 0; kind < KIND_POINTER; kind++)
        self->basic[kind] = (struct type){.kind = (enum kind)kind,
                                          .number = kind,
                                          .cells = kind != KIND_VOID,
                                          .bytes = kind_bytes((enum kind)kind)};
}

static elstar_status add_type(struct tracer *self, struct type model, struct type **type)
{
    TRY(tracer_spend(self, 10));
    TRY(RESERVE(self->types, self->type_capacity, self->type_count + 1));
    TRY(KEEP(&self->arena, *type, 1));
    **type = model;
    (*type)->number = KIND_POINTER + (int)self->type_count;
    self->types[self->type_count++] = *type;
    return ELSTAR_OK;
}

static elstar_status derive_type(struct tracer *self, struct type model, const struct type **type)
{
    const int64_t way = model.kind == KIND_POINTER ? model.to_const : 2 + model.count;
    const int64_t key = way << 32 | model.item->number;
    const table_entry *known = table_find(&self->derived_types, key);
    struct type *made = known ? self->types[known->value] : NULL;
    if (!known) {
        TRY(add_type(self, model, &made));
        TRY(table_add(&self->derived_types, key, self->type_count - 1));
    }
    *type = made;
    return ELSTAR_OK;
}

static elstar_status check_size(struct tracer *self, int depth, int64_t cells)
{
    DEMAND(depth <= MOST_TYPE_DEPTH, "a type is nested more than %d deep", MOST_TYPE_DEPTH);
    DEMAND(cells <= MOST_CELLS, "a type holds more than %d numbers", MOST_CELLS);
    return ELSTAR_OK;
}

elstar_status type_pointer(struct tracer *self, const struct type *item, bool to_const,
                           const struct type **type)
{
    struct type model = {KIND_POINTER, .cells = 1, .to_const = to_const, .item = item};
    model.depth = item->kind == KIND_STRUCT ? 1 : item->depth + 1;
    model.bytes = kind_bytes(KIND_POINTER);
    TRY(check_size(self, model.depth, 1));
    return derive_type(self, model, type);
}

elstar_status type_array(struct tracer *self, const struct type *item, int64_t extent,
                         const struct type **type)
{
    DEMAND(item->cells > 0, "the items of an array have a type without a size");
    TRY(check_size(self, item->depth + 1, MIN(extent, MOST_CELLS + 1) * item->cells));
    const struct type model = {.kind = KIND_ARRAY,
                               .cells = (int)extent * item->cells,
                               .depth = item->depth + 1,
                               .bytes = extent * item->bytes,
                               .count = (int)extent,
                               .item = item};
    return derive_type(self, model, type);
}

static int64_t member_key(const struct type *type, const struct word *word)
{
    return (int64_t)(((uint64_t)(uintptr_t)word ^ (uint64_t)type->number << 40) | UINT64_C(1)
                                                                                      << 63);
}

/* Members are in the table of types too, under negative keys. */
static int find_member(const struct tracer *self, const struct type *type, const struct word *word)
{
    for (const table_entry *entry = table_find(&self->derived_types, member_key(type, word)); entry;
         entry = table_next(&self->derived_types, entry))
        if (entry->value < type->count && type->members[entry->value].word == word)
            return (int)entry->value;
    return -1;
}

elstar_status type_member(struct tracer *self, const struct type *type, const struct word *word,
                          int *index)
{
    DEMAND(type->kind == KIND_STRUCT && type->cells > 0, "what is before .%s is not a struct",
           word->text);
    *index = find_member(self, type, word);
    DEMAND(*index >= 0, "the struct has no member %s", word->text);
    return ELSTAR_OK;
}

static elstar_status lay_out(struct tracer *self, const struct syntax *members, struct type *type)
{
    int count = 0, cells = 0;
    for (const struct syntax *node = members; node; node = node->next)
        count++;
    TRY(KEEP(&self->arena, type->members, count));
    for (const struct syntax *node = members; node; node = node->next) {
        const struct word *word = node->symbol->word;
        struct value member = {0};
        TRY(type_resolve(self, node->symbol->spec, &member));
        REQUIRE_AT(node->site, member.type->cells > 0, "%s has a type without a size", word->text);
        REQUIRE_AT(node->site, find_member(self, type, word) < 0, "%s is declared twice",
                   word->text);
        TRY(table_add(&self->derived_types, member_key(type, word), type->count));
        type->members[type->count++] = (struct member){word, member.type, cells, member.is_const};
        cells += member.type->cells;
        type->bytes += member.type->bytes;
        type->depth = MAX(type->depth, member.type->depth + 1);
        TRY(check_size(self, type->depth, cells));
    }
    type->cells = cells;
    return ELSTAR_OK;
}

/* A pointer or a typedef may name a struct before it is complete. */
static elstar_status find_struct(struct tracer *self, const struct symbol *symbol,
                                 const struct type **type)
{
    struct value *slot = slot_of(self, symbol);
    struct type *made = NULL;
    if (!slot->type) {
        TRY(add_type(self, (struct type){.kind = KIND_STRUCT}, &made));
        slot->type = made;
    }
    *type = slot->type;
    return ELSTAR_OK;
}

elstar_status type_define(struct tracer *self, const struct symbol *symbol)
{
    const struct type *type = NULL;
    TRY(find_struct(self, symbol, &type));
    return lay_out(self, symbol->body, self->types[type->number - KIND_POINTER]);
}

/* The extent of an array, which is 0 for []. */
static elstar_status find_extent(struct tracer *self, const struct spec *spec, int64_t *extent)
{
    struct value value = {0};
    *extent = 0;
    if (!spec->detail)
        return ELSTAR_OK;
    TRY(self->evaluate(self, spec->detail, &value));
    TRY(number_known(self, value, "the extent of an array", extent));
    DEMAND(*extent > 0, "the extent of an array is %lld", (long long)*extent);
    return check_size(self, 0, *extent);
}

static elstar_status resolve(struct tracer *self, const struct spec *spec, int depth,
                             struct value *value)
{
    struct value item = {0};
    int64_t extent = 0;
    TRY(check_size(self, depth, 0));
    TRY(tracer_spend(self, 1));
    *value = (struct value){.type = &self->basic[spec->kind], .is_const = spec->is_const};
    switch (spec->form) {
    case SPEC_BASIC:
        return ELSTAR_OK;
    case SPEC_STRUCT:
        return find_struct(self, spec->symbol, &value->type);
    case SPEC_NAMED:
        item = *slot_of(self, spec->symbol);
        DEMAND(item.type, "the typedef of %s has been skipped", spec->symbol->word->text);
        value->type = item.type;
        value->is_const |= item.is_const;
        return ELSTAR_OK;
    case SPEC_POINTER:
        TRY(resolve(self, spec->item, depth + 1, &item));
        return type_pointer(self, item.type, item.is_const, &value->type);
    case SPEC_ARRAY:
        TRY(resolve(self, spec->item, depth + 1, &item));
        TRY(find_extent(self, spec, &extent));
        value->is_const = item.is_const;
        return type_array(self, item.type, extent, &value->type);
    default:
        return REFUSE("pointers to functions are not supported");
    }
}

elstar_status type_resolve(struct tracer *self, const struct spec *spec, struct value *value)
{
    return resolve(self, spec, 0, value);
}

elstar_status type_of_parameter(struct tracer *self, const struct spec *spec, struct value *value)
{
    TRY(type_resolve(self, spec->form == SPEC_ARRAY ? spec->item : spec, value));
    if (spec->form != SPEC_ARRAY && value->type->kind != KIND_ARRAY)
        return ELSTAR_OK;
    const struct type *item = spec->form == SPEC_ARRAY ? value->type : value->type->item;
    TRY(type_pointer(self, item, value->is_const, &value->type));
    value->is_const = false;
    return ELSTAR_OK;
}

bool types_agree(const struct type *a, const struct type *b)
{
    for (; a != b; a = a->item, b = b->item)
        if (a->kind != b->kind || !a->item || a->count != b->count)
            return false;
    return true;
}

void type_blank(const struct type *type, expr unset, struct state *states)
{
    if (type->kind <= KIND_POINTER)
        *states = (struct state){type->kind, 0, unset};
    for (int i = 0; i < type->count; i++)
        if (type->kind == KIND_ARRAY)
            type_blank(type->item, unset, states + i * type->item->cells);
        else
            type_blank(type->members[i].type, unset, states + type->members[i].offset);
}

const char *type_describe(const struct type *type, char *text, size_t bytes)
{
    static const char *const names[] = {
        "void",        "bool",     "char",  "unsigned char", "short", "unsigned short",
        "int",         "unsigned", "long",  "unsigned long", "float", "double",
        "pointer to ", "",         "struct"};
    *text = '\0';
    for (; type; type = type->item) {
        const size_t used = strlen(text);
        if (type->kind == KIND_ARRAY)
            snprintf(text + used, bytes - used, "array [%d] of ", type->count);
        else
            snprintf(text + used, bytes - used, "%s", names[type->kind]);
    }
    return text;
}
