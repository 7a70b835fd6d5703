#include "workers/runtime/sync/redis_store.h"

#include <stdlib.h>

#include "maps/base/scheduler.h"
#include "queue/field_store.h"
#include "workers/runtime/base/redis_shares.h"
#include "workers/runtime/memory/account.h"
#include "workers/runtime/sync/replica_load.h"

/* A spare connection may have been closed at the other end, so a first failure proves nothing. */
enum { ATTEMPTS = 2 };

typedef struct {
    enum { CLAIM, PUT, RELEASE, RENEW, DISCARD } kind;
    const yard_field_store_name *names;
    size_t count;
    yard_field_store_terms terms;
    const void *bytes;
    yard_field_store_answer answer;
    uint64_t gone;
} request;

static bool attempt(yard_connection *connection, request *task, yard_redis_limits *limits)
{
    bool avoids_ttl = limits->evicts_volatile;
    switch (task->kind) {
    case CLAIM:
        return yard_field_store_claim(connection, task->names, task->terms, avoids_ttl,
                                      yard_redis_room(limits), &task->answer);
    case PUT:
        return yard_field_store_put(connection, task->names, task->terms, avoids_ttl,
                                    task->bytes) &&
               yard_redis_limits_note_growth(limits, connection, task->terms.bytes);
    case DISCARD:
        return yard_field_store_discard(connection, task->names, task->count, task->terms,
                                        avoids_ttl) &&
               yard_redis_limits_read(limits, connection);
    case RELEASE:
        return yard_field_store_release(connection, task->names, task->terms, avoids_ttl);
    default:
        return yard_field_store_renew(connection, task->names, task->count, task->terms, avoids_ttl,
                                      &task->gone);
    }
}

static yard_attachment borrow(yard_redis_store *self)
{
    pthread_mutex_lock(&self->lock);
    yard_attachment attachment =
        self->spare.count > 0 ? self->spare.items[--self->spare.count] : (yard_attachment){0};
    pthread_mutex_unlock(&self->lock);
    if (attachment.connection)
        yard_sockets_borrow(self->sockets, attachment.connection);
    else
        attachment.connection =
            yard_connection_create(self->url, self->store.partition, self->timeout_ms);
    return attachment;
}

static void give_back(yard_redis_store *self, yard_attachment attachment)
{
    yard_sockets_give_back(self->sockets, attachment.connection);
    pthread_mutex_lock(&self->lock);
    if (!YARD_PUSH(self->spare, attachment))
        yard_connection_destroy(attachment.connection);
    pthread_mutex_unlock(&self->lock);
}

/* After Redis restarts, this may reload the replica. That is no part of the job: it holds locks, so
 * it must not be suspended, and a refused allocation would halt the worker. */
static bool attach(yard_redis_store *self, yard_attachment *attachment)
{
    yard_scheduler *scheduler = yard_scheduler_current();
    yard_scheduler_set_current(NULL);
    yard_account *account = yard_account_charge(NULL);
    bool ok = yard_replica_sync_attach(self->replica_sync, attachment);
    yard_account_charge(account);
    yard_scheduler_set_current(scheduler);
    return ok;
}

static bool run_on(yard_redis_store *self, yard_attachment *attachment, request *task,
                   yard_fault *fault)
{
    uint64_t payload = task->kind == PUT ? task->terms.bytes : 0;
    unsigned hang_ups = 0;
    for (int attempts = 0; attempts < ATTEMPTS;) {
        if (!yard_redis_limits_check(self->limits, payload, "field", fault))
            return false;
        bool is_attached = attach(self, attachment);
        if (is_attached && attempt(attachment->connection, task, self->limits))
            return true;
        if (yard_connection_failure(attachment->connection) == YARD_FAILURE_FULL)
            return yard_refuse(fault, YARD_OVERLOADED,
                               "Redis has no memory for the field; try again later, or use `at`");
        /* Attempts that find out whether the field is too large are extra. */
        attempts += !is_attached || !yard_redis_limits_note_failure(
                                        self->limits, attachment->connection, payload, &hang_ups);
    }
    return yard_refuse(fault, YARD_OVERLOADED,
                       "Redis could not take the field; try again later, or use `at`");
}

static bool run(yard_store *store, request *task, yard_fault *fault)
{
    yard_redis_store *self = (yard_redis_store *)store;
    yard_attachment attachment = borrow(self);
    if (!attachment.connection)
        return yard_refuse_for_memory(fault);
    bool ok = run_on(self, &attachment, task, fault);
    give_back(self, attachment);
    return ok;
}

static bool claim(yard_store *store, const yard_field_store_name *name,
                  yard_field_store_terms terms, yard_field_store_answer *answer, yard_fault *fault)
{
    request task = {CLAIM, name, .terms = terms};
    bool ok = run(store, &task, fault);
    *answer = task.answer;
    return ok;
}

static bool put(yard_store *store, const yard_field_store_name *name, yard_field_store_terms terms,
                void *bytes, yard_fault *fault)
{
    bool ok = bytes && run(store, &(request){PUT, name, .terms = terms, .bytes = bytes}, fault);
    free(bytes);
    if (!ok)
        run(store, &(request){RELEASE, name, .terms = terms}, &(yard_fault){0});
    return ok;
}

static bool renew(yard_store *store, const yard_field_store_name *names, size_t count,
                  yard_field_store_terms terms, yard_fault *fault)
{
    request task = {RENEW, names, count, .terms = terms};
    return run(store, &task, fault) &&
           (task.gone == 0 ||
            yard_refuse(fault, YARD_OVERLOADED,
                        "some fields expired before the rest were done; ask for fewer at a time"));
}

static void discard(yard_store *store, const yard_field_store_name *names, size_t count,
                    yard_field_store_terms terms)
{
    run(store, &(request){DISCARD, names, count, .terms = terms}, &(yard_fault){0});
}

static uint64_t capacity(const yard_store *store)
{
    return yard_redis_field_share(((const yard_redis_store *)store)->limits);
}

void yard_redis_store_init(yard_redis_store *store, yard_replica_sync *replica_sync,
                           yard_redis_limits *limits, const yard_url *url, yard_sockets *sockets,
                           uint32_t timeout_ms)
{
    *store =
        (yard_redis_store){.store = {replica_sync->partition, claim, put, renew, discard, capacity},
                           .replica_sync = replica_sync,
                           .limits = limits,
                           .url = url,
                           .sockets = sockets,
                           .timeout_ms = timeout_ms,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
}

void yard_redis_store_destroy(yard_redis_store *store)
{
    for (size_t i = 0; i < store->spare.count; i++)
        yard_connection_destroy(store->spare.items[i].connection);
    free(store->spare.items);
    pthread_mutex_destroy(&store->lock);
}
