/* The in-flight table: a channel's requests by stage. A request goes from unsent to sent, and back
 * if it must go again. An edit that succeeds then stays in the journal, in case Redis loses it.
 * The table knows nothing of Redis. */
#pragma once
#include "sdk/client/edited_worlds.h"
#include "sdk/client/mailbox.h"

/* One limit for the journals of all of a client's partitions. */
typedef struct {
    size_t max_bytes;
    atomic_size_t bytes;
} yard_journal_budget;

typedef struct {
    yard_mailbox *mailbox;
    size_t partition;
    yard_journal_budget *budget;
    size_t journal_bytes;
    yard_client_requests stages[YARD_STAGE_COUNT];       /* each in the order of submission */
    LIST_HEAD(, yard_client_request) open[YARD_BUCKETS]; /* by number; all but the journal */
    size_t sent_edits;
    size_t replays;       /* open edits that the game already has a result for */
    uint64_t last_replay; /* the highest number among them */
    yard_edited_worlds worlds;
} yard_in_flight;

/* A for loop's header. Its body may move or end the current request, and no other. */
#define YARD_EACH_REQUEST(request, list)                                                           \
    yard_client_request *next_, *(request) = TAILQ_FIRST(list);                                    \
    (request) && (next_ = TAILQ_NEXT(request, in_stage), true);                                    \
    (request) = next_

void yard_in_flight_init(yard_in_flight *in_flight, yard_mailbox *mailbox, size_t partition,
                         yard_journal_budget *budget);
void yard_in_flight_clear(yard_in_flight *in_flight);

/* Takes in what the game has submitted, and gives up journal space that others need. */
void yard_in_flight_collect(yard_in_flight *in_flight);

/* The open request with this number, or NULL. */
yard_client_request *yard_in_flight_find(const yard_in_flight *in_flight, uint64_t number);

void yard_in_flight_move(yard_in_flight *in_flight, yard_client_request *request, yard_stage stage);

/* These three deliver its result, if it has one, and the caller must not use the request again. */
void yard_in_flight_end(yard_in_flight *in_flight, yard_client_request *request);
void yard_in_flight_fail(yard_in_flight *in_flight, yard_client_request *request, const char *code,
                         const char *message);
void yard_in_flight_keep_edit(yard_in_flight *in_flight, yard_client_request *edit,
                              yard_id version);

/* Stops jobs on a world that may lack an edit. */
void yard_in_flight_lose_world(yard_in_flight *in_flight, const char *world);
