/* The queues between the game's threads and the I/O threads: one of requests for each partition,
 * and one of results. They share nothing else, and nothing slow happens under its lock. */
#pragma once
#include <pthread.h>

#include "sdk/client/request.h"

enum { YARD_BUCKETS = 1024 };

/* Of requests whose results have not been taken. */
typedef struct {
    size_t count, bytes;
} yard_pending;

typedef struct {
    atomic_bool has_work, has_cancellations;
    _Atomic uint64_t collected_ms; /* when its latest turn began, or else its first request came */
    pthread_mutex_t borrowing; /* held while requests are out of `submitted`, to keep their order */
    /* The mailbox's lock guards the rest. */
    yard_client_requests submitted;
    yard_pending pending;
    char last_error[512]; /* empty while it is connected or unused */
} yard_mailbox_partition;

typedef struct {
    yard_mailbox_partition *partitions;
    size_t count;
    size_t max_pending, max_bytes;
    int work_event;   /* an eventfd that wakes an I/O thread */
    int result_event; /* an eventfd that is readable while `ready` has anything */
    atomic_bool is_closing;

    pthread_mutex_t lock; /* guards the rest */
    uint64_t last_id;
    TAILQ_HEAD(, pathyard_result) ready;
    LIST_HEAD(, pathyard_result) pending[YARD_BUCKETS]; /* by ID, ready or not */
    yard_pending total;
    size_t result_bytes;
} yard_mailbox;

/* Takes a zeroed mailbox, which must be cleared even if this fails. */
bool yard_mailbox_init(yard_mailbox *mailbox, size_t count, size_t max_pending, size_t max_bytes);
void yard_mailbox_clear(yard_mailbox *mailbox);

/* For the game. Posting returns the request's ID and takes it over, or returns 0 if it is full. */
uint64_t yard_mailbox_post(yard_mailbox *mailbox, yard_client_request *request);
pathyard_result *yard_mailbox_take(yard_mailbox *mailbox);
bool yard_mailbox_cancel(yard_mailbox *mailbox, uint64_t id);
void yard_mailbox_close(yard_mailbox *mailbox);

/* The first partition that has an error, which goes in `why`; or the count, if none has. */
size_t yard_mailbox_find_error(yard_mailbox *mailbox, char *why, size_t why_size);

/* For the I/O threads. Collecting appends what was posted; delivering takes over the result. */
void yard_mailbox_collect(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests);
void yard_mailbox_deliver(yard_mailbox *mailbox, pathyard_result *result);
bool yard_mailbox_has_room(yard_mailbox *mailbox);
void yard_mailbox_report(yard_mailbox *mailbox, size_t partition, const char *last_error);
void yard_mailbox_wake(yard_mailbox *mailbox);

/* For deadlines.h. What was posted is lent out, and cannot be collected until it is put back. */
void yard_mailbox_borrow(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests);
void yard_mailbox_put_back(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests);

/* Cancels one job of this bucket that is past its deadline, and returns an empty result with its
 * ID, to be delivered. NULL if there is none, or no memory. */
pathyard_result *yard_mailbox_replace_late(yard_mailbox *mailbox, size_t bucket, uint64_t now_ms);
