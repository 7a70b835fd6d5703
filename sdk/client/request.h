/* One request, from its submission until the client has no more use for it. */
#pragma once
#include "queue/stream.h"
#include "sdk/client/field.h"
#include "sdk/client/result.h"

typedef enum {
    YARD_UNSENT,
    YARD_SENT,        /* Redis has acknowledged it */
    YARD_BACKING_OFF, /* a job, between two tries */
    YARD_JOURNAL,     /* an edit that succeeded */
    YARD_STAGE_COUNT
} yard_stage;

typedef enum {
    YARD_REQUEST_JOB,
    YARD_REQUEST_EDIT,
    YARD_REQUEST_ACCEPT, /* pathyard_accept_world, which waits its turn and is never sent */
    YARD_REQUEST_FETCH   /* yard_client_fetch; its body is the key */
} yard_request_kind;

typedef struct yard_client_request {
    TAILQ_ENTRY(yard_client_request) in_stage;
    LIST_ENTRY(yard_client_request) in_bucket;
    yard_stage stage;
    uint64_t number;         /* its ID, which rises in the order of submission */
    pathyard_result *result; /* NULL once it is delivered: sending it then is a replay */
    pathyard_request given;  /* owned; only `data` outlasts yard_request_prepare */
    size_t bytes;

    yard_request_kind kind;
    yard_stream stream;
    bool lacks_partition; /* the client has several, and it names neither one nor a world */
    bool lacks_floors;    /* it has typed queries, which name no floors */
    char *body;           /* JSON, without the fields that are added at each sending */
    char world[YARD_MAX_NAME + 1], parent[YARD_MAX_NAME + 1];
    bool starts_world; /* the world's earlier edits no longer matter after it */
    bool needs_guard;  /* the client adds `once` or `after`, as the caller gave none */
    yard_field_format format;
    uint64_t submitted_ms, deadline_ms; /* as yard_uptime_ms; 0 for no deadline */

    yard_id stream_id;
    uint64_t sent_ms; /* of the earliest copy that Redis may have */
    uint64_t due_ms;  /* when to look for it in Redis, or end its backoff */
    bool may_repeat;  /* Redis may have a copy other than `stream_id` */
    bool is_missing;  /* Redis is done with it, so any reply is in the list already */
    unsigned retries;
    unsigned refusals; /* in a row, by a Redis that took smaller ones */
    uint64_t first_refused_ms;
} yard_client_request;

typedef TAILQ_HEAD(yard_client_requests, yard_client_request) yard_client_requests;

/* The bytes that a copy would take; 0 if it is malformed or larger than the service takes. */
size_t yard_request_size(const pathyard_request *submitted);

/* Only copies, since it runs in the game's tick. NULL if memory ran out. */
yard_client_request *yard_request_create(const pathyard_request *submitted);

/* Takes the given JSON for the body, unread. */
void yard_request_keep_verbatim(yard_client_request *request);

/* Makes the body, unless it has one. On false, the result has the error. */
bool yard_request_prepare(yard_client_request *request);

/* With its result, if it has that still. */
void yard_request_destroy(yard_client_request *request);
