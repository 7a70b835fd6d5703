/* Hierarchical fair queueing of CPU time, by virtual time. It has no threads or clock.
 *
 * Shares form a tree. Each has a virtual time: the CPU time charged to it, over its weight. Among
 * siblings, the least is served first. Their parent's virtual clock follows that least time. No
 * share is ever far behind the clock, so none banks credit; but one that was idle starts far enough
 * behind to displace one that is running. The clock also never runs at under half the rate of a
 * fair share, or a stream of new shares would starve the old.
 *
 * Work is a *turn*, in a leaf. A turn that has joined is either queued or running. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

enum {
    YARD_FULL_WEIGHT = 9,   /* at which virtual time passes as CPU time does */
    YARD_QUANTUM_US = 2000, /* of virtual time, by which a share may lead before it is displaced */
};

/* A zeroed one has not joined. */
typedef struct yard_turn {
    struct yard_share *share;
    uint64_t order; /* the least is first in its leaf; of equals, the last to be queued */
    bool is_queued;
    TAILQ_ENTRY(yard_turn) in_share;
} yard_turn;

typedef struct yard_share {
    struct yard_share *parent;
    unsigned weight, active_weight; /* its own, and that of its children that have turns */
    double time_us, clock_us;       /* its own, and the clock of its children */
    size_t joined, queued;          /* turns, at any depth */
    TAILQ_ENTRY(yard_share) in_parent;
    TAILQ_HEAD(yard_share_list, yard_share) children; /* with queued turns, the least time first */
    TAILQ_HEAD(yard_turn_list, yard_turn) turns;      /* that are queued, in a leaf */
} yard_share;

/* The root has no parent. A share with no turns may be freed at any time. */
void yard_share_init(yard_share *share, yard_share *parent, unsigned weight);

/* Moves the turn to a leaf, or out of the tree if that is NULL. */
void yard_turn_move(yard_turn *turn, yard_share *leaf, bool is_queued);

/* Charges a leaf that has a turn, and the shares above it. */
void yard_share_charge(yard_share *leaf, uint64_t used_us);

typedef bool yard_turn_filter(const yard_turn *turn, void *context);

/* The first queued turn under the share that the filter accepts, or NULL. */
yard_turn *yard_share_first(const yard_share *share, yard_turn_filter *accepts, void *context);

/* How far `share` is ahead of `other`, which is as deep, where their branches part. */
double yard_share_lead_us(const yard_share *share, const yard_share *other);

static inline bool yard_share_displaces(const yard_share *queued, const yard_share *running)
{
    return yard_share_lead_us(running, queued) >= YARD_QUANTUM_US;
}
