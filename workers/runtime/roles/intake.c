#include "workers/runtime/roles/intake.h"

#include <stdlib.h>
#include <sys/param.h>

#include "workers/protocol/json.h"
#include "workers/runtime/memory/account.h"
#include "workers/runtime/roles/handover.h"
#include "workers/runtime/roles/roles.h"

enum {
    MAX_HELD = 4096, /* of one queue, including those whose replies are not yet sent */
    FETCHED_BYTES = 8 << 20,
    /* Setting a job aside costs Redis half as much again, which a client that merely keeps a
     * thousand small jobs in flight should not pay. */
    LATE_MS = 60,
};

void yard_intake_init(yard_intake *intake, yard_role *role, yard_queue queue)
{
    yard_attachment *attachment = &role->attachment;
    *intake = (yard_intake){
        .role = role,
        .partition = role->partition,
        .source = {attachment->connection, &attachment->registration, yard_queue_stream(queue)},
        .queue = queue,
        .is_list_stale = true,
    };
}

void yard_intake_destroy(yard_intake *intake)
{
    free(intake->set_aside.items);
}

size_t yard_intake_allowance(void)
{
    size_t room = yard_accounts_body_room();
    return room < FETCHED_BYTES ? room : FETCHED_BYTES;
}

bool yard_intake_is_late(const yard_intake *intake, const yard_entries *entries)
{
    uint64_t now_ms = yard_site_now_us(&intake->partition->site) / 1000;
    return entries->count > 0 && now_ms >= yard_entries_at(entries, 0).stream_id.ms + LATE_MS;
}

bool yard_intake_read_edits(const yard_intake *intake)
{
    yard_replica_sync *replica_sync = &intake->partition->replica_sync;
    yard_attachment *attachment = &intake->role->attachment;
    return yard_replica_sync_catch_up(replica_sync, attachment,
                                      yard_replica_sync_ask(replica_sync, attachment));
}

yard_claimed_job *yard_intake_claim(const yard_intake *intake, const yard_entry *entry,
                                    yard_claimed_job_list *list)
{
    yard_claimed_job *claimed = yard_claimed_job_create(&intake->partition->site, entry);
    if (!claimed)
        return NULL;
    claimed->queue = intake->queue;
    claimed->job.generation = intake->role->attachment.generation;
    if (entry->withheld_bytes > YARD_MAX_BODY_BYTES)
        yard_job_refuse(&claimed->job, YARD_TOO_LARGE,
                        "body and data: the entry has over %zu bytes, and the limit is %d",
                        entry->withheld_bytes - 1, YARD_MAX_BODY_BYTES);
    TAILQ_INSERT_TAIL(list, claimed, turn);
    return claimed;
}

void yard_intake_sort(yard_intake *intake, const yard_entries *entries, bool wait,
                      yard_claimed_job_list *list)
{
    for (size_t i = 0; i < entries->count; i++) {
        yard_entry entry = yard_entries_at(entries, i);
        if (entry.withheld_bytes > YARD_MAX_BODY_BYTES || (!wait && entry.withheld_bytes == 0))
            yard_intake_claim(intake, &entry, list);
        else if (!YARD_PUSH(intake->set_aside, yard_waiting_job_of(&entry, NULL)))
            return;
    }
}

void yard_intake_offer(const yard_intake *intake, yard_claimed_job_list *list)
{
    for (yard_claimed_job *claimed = TAILQ_FIRST(list); claimed;
         claimed = TAILQ_NEXT(claimed, turn))
        claimed->placement = &intake->partition->placement;
}

uint32_t yard_intake_patience_ms(const yard_intake *intake, uint32_t longest_ms)
{
    return intake->partition->next_help_ms[intake->queue] ? YARD_HELP_INTERVAL_MS : longest_ms;
}

bool yard_intake_expects_waiting(const yard_intake *intake)
{
    uint64_t help_ms = intake->partition->next_help_ms[intake->queue];
    return intake->queues.count > 0 || intake->is_list_stale ||
           (help_ms && yard_clock_ms() >= help_ms);
}

bool yard_intake_dispatch(yard_intake *intake, yard_claimed_job_list *list)
{
    yard_claimed_job *first = TAILQ_FIRST(list);
    if (!first)
        return true;
    yard_outbox_hold(&intake->partition->outbox, list);
    if (intake->queue == YARD_URGENT)
        yard_pool_expect_urgent(intake->partition->pool);
    /* Handing a lone small job to the pool, and its reply to the reply sender, takes longer than
     * the job. */
    if (TAILQ_NEXT(first, turn) || !intake->searcher ||
        !yard_pool_run_here(intake->partition->pool, first, intake->searcher)) {
        yard_pool_submit(intake->partition->pool, list);
        return true;
    }
    if (yard_role_send_replies(intake->role, list))
        return true;
    yard_outbox_post_job(first); /* the reply sender tries again */
    return false;
}

/* The first of a client's queues gets all of its room. */
static bool has_earlier_turn(const yard_waiting_queues *queues, const yard_waiting_queue *queue)
{
    for (const yard_waiting_queue *earlier = queues->items; earlier < queue; earlier++)
        if (strcmp(earlier->client, queue->client) == 0)
            return true;
    return false;
}

/* The pool says how much each client may have, and shares the CPU fairly among those that it has.
 * The order of the list matters when there are more clients than it takes at once. */
static void give_turns(yard_intake *intake)
{
    yard_partition *partition = intake->partition;
    yard_queue stream = intake->queue;
    size_t held = yard_outbox_holding(&partition->outbox, 0).count[stream];
    size_t served = 0;
    for (size_t i = 0; i < intake->queues.count && held < MAX_HELD; i++) {
        yard_waiting_queue *queue = &intake->queues.items[i];
        yard_client_room share =
            yard_pool_client_room(partition->pool, stream, &partition->site, queue->client);
        if (served > 0 && served >= share.more_clients)
            return;
        queue->has_turn = true;
        queue->wanted = has_earlier_turn(&intake->queues, queue) ? 0 : share.jobs;
        queue->cost_us = share.mean_cost_us;
        held += queue->wanted;
        served += queue->wanted > 0;
    }
}

/* Whether the first client was missing from an earlier list, all of which had their turns. */
static bool has_newcomer(const yard_waiting_queues *queues, const yard_waiting_queues *earlier)
{
    for (size_t i = 0; i < earlier->count && queues->count > 0; i++)
        if (!earlier->items[i].has_turn ||
            strcmp(earlier->items[i].client, queues->items[0].client) == 0)
            return false;
    return queues->count > 0;
}

static bool exchange(yard_intake *intake, size_t room, yard_taken *taken)
{
    yard_replica_sync *replica_sync = &intake->partition->replica_sync;
    yard_attachment *attachment = &intake->role->attachment;
    bool sets_aside = intake->set_aside.count > 0;
    if (sets_aside)
        yard_waiting_add(&intake->source, intake->set_aside.items, intake->set_aside.count);
    intake->set_aside.count = 0;
    yard_waiting_ask(&intake->source, &intake->queues, room, yard_intake_allowance());
    yard_position asked = yard_replica_sync_ask(replica_sync, attachment);
    *taken = (yard_taken){0};
    return (!sets_aside || yard_waiting_confirm(&intake->source)) &&
           yard_waiting_receive(&intake->source, taken, &intake->queues) &&
           yard_replica_sync_catch_up(replica_sync, attachment, asked);
}

bool yard_intake_step(yard_intake *intake, size_t room, size_t *count)
{
    yard_partition *partition = intake->partition;
    _Atomic uint64_t *next_help_ms = &partition->next_help_ms[intake->queue];
    give_turns(intake);
    yard_waiting_queues earlier = intake->queues;
    *next_help_ms = 0; /* first, since a job may be handed over during the step */
    yard_taken taken;
    bool ok = exchange(intake, room, &taken);
    if (taken.others_wait)
        *next_help_ms = yard_clock_ms() + YARD_HELP_INTERVAL_MS;
    partition->counters.helped += taken.helped;
    intake->is_list_stale = false;
    intake->has_newcomer = has_newcomer(&intake->queues, &earlier);
    *count = taken.jobs.count + taken.placed.count;
    intake->has_backlog =
        yard_intake_is_late(intake, &taken.jobs) || yard_intake_is_late(intake, &taken.placed);
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    if (ok) {
        yard_intake_sort(intake, &taken.jobs, false, &list);
        yard_intake_offer(intake, &list);
        yard_intake_sort(intake, &taken.placed, false, &list);
    }
    yard_entries_clear(&taken.jobs);
    return ok && yard_intake_dispatch(intake, &list);
}

bool yard_intake_finish(yard_intake *intake, yard_entries *entries, bool ok)
{
    size_t taken;
    ok = ok && (intake->set_aside.count == 0 || yard_intake_step(intake, 0, &taken));
    intake->set_aside.count = 0;
    yard_entries_clear(entries);
    return ok;
}
