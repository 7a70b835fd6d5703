/* The reply sender. It takes whatever is ready in the outbox and sends it in batches.
 * Large replies go one at a time, and all the small ones that are ready go between them, or
 * during one that is large enough to get a connection of its own.
 *
 * The scripts answer an entry only once, so a batch that Redis did not confirm is just sent again.
 * A reply that was worked out in an earlier generation of the replica is dropped, since it may rest
 * on edits that Redis has lost; its job stays pending in Redis and is run again. */
#include <sys/param.h>

#include "maps/base/clock.h"
#include "workers/runtime/base/redis_shares.h"
#include "workers/runtime/roles/handover.h"
#include "workers/runtime/roles/roles.h"

enum {
    IDLE_ROUND_MS = 1000,
    LINGER_MS = 1,
    EDITS_TURN_MS = 20, /* in a flood of edits, jobs' replies go this often */
    EVICTION_INTERVAL_MS = 1000,
    /* Other workers send too, so one takes only a part of what is left before it counts again. */
    COUNTS_PER_REMAINDER = 4,
    MAX_COUNTS_PER_LIMIT = 16,
    TRANSACTION_RETRY_MS = 10000,
    WORTH_CONNECTING_BYTES = 2 << 20,
};

static bool evict(yard_role *role)
{
    yard_partition *partition = role->partition;
    yard_attachment *attachment = &role->attachment;
    yard_redis_limits *limits = &partition->redis_limits;
    yard_eviction done;
    partition->next_eviction_ms = yard_clock_ms() + EVICTION_INTERVAL_MS;
    if (!yard_replies_evict(attachment->connection, &attachment->registration,
                            yard_redis_reply_share(limits, partition->options->unread_bytes),
                            limits->evicts_volatile, &done))
        return false;
    uint64_t left = done.limit_bytes - MIN(done.unread_bytes, done.limit_bytes);
    partition->bytes_until_eviction =
        (int64_t)MAX(left / COUNTS_PER_REMAINDER, done.limit_bytes / MAX_COUNTS_PER_LIMIT);
    limits->unread_bytes = done.unread_bytes;
    if (done.clients_cut_off == 0)
        return true;
    limits->clients_cut_off += done.clients_cut_off;
    yard_log(partition->options->logger, YARD_LOG_WARN,
             "dropped the replies of clients that do not read", "partition", partition->name,
             "clients", yard_log_number(done.clients_cut_off).text, NULL);
    return yard_redis_limits_read(limits, attachment->connection);
}

/* Evicting comes first, so that a client has a moment to take even a very large reply. */
static bool make_room(yard_role *role, size_t bytes)
{
    yard_partition *partition = role->partition;
    yard_redis_limits *limits = &partition->redis_limits;
    if (!yard_redis_limits_note_growth(limits, role->attachment.connection, bytes) ||
        (partition->bytes_until_eviction <= 0 && !evict(role)))
        return false;
    partition->bytes_until_eviction -= (int64_t)bytes;
    role->attachment.registration.unread_bytes =
        yard_redis_client_share(limits, partition->options->unread_bytes);
    return true;
}

static bool is_wanted(const yard_role *role, const yard_claimed_job *claimed)
{
    const yard_partition *partition = role->partition;
    bool was_cut_short =
        claimed->job.failed && (partition->site.abandoned || claimed->job.is_cancelled);
    return !yard_job_is_outdated(&claimed->job) &&
           claimed->job.generation == role->attachment.generation && !was_cut_short &&
           !claimed->job.reply.out_of_memory;
}

/* A full Redis takes only scripts. It holds a reply twice while it stores it. */
static bool suits_transaction(const yard_partition *partition, const yard_outcome *outcome)
{
    const yard_redis_limits *limits = &partition->redis_limits;
    uint64_t max_memory = limits->max_memory;
    return outcome->reply.size > YARD_SAFE_PAYLOAD_BYTES && outcome->client[0] &&
           (max_memory == 0 || limits->used_memory + 2 * outcome->reply.size < max_memory) &&
           yard_clock_ms() >= partition->next_transaction_ms;
}

typedef struct {
    yard_role *role;
    yard_reply_batch *batch;
} sending;

static bool send_all_small(yard_role *role, yard_reply_batch *batch);

/* After a failure they stay in the batch, and the next round connects again. */
static void let_small_replies_pass(void *context)
{
    sending *self = context;
    if (!yard_connection_is_open(self->role->attachment.connection))
        return;
    yard_outbox_collect(&self->role->partition->outbox, YARD_BY_REPLY_SENDER, self->batch);
    send_all_small(self->role, self->batch);
}

/* Unless `batch` is NULL, small replies are collected into it and sent meanwhile. */
static bool send_in_transaction(yard_role *role, yard_stream stream, yard_claimed_job *claimed,
                                yard_reply_batch *batch)
{
    yard_redis_limits *limits = &role->partition->redis_limits;
    yard_connection *own = role->attachment.connection;
    yard_outcome outcome = yard_claimed_job_outcome(claimed);
    yard_connection *second = batch && outcome.reply.size > WORTH_CONNECTING_BYTES
                                  ? yard_replies_connect_beside(own, role->partition->name)
                                  : NULL;
    yard_connection *used = second ? second : own;
    bool ok = yard_replies_send_large(
        used, &role->attachment.registration, stream, &outcome, limits->evicts_volatile,
        second ? let_small_replies_pass : NULL, &(sending){role, batch});
    if (!ok) {
        role->partition->next_transaction_ms = yard_clock_ms() + TRANSACTION_RETRY_MS;
        yard_redis_limits_note_failure(limits, used, outcome.reply.size, &claimed->hang_ups);
    }
    yard_replies_disconnect_beside(own, second);
    return ok;
}

/* Sends as many from the front of `list` as go in one request. */
static bool send_first(yard_role *role, yard_claimed_job_list *list, yard_reply_batch *batch)
{
    yard_partition *partition = role->partition;
    yard_stream stream = yard_queue_stream(TAILQ_FIRST(list)->queue);
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    yard_redis_limits *limits = &partition->redis_limits;
    yard_claimed_job *sent[YARD_MAX_OUTCOMES];
    size_t count = 0;
    size_t bytes = 0;
    yard_claimed_job *rest = TAILQ_FIRST(list);
    for (; rest && count < YARD_MAX_OUTCOMES; rest = TAILQ_NEXT(rest, turn)) {
        yard_fault fault;
        if (!yard_redis_limits_check(limits, rest->job.reply.bytes.count, "reply", &fault))
            yard_claimed_job_refuse(rest, &fault);
        if (!is_wanted(role, rest))
            continue;
        /* A reply that Redis might refuse goes alone. */
        if (count > 0 && bytes + rest->job.reply.bytes.count > YARD_SAFE_PAYLOAD_BYTES)
            break;
        sent[count] = rest;
        outcomes[count] = yard_claimed_job_outcome(rest);
        bytes += outcomes[count++].reply.size;
    }
    if (count > 0 && !make_room(role, bytes))
        return false;
    if (count == 1 && suits_transaction(partition, outcomes)) {
        if (!send_in_transaction(role, stream, sent[0], batch))
            return false;
    } else if (count > 0 &&
               !yard_replies_send(role->attachment.connection, &role->attachment.registration,
                                  stream, outcomes, count, limits->evicts_volatile)) {
        yard_redis_limits_note_failure(limits, role->attachment.connection, bytes,
                                       &sent[0]->hang_ups);
        return false;
    }
    uint64_t now_us = yard_site_now_us(&partition->site);
    for (size_t i = 0; i < count; i++) {
        yard_counters_add_job(&partition->counters, sent[i], now_us);
        yard_warming_note(&partition->warming, &sent[i]->job);
    }

    yard_claimed_job_list done = TAILQ_HEAD_INITIALIZER(done);
    for (yard_claimed_job *claimed; (claimed = TAILQ_FIRST(list)) != rest;) {
        TAILQ_REMOVE(list, claimed, turn);
        TAILQ_INSERT_TAIL(&done, claimed, turn);
    }
    yard_outbox_release(&partition->outbox, &done);
    return true;
}

bool yard_role_send_replies(yard_role *role, yard_claimed_job_list *list)
{
    return yard_hand_over(role, list) && (TAILQ_EMPTY(list) || send_first(role, list, NULL));
}

bool yard_role_send_edit_replies(yard_role *role, yard_reply_batch *batch)
{
    yard_attachment *attachment = &role->attachment;
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    size_t count = 0;
    const yard_edit_reply *rest = STAILQ_FIRST(&batch->edits);
    for (; rest && rest->generation <= attachment->generation && count < YARD_MAX_OUTCOMES;
         rest = STAILQ_NEXT(rest, turn))
        if (rest->generation == attachment->generation)
            outcomes[count++] = rest->outcome;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += outcomes[i].reply.size;
    if (count > 0 && !make_room(role, bytes))
        return false;
    if (count > 0 &&
        !yard_replies_send(attachment->connection, &attachment->registration, YARD_STREAM_EDITS,
                           outcomes, count, role->partition->redis_limits.evicts_volatile))
        return false;
    yard_reply_batch_drop_edits(batch, rest);
    return true;
}

static bool send_small(yard_role *role, yard_claimed_job_list *list)
{
    yard_claimed_job_list chosen = TAILQ_HEAD_INITIALIZER(chosen);
    for (yard_claimed_job *claimed = TAILQ_FIRST(list), *next; claimed; claimed = next) {
        next = TAILQ_NEXT(claimed, turn);
        if (claimed->job.reply.bytes.count <= YARD_SAFE_PAYLOAD_BYTES) {
            TAILQ_REMOVE(list, claimed, turn);
            TAILQ_INSERT_TAIL(&chosen, claimed, turn);
        }
    }
    bool ok = true;
    while (ok && !TAILQ_EMPTY(&chosen))
        ok = yard_role_send_replies(role, &chosen);
    TAILQ_CONCAT(list, &chosen, turn);
    return ok;
}

/* The streams take turns. In each, so do the oldest reply and the smallest: none waits for ever,
 * or behind many that are far larger. */
static bool send_one_large(yard_role *role, yard_reply_batch *batch)
{
    unsigned *taken = &role->partition->large_replies_taken;
    yard_claimed_job_list *list = &batch->jobs[*taken % YARD_QUEUES];
    if (TAILQ_EMPTY(list))
        list = &batch->jobs[(*taken + 1) % YARD_QUEUES];
    yard_claimed_job *next = TAILQ_FIRST(list);
    if (!next)
        return true;
    if ((*taken)++ / YARD_QUEUES % 2)
        for (yard_claimed_job *other = next; other; other = TAILQ_NEXT(other, turn))
            if (other->job.reply.bytes.count < next->job.reply.bytes.count)
                next = other;
    yard_claimed_job_list chosen = TAILQ_HEAD_INITIALIZER(chosen);
    TAILQ_REMOVE(list, next, turn);
    TAILQ_INSERT_TAIL(&chosen, next, turn);
    if (send_first(role, &chosen, batch))
        return true;
    TAILQ_INSERT_HEAD(list, next, turn);
    return false;
}

/* For one turn, and only as far as one that must wait for this role to reach its generation. */
static bool send_edits(yard_role *role, yard_reply_batch *batch)
{
    uint64_t until_ms = yard_clock_ms() + EDITS_TURN_MS;
    for (const yard_edit_reply *first; (first = STAILQ_FIRST(&batch->edits)) &&
                                       first->generation <= role->attachment.generation;) {
        if (!yard_role_send_edit_replies(role, batch))
            return false;
        if (yard_clock_ms() >= until_ms)
            break;
    }
    return true;
}

static bool send_all_small(yard_role *role, yard_reply_batch *batch)
{
    return send_edits(role, batch) && send_small(role, &batch->jobs[YARD_URGENT]) &&
           send_small(role, &batch->jobs[YARD_BULK]);
}

/* Sending twice does no harm, so whatever was not confirmed is kept for the next round. */
static bool send_some(yard_role *role, yard_reply_batch *batch)
{
    bool has_urgent = !TAILQ_EMPTY(&batch->jobs[YARD_URGENT]);
    if (!yard_role_connect(role) || !send_all_small(role, batch) || !send_one_large(role, batch))
        return false;
    if (has_urgent)
        role->partition->replied_ms = yard_clock_ms();
    return yard_clock_ms() < role->partition->next_eviction_ms || evict(role);
}

bool yard_run_sender(yard_role *role, yard_sender sender,
                     bool (*send)(yard_role *role, yard_reply_batch *batch))
{
    yard_partition *partition = role->partition;
    yard_reply_batch *batch = role->state;
    if (yard_reply_batch_is_empty(batch))
        yard_reply_batch_init(batch); /* at first it is only zeroed */
    bool is_stopping = partition->phase == YARD_STOPPING;
    yard_outbox_collect(&partition->outbox, sender, batch);
    if (is_stopping && yard_reply_batch_is_empty(batch))
        return false;
    bool ok = send(role, batch);
    if (!is_stopping && yard_reply_batch_is_empty(batch))
        yard_role_rest(role, IDLE_ROUND_MS);
    yard_role_report(role, ok);
    bool is_over = (is_stopping && !ok) || role->has_given_up;
    if (is_over)
        yard_outbox_discard(&partition->outbox, batch);
    return !is_over;
}

/* A call to Redis costs as much as several small jobs. So when replies follow each other closely
 * and many more are coming, they wait a moment to go together. */
static bool should_linger(const yard_role *role)
{
    yard_partition *partition = role->partition;
    return partition->phase == YARD_SERVING && yard_reply_batch_is_empty(role->state) &&
           yard_clock_ms() <= partition->replied_ms + LINGER_MS &&
           yard_outbox_await_batch(&partition->outbox);
}

static bool run_round(yard_role *role)
{
    if (should_linger(role)) {
        yard_role_rest(role, LINGER_MS);
        return true;
    }
    return yard_run_sender(role, YARD_BY_REPLY_SENDER, send_some);
}

const yard_role_type yard_reply_sender_role = {sizeof(yard_reply_batch), run_round};
