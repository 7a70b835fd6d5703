/* Reading `edits`, and the checkpoint that stands for the part of it that was trimmed. */
#pragma once
#include "queue/entries.h"
#include "queue/log_position.h"
#include "queue/registration.h"

typedef struct {
    yard_entries edits;
    yard_log_position log_position;
} yard_edit_page;

/* Queues a read of the page that begins at `from`, or at the entry after it. */
void yard_edits_ask(yard_connection *connection, yard_id from, bool inclusive, size_t count);
bool yard_edits_receive(yard_connection *connection, yard_edit_page *page);

/* The ID of the last edit in the stream, or 0-0. */
bool yard_edits_find_end(yard_connection *connection, yard_id *end);

/* Whether this entry is gone from the stream with no checkpoint to stand for it. */
bool yard_edits_have_lost(yard_connection *connection, yard_id id, bool *is_lost);

/* The edits that no worker may apply, in an array that the caller frees. */
bool yard_edits_read_skipped(yard_connection *connection, yard_id **ids, size_t *count);

/* Adds an edit that changes nothing, to a full Redis too. Worlds and uploads expire by the IDs of
 * edits, so this lets them go when nobody else is editing. */
bool yard_edits_advance(yard_connection *connection);

/* Whether the checkpoint's key is there. */
bool yard_checkpoint_exists(yard_connection *connection, bool *exists);

/* The caller frees *bytes, which is NULL if there is no checkpoint. */
bool yard_checkpoint_read(yard_connection *connection, char **bytes, size_t *size);

/* Sets *granted if no other worker is writing a checkpoint. */
bool yard_checkpoint_begin(yard_connection *connection, const yard_registration *registration,
                           bool *granted);

typedef struct {
    yard_id at;
    uint64_t total;  /* bytes of edits that it stands for */
    bool trims_last; /* the entry `at` goes too, since no worker reads it again */
} yard_checkpoint_place;

/* Stores the state at entry `at` and trims the entries before it. It does nothing, and leaves
 * *stored false, if the grant was lost or a checkpoint as late is there already. */
bool yard_checkpoint_write(yard_connection *connection, const yard_registration *registration,
                           yard_checkpoint_place place, yard_bytes checkpoint, bool *stored);
