/* How far a partition's edit log has been answered and trimmed, from the hash `state`. A reader
 * asks for it just after a page of edits, to tell a gap that was trimmed from one that was lost. */
#pragma once
#include "queue/connection.h"
#include "queue/token.h"

typedef struct {
    yard_token epoch;          /* empty until a worker has joined */
    yard_id answered;          /* every edit up to this one has had its reply */
    yard_id checkpoint;        /* the entries before this one are trimmed, not lost */
    uint64_t checkpoint_total; /* bytes of edits that the checkpoint stands for */
    uint64_t checkpoint_size;
    uint64_t losses; /* how many records of loss have been stored */
} yard_log_position;

/* Queues a read, so that it can share a round trip. */
void yard_log_position_ask(yard_connection *connection);
bool yard_log_position_receive(yard_connection *connection, yard_log_position *log_position);

/* Whether it explains why an edit is not in the stream. It must be read after the stream was, as a
 * trim may come between the two. */
static inline bool yard_log_position_has_trimmed(const yard_log_position *log_position,
                                                 yard_id edit)
{
    return yard_id_compare(edit, log_position->checkpoint) <= 0;
}
