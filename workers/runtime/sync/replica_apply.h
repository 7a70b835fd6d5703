/* Applies an edit that a replica sync has read, and posts its reply. For this folder. */
#pragma once
#include "queue/verdicts.h"
#include "workers/runtime/sync/replica_state.h"

/* Edits that follow one another, and the verdicts of those that need one, once asked for. */
typedef struct {
    const yard_attachment *attachment;
    bool is_hurried; /* the reader is far behind, so even quick edits are deferred */
    size_t count, verdict_count, next_verdict;
    yard_entry entries[YARD_LONGEST_PAGE];
    yard_edit_verdict verdicts[YARD_LONGEST_PAGE];
} yard_edit_batch;

static inline void yard_edit_batch_begin(yard_edit_batch *batch, const yard_attachment *attachment)
{
    batch->attachment = attachment;
    batch->is_hurried = false;
    batch->count = batch->verdict_count = batch->next_verdict = 0;
}

/* One edit being applied. */
typedef struct {
    const yard_entry *entry; /* one of its batch's */
    yard_text *outcome;
    yard_fault fault;
    yard_edit_result result;
    bool is_outdated; /* Redis would give no verdict on it */
} yard_attempt;

/* About how long it takes to parse and copy, which have no stop check. */
uint64_t yard_edit_reading_us(const yard_entry *entry);

bool yard_edit_is_skipped(const yard_replica_sync *self, yard_id edit);

/* For the replica's writer, with or without the lock. It asks for a verdict if need be. */
void yard_attempt_run(yard_replica_sync *self, yard_edit_batch *batch, yard_attempt *edit,
                      yard_patience patience);

/* With the lock: acts on the result of an attempt that was not stopped. False if the connection
 * failed, the generation ended or the replica sync halted. */
bool yard_attempt_conclude(yard_replica_sync *self, const yard_attempt *edit);

/* With the lock: offers a reply ahead of its turn, if there is memory for it. Redis records
 * it even if the edit has no client, so that the edit can no longer be skipped. */
void yard_reply_early(yard_replica_sync *self, const yard_entry *entry, const yard_text *outcome);
