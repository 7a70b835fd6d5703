/* Lets jobs and small edits pass a slow edit.
 *
 * A replica applies edits strictly in order, so those behind a slow one are pending. Each is
 * examined, in order too, for what it touches (footprint.h). If it is small, and nothing that it
 * depends on is held, it is previewed: applied to a copy of its world, which gives the outcome and
 * version that it will have in its turn. Otherwise its world is held until it has been applied.
 * yard_replica_look_up answers a job from the preview, or tells it to wait if its world is held.
 *
 * One thread at a time may make these calls, and it need not be the replica's writer. */
#pragma once
#include "workers/replica/edit.h"
#include "workers/replica/footprint.h"

/* Until it has been examined or applied, an edit holds every world. */
void yard_pending_receive(yard_replica *replica, yard_id edit);

typedef enum {
    YARD_PENDING_UNEXAMINED, /* it may touch anything, or memory ran out */
    YARD_PENDING_EXAMINED,
    /* `outcome` is final once the replies to the earlier edits that were decided have been sent.
     * Those include every pending edit that it rests on, and all of its client's. */
    YARD_PENDING_DECIDED,
} yard_examination;

/* Examines the edit after the last one that was examined or applied. It is previewed only if
 * `patience` is not NULL. `is_next` says that every earlier edit has been applied and that the
 * caller is the writer, which it must be to tell what a saved file holds. */
yard_examination yard_pending_examine(yard_replica *replica, const yard_entry *entry,
                                      const yard_footprint *footprint,
                                      const yard_patience *patience, bool is_next,
                                      yard_text *outcome);

/* Forgets the edits that have been applied. */
void yard_pending_retire(yard_replica *replica);

/* Jobs that would wait for the edits are refused from now on. */
void yard_pending_abandon(yard_replica *replica);

/* Forgets them all. It goes with resetting or destroying a replica that has had any. */
void yard_pending_clear(yard_replica *replica);
