/* Looks for a free motion of a linkage, by a sparse Cholesky factorisation in blocks. */
#include "space/linkage.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRIES = MOST_MOTIONS * MOST_MOTIONS };

/* Of a pivot, against the largest diagonal entry of its body. So a lever of less than 3e-7 of the
 * distance between a body's supports and joints holds nothing. */
static const long double negligible = 1e-13L;

static int64_t entry_count(const linkage *self)
{
    return (int64_t)self->motion_count * self->motion_count;
}

static int64_t key_of(const linkage *self, int64_t a, int64_t b)
{
    return a * self->body_count + b;
}

/* NULL if there is none. It is valid until the next is added. */
static long double *find_block(const linkage *self, const block_map *map, int64_t key)
{
    const table_entry *entry = table_find(&map->keys, key);
    return entry ? &map->values[entry->value * entry_count(self)] : NULL;
}

static elstar_status add_block(const linkage *self, block_map *map, int64_t key,
                               const long double *values)
{
    const int64_t entries = entry_count(self), count = map->keys.count;
    long double *block = find_block(self, map, key);
    if (block) {
        for (int64_t i = 0; i < entries; i++)
            block[i] += values[i];
        return ELSTAR_OK;
    }
    TRY(RESERVE(map->values, map->capacity, (count + 1) * entries));
    memcpy(&map->values[count * entries], values, (size_t)entries * sizeof *values);
    return table_add(&map->keys, key, count);
}

static void block_map_clear(block_map *map)
{
    table_clear(&map->keys);
    free(map->values);
    *map = (block_map){0};
}

void linkage_clear(linkage *self)
{
    block_map_clear(&self->diagonals);
    block_map_clear(&self->couplings);
}

static elstar_status add_product(const linkage *self, block_map *map, int64_t key, int sign,
                                 const linkage_term *left, const linkage_term *right)
{
    const int n = self->motion_count;
    long double product[MOST_ENTRIES] = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            product[i * n + j] = sign * (long double)left->factors[i] * right->factors[j];
    return add_block(self, map, key, product);
}

elstar_status linkage_add(linkage *self, const linkage_term *first, const linkage_term *second)
{
    if (!second || second->body == first->body) {
        linkage_term own = *first;
        for (int i = 0; second && i < self->motion_count; i++)
            own.factors[i] -= second->factors[i];
        return add_product(self, &self->diagonals, key_of(self, own.body, own.body), 1, &own, &own);
    }
    const linkage_term *a = first->body < second->body ? first : second;
    const linkage_term *b = a == first ? second : first;
    TRY(add_product(self, &self->diagonals, key_of(self, a->body, b->body), 1, a, a));
    TRY(add_product(self, &self->diagonals, key_of(self, b->body, a->body), 1, b, b));
    return add_product(self, &self->couplings, key_of(self, a->body, b->body), -1, a, b);
}

/* ---- Ranks ---- */

static elstar_status pack_blocks(const linkage *self, const block_map *map, struct payload *payload)
{
    for (int64_t i = 0; i < map->keys.count; i++) {
        TRY(PAYLOAD_ADD_WORDS(payload, map->keys.entries[i].key));
        TRY(payload_add(payload, &map->values[i * entry_count(self)],
                        (size_t)entry_count(self) * sizeof *map->values));
    }
    return ELSTAR_OK;
}

static elstar_status share_blocks(const linkage *self, block_map *map, elstar_team *team,
                                  elstar_status before)
{
    SCOPED_PAYLOAD struct payload payload = {0};
    TRY(team_gather(team, before == ELSTAR_OK ? pack_blocks(self, map, &payload) : before,
                    &payload));
    block_map_clear(map);
    elstar_status status = ELSTAR_OK;
    for (const int64_t *next = payload.words;
         status == ELSTAR_OK && payload.count > 0 && next < payload.words + payload.count;) {
        const int64_t key = *next++;
        long double block[MOST_ENTRIES];
        payload_take(&next, block, (size_t)entry_count(self) * sizeof *block);
        status = add_block(self, map, key, block);
    }
    return team_agree(team, status);
}

elstar_status linkage_share(linkage *self, elstar_team *team, elstar_status added)
{
    if (!team)
        return added;
    TRY(share_blocks(self, &self->diagonals, team, added));
    return share_blocks(self, &self->couplings, team, ELSTAR_OK);
}

/* ---- Elimination ---- */

typedef struct body_state {
    long double scale; /* the largest diagonal entry before the elimination */
    int64_t degree;    /* its neighbours that are left */
    bool eliminated;
} body_state;

typedef struct elimination {
    linkage *equations;
    body_state *bodies;
    long double *blocks; /* [body][entry]: the diagonal ones */
    table neighbours;    /* also those that are eliminated */
} elimination;

static void elimination_clear(elimination *self)
{
    free(self->bodies);
    free(self->blocks);
    table_clear(&self->neighbours);
}

static long double *own_block(const elimination *self, int64_t body)
{
    return &self->blocks[body * entry_count(self->equations)];
}

static elstar_status add_neighbours(elimination *self, int64_t a, int64_t b)
{
    self->bodies[a].degree++;
    self->bodies[b].degree++;
    TRY(table_add(&self->neighbours, a, b));
    return table_add(&self->neighbours, b, a);
}

/* Adds a body's equations with another, as if that stood still, to its own block. */
static void take_equations(elimination *self, int64_t body, int64_t other)
{
    const linkage *equations = self->equations;
    const long double *from =
        find_block(equations, &equations->diagonals, key_of(equations, body, other));
    long double *block = own_block(self, body);
    for (int64_t i = 0; from && i < entry_count(equations); i++)
        block[i] += from[i];
    for (int i = 0; i < equations->motion_count; i++)
        self->bodies[body].scale =
            fmaxl(self->bodies[body].scale, block[i * equations->motion_count + i]);
}

/* Fills the lower triangle of the body's Cholesky factor. Returns the first motion without a pivot,
 * or -1. */
static int factorise(const elimination *self, int64_t body, long double *factor)
{
    const int n = self->equations->motion_count;
    const long double *block = own_block(self, body);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            long double sum = block[i * n + j];
            for (int k = 0; k < j; k++)
                sum -= factor[i * n + k] * factor[j * n + k];
            if (j == i && !(sum > negligible * self->bodies[body].scale))
                return i;
            factor[i * n + j] = j == i ? sqrtl(sum) : sum / factor[j * n + j];
        }
    return -1;
}

/* A body that is held by itself, or by such bodies, holds its neighbours as a support would. That
 * settles most linkages without any fill. */
static elstar_status eliminate_held(elimination *self)
{
    const int64_t body_count = self->equations->body_count;
    SCOPED int64_t *pending = NULL;
    TRY(ALLOCATE(pending, body_count + self->neighbours.count));
    int64_t count = 0;
    for (; count < body_count; count++) {
        self->bodies[count].scale = 1; /* so that rounding alone holds nothing */
        take_equations(self, count, count);
        pending[count] = count;
    }
    while (count > 0) {
        const int64_t body = pending[--count];
        long double factor[MOST_ENTRIES] = {0};
        if (self->bodies[body].eliminated || factorise(self, body, factor) >= 0)
            continue;
        self->bodies[body].eliminated = true;
        for (const table_entry *next = table_find(&self->neighbours, body); next;
             next = table_next(&self->neighbours, next)) {
            take_equations(self, next->value, body);
            self->bodies[next->value].degree--;
            pending[count++] = next->value;
        }
    }
    return ELSTAR_OK;
}

/* A neighbour of the body that is being eliminated, with L⁻¹ times their coupling. */
typedef struct front_block {
    int64_t body;
    long double values[MOST_ENTRIES];
} front_block;

static void solve_coupling(const linkage *equations, int64_t body, const long double *factor,
                           front_block *own)
{
    const int n = equations->motion_count;
    const long double *coupling =
        find_block(equations, &equations->couplings,
                   key_of(equations, MIN(body, own->body), MAX(body, own->body)));
    for (int i = 0; coupling && i < n; i++)
        for (int j = 0; j < n; j++) {
            long double sum = coupling[body < own->body ? i * n + j : j * n + i];
            for (int k = 0; k < i; k++)
                sum -= factor[i * n + k] * own->values[k * n + j];
            own->values[i * n + j] = sum / factor[i * n + i];
        }
}

/* For a->body <= b->body. */
static elstar_status update_block(elimination *self, const front_block *a, const front_block *b)
{
    linkage *equations = self->equations;
    const int n = equations->motion_count;
    long double change[MOST_ENTRIES] = {0};
    long double *target = a == b ? own_block(self, a->body) : change;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                target[i * n + j] -= a->values[k * n + i] * b->values[k * n + j];
    if (a == b)
        return ELSTAR_OK;
    const int64_t key = key_of(equations, a->body, b->body);
    if (!find_block(equations, &equations->couplings, key))
        TRY(add_neighbours(self, a->body, b->body));
    return add_block(equations, &equations->couplings, key, change);
}

static elstar_status eliminate(elimination *self, int64_t body, const long double *factor)
{
    SCOPED front_block *front = NULL;
    TRY(ALLOCATE(front, self->bodies[body].degree));
    self->bodies[body].eliminated = true;
    int64_t count = 0;
    for (const table_entry *next = table_find(&self->neighbours, body); next;
         next = table_next(&self->neighbours, next))
        if (!self->bodies[next->value].eliminated) {
            self->bodies[next->value].degree--;
            front[count].body = next->value;
            solve_coupling(self->equations, body, factor, &front[count++]);
        }
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            if (front[i].body <= front[j].body)
                TRY(update_block(self, &front[i], &front[j]));
    return ELSTAR_OK;
}

/* Or -1 if no body is left. */
static int64_t least_degree(const elimination *self)
{
    int64_t least = -1;
    for (int64_t body = 0; body < self->equations->body_count; body++)
        if (!self->bodies[body].eliminated && (least < 0 || self->bodies[body].degree < least))
            least = self->bodies[body].degree;
    return least;
}

/* Each sweep takes the bodies with few neighbours, which keeps the fill small. */
static elstar_status eliminate_rest(elimination *self, int64_t *free_body, int *motion)
{
    for (int64_t least = least_degree(self); least >= 0; least = least_degree(self))
        for (int64_t body = 0; body < self->equations->body_count; body++) {
            if (self->bodies[body].eliminated || self->bodies[body].degree > least + 1 + least / 4)
                continue;
            long double factor[MOST_ENTRIES] = {0};
            *motion = factorise(self, body, factor);
            if (*motion >= 0) {
                *free_body = body;
                return ELSTAR_OK;
            }
            TRY(eliminate(self, body, factor));
        }
    return ELSTAR_OK;
}

elstar_status linkage_find_free(linkage *self, int64_t *body, int *motion)
{
    *body = -1;
    __attribute__((cleanup(elimination_clear))) elimination state = {.equations = self};
    TRY(ALLOCATE(state.bodies, self->body_count));
    TRY(ALLOCATE(state.blocks, self->body_count * entry_count(self)));
    for (int64_t i = 0; i < self->couplings.keys.count; i++) {
        const int64_t key = self->couplings.keys.entries[i].key;
        TRY(add_neighbours(&state, key / self->body_count, key % self->body_count));
    }
    TRY(eliminate_held(&state));
    for (int64_t i = 0; i < state.neighbours.count; i++) {
        const table_entry *pair = &state.neighbours.entries[i];
        if (!state.bodies[pair->value].eliminated)
            take_equations(&state, pair->key, pair->value);
    }
    return eliminate_rest(&state, body, motion);
}
