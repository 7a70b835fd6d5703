/* Jobs that wait for a resource (maps/base/scheduler.h), for edits or for memory. Every call needs
 * the lock.
 *
 * A job that waits for navigation data unwinds and is *parked*, with no thread. One that waits in
 * the middle of a step keeps its thread. Neither has a slot, and the resource's owner runs on the
 * share of whichever of them is due first, if that is due before its own. */
#pragma once
#include "workers/runtime/dispatch/pool/state.h"

void yard_waits_own(yard_runner *runner, yard_hash key);
void yard_waits_disown(yard_runner *runner, yard_hash key);

/* On the runner's own thread: returns when it has a slot again. */
void yard_waits_await(yard_runner *runner, yard_hash key);

/* Parks the job, or queues it if the resource has been made meanwhile. */
void yard_waits_park_on(yard_pool *pool, yard_claimed_job *claimed, yard_hash key, uint64_t now_us);

/* Parks the job if it must wait for edits or memory, and otherwise queues it. */
void yard_waits_park(yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us);

/* Ends the waits of jobs that are over or have their edits and memory, and chooses who pays for
 * each owner. Rebalance the slots afterwards. */
void yard_waits_review(yard_pool *pool, uint64_t now_us);
