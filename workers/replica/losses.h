/* Worlds that have lost edits, as when Redis restarts without the end of a stream. Their jobs get
 * `version_lost`; edits are not affected.
 *
 * A loss names the version that a world had, and the hash of its content then. It ends at the first
 * version from that one on that has the same content, as when the game has sent its edits again, or
 * that deletes the world, makes it anew or accepts it, other than by a replay. A fork takes on its
 * parent's loss. Workers share losses through Redis, and each works out for itself when they end.
 *
 * Losses are found by the same rule: before a reload every world is given one, and replaying the
 * edits that Redis still has ends those that are not real.
 *
 * A client that was told of a loss, and then names a later edit in `after`, is answered, unless it
 * is a YARD_REPLAYING_CLIENT. That it was told is recorded like a loss, whose version is the
 * partition's last edit at the time.
 *
 * Only the replica's writer may make these calls. False means that memory ran out. */
#pragma once
#include "maps/base/loss.h"
#include "workers/replica/replica.h"

/* The steps of a reload: before the reset, after the checkpoint is installed, and at the end.
 * `settled` is what the replica's was before the reset. The last sets *count to the losses of
 * worlds that exist. */
bool yard_losses_presume(yard_replica *replica);
void yard_losses_pass_checkpoint(yard_replica *replica);
bool yard_losses_conclude(yard_replica *replica, yard_id settled, size_t *count);

/* Ends those whose version is this edit, which was skipped and so never acknowledged. */
void yard_losses_withdraw(yard_replica *replica, yard_id edit);

/* Takes in what Redis has. */
bool yard_losses_merge(yard_replica *replica, const yard_loss_record *records, size_t count);

/* A loss outlives its world in case a worker's settings bring that back. This ends such losses,
 * but for `max_kept` of them and those of the worlds that `is_wanted`. */
void yard_losses_limit_absent(yard_replica *replica, size_t max_kept,
                              bool (*is_wanted)(const void *context, const char *world),
                              const void *context);

/* How many worlds have a loss, those that are gone included. If any has, `example` names one. */
size_t yard_losses_count_open(yard_replica *replica, yard_name *example);

typedef YARD_ARRAY(yard_loss_record) yard_loss_records;

/* Appends what Redis must be told, and takes it as done. */
bool yard_losses_take_changes(yard_replica *replica, yard_loss_records *changes);
