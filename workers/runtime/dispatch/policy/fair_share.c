#include "workers/runtime/dispatch/policy/fair_share.h"

#include <math.h>

/* How far from its parent's clock a share can be. The bound on a lead keeps a share that ran while
 * its siblings could not from paying for it for long. */
enum { MAX_LAG_US = 2 * YARD_QUANTUM_US, MAX_LEAD_US = 250000 };

void yard_share_init(yard_share *share, yard_share *parent, unsigned weight)
{
    *share = (yard_share){.parent = parent, .weight = weight, .time_us = -INFINITY};
    TAILQ_INIT(&share->children);
    TAILQ_INIT(&share->turns);
}

/* The search starts from the end, where a share that has just run belongs. */
static void insert_share(yard_share *share)
{
    struct yard_share_list *list = &share->parent->children;
    yard_share *first = TAILQ_FIRST(list);
    if (!first || share->time_us < first->time_us) {
        TAILQ_INSERT_HEAD(list, share, in_parent);
        return;
    }
    yard_share *before = TAILQ_LAST(list, yard_share_list);
    while (before->time_us > share->time_us)
        before = TAILQ_PREV(before, yard_share_list, in_parent);
    TAILQ_INSERT_AFTER(list, before, share, in_parent);
}

/* A turn is either new, and goes last, or has run, and goes near the front. */
static void enqueue(yard_turn *turn)
{
    struct yard_turn_list *list = &turn->share->turns;
    const yard_turn *last = TAILQ_LAST(list, yard_turn_list);
    if (!last || last->order < turn->order) {
        TAILQ_INSERT_TAIL(list, turn, in_share);
    } else {
        yard_turn *after = TAILQ_FIRST(list);
        while (after->order < turn->order)
            after = TAILQ_NEXT(after, in_share);
        TAILQ_INSERT_BEFORE(after, turn, in_share);
    }
    for (yard_share *share = turn->share; share; share = share->parent)
        if (share->queued++ == 0 && share->parent)
            insert_share(share);
}

static void dequeue(yard_turn *turn)
{
    TAILQ_REMOVE(&turn->share->turns, turn, in_share);
    for (yard_share *share = turn->share; share; share = share->parent)
        if (--share->queued == 0 && share->parent)
            TAILQ_REMOVE(&share->parent->children, share, in_parent);
}

static void join(yard_share *leaf)
{
    for (yard_share *share = leaf; share; share = share->parent) {
        if (share->joined++ > 0 || !share->parent)
            continue;
        share->parent->active_weight += share->weight;
        share->time_us = fmax(share->time_us, share->parent->clock_us - MAX_LAG_US);
    }
}

static void leave(yard_share *leaf)
{
    for (yard_share *share = leaf; share; share = share->parent)
        if (--share->joined == 0 && share->parent)
            share->parent->active_weight -= share->weight;
}

void yard_turn_move(yard_turn *turn, yard_share *leaf, bool is_queued)
{
    is_queued = is_queued && leaf;
    if (turn->share == leaf && turn->is_queued == is_queued)
        return;
    if (turn->is_queued)
        dequeue(turn);
    if (turn->share != leaf) {
        join(leaf);
        leave(turn->share);
    }
    turn->share = leaf;
    turn->is_queued = is_queued;
    if (is_queued)
        enqueue(turn);
}

void yard_share_charge(yard_share *leaf, uint64_t used_us)
{
    double weighted_us = (double)used_us * YARD_FULL_WEIGHT;
    for (yard_share *share = leaf, *parent; (parent = share->parent); share = parent) {
        if (share->queued > 0)
            TAILQ_REMOVE(&parent->children, share, in_parent);
        share->time_us += weighted_us / share->weight;
        const yard_share *next = TAILQ_FIRST(&parent->children);
        double least_us = next ? fmin(next->time_us, share->time_us) : share->time_us;
        double fair_us = weighted_us / parent->active_weight;
        parent->clock_us = fmax(parent->clock_us + fair_us / 2, least_us);
        share->time_us = fmin(fmax(share->time_us, parent->clock_us - MAX_LAG_US),
                              parent->clock_us + MAX_LEAD_US);
        if (share->queued > 0)
            insert_share(share);
    }
}

yard_turn *yard_share_first(const yard_share *share, yard_turn_filter *accepts, void *context)
{
    yard_turn *turn = TAILQ_FIRST(&share->turns);
    while (turn && !accepts(turn, context))
        turn = TAILQ_NEXT(turn, in_share);
    for (const yard_share *child = TAILQ_FIRST(&share->children); child && !turn;
         child = TAILQ_NEXT(child, in_parent))
        turn = yard_share_first(child, accepts, context);
    return turn;
}

double yard_share_lead_us(const yard_share *share, const yard_share *other)
{
    while (share->parent != other->parent) {
        share = share->parent;
        other = other->parent;
    }
    return share == other ? 0 : share->time_us - other->time_us;
}
