/* The outcomes that a vector's values depend on. */
#include "exec/history.h"

/* It stands for one outcome, or for two older nodes. Once settled it holds neither. */
struct history_node {
    object base;
    struct ledger *ledger;
    struct history_node *next; /* in the ledger */
    struct outcome *outcome;
    struct history_node *parents[2];
    struct outcome *failed; /* the earliest, or NULL; a reference once the node is settled */
    bool settled;
    atomic_bool good; /* settled without a failure; read without the ledger's lock */
};

static void node_clear(void *self)
{
    const struct history_node *node = self;
    object_release(node->failed);
}

/* From its outcome, or from what is known of its parents. */
static void find_failure(struct history_node *node)
{
    if (node->outcome) {
        node->failed = outcome_has_failed(node->outcome) ? node->outcome : NULL;
        return;
    }
    struct outcome *first = node->parents[0]->failed, *second = node->parents[1]->failed;
    node->failed = first && (!second || first->serial < second->serial) ? first : second;
}

static void settle_finished(struct ledger *ledger)
{
    for (struct history_node *node = ledger->first;
         node && (!node->outcome || atomic_load(&node->outcome->unfinished) == 0);
         node = ledger->first) {
        find_failure(node);
        object_retain(node->failed);
        node->settled = true;
        node->good = !node->failed;
        object_release(TAKE(node->outcome));
        object_release(TAKE(node->parents[0]));
        object_release(TAKE(node->parents[1]));
        ledger->first = node->next;
        object_release(node);
    }
}

void ledger_settle(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    settle_finished(ledger);
    pthread_mutex_unlock(&ledger->lock);
}

/* Replaces the history by a new node, for the outcome or else for itself and the other node. */
static elstar_status extend(struct history *history, struct ledger *ledger, struct outcome *outcome,
                            struct history_node *other)
{
    struct history_node *node = NULL;
    TRY(OBJECT_CREATE(node, node_clear));
    node->ledger = ledger;
    node->outcome = object_retain(outcome);
    node->parents[0] = history->node;
    node->parents[1] = object_retain(other);
    history->node = object_retain(node);
    pthread_mutex_lock(&ledger->lock);
    *(ledger->first ? &ledger->last->next : &ledger->first) = node;
    ledger->last = node;
    settle_finished(ledger);
    pthread_mutex_unlock(&ledger->lock);
    return ELSTAR_OK;
}

elstar_status history_begin(struct history *history, struct ledger *ledger, struct outcome *outcome)
{
    history_clear(history);
    return extend(history, ledger, outcome, NULL);
}

void history_clear(struct history *history)
{
    object_release(TAKE(history->node));
}

static bool is_good(const struct history *history)
{
    return !history->node || history->node->good;
}

elstar_status history_merge(struct history *history, const struct history *other)
{
    if (is_good(other) || other->node == history->node)
        return ELSTAR_OK;
    if (!is_good(history)) {
        REQUIRE(history->node->ledger == other->node->ledger,
                "vector: it belongs to another runtime than what it is used with");
        return extend(history, other->node->ledger, NULL, other->node);
    }
    history_clear(history);
    history->node = object_retain(other->node);
    return ELSTAR_OK;
}

elstar_status history_check(const struct history *history)
{
    const struct history_node *wanted = history->node;
    if (is_good(history))
        return ELSTAR_OK;
    struct ledger *ledger = wanted->ledger;
    pthread_mutex_lock(&ledger->lock);
    settle_finished(ledger);
    for (struct history_node *node = ledger->first; !wanted->settled && node != wanted->next;
         node = node->next)
        find_failure(node);
    const elstar_status status = wanted->failed ? outcome_report(wanted->failed) : ELSTAR_OK;
    pthread_mutex_unlock(&ledger->lock);
    return status;
}
