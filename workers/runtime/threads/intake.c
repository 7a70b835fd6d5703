#include "workers/runtime/threads/intake.h"

#include <stdlib.h>

#include "workers/protocol/json.h"
#include "workers/runtime/memory/account.h"
#include "workers/runtime/threads/threads.h"

enum {
    MAX_HELD = 4096, /* of one queue, including those whose replies are not yet sent */
    FETCHED_BYTES = 8 << 20,
};

void yard_intake_init(yard_intake *intake, yard_thread *thread)
{
    yard_attachment *attachment = &thread->attachment;
    *intake = (yard_intake){
        .thread = thread,
        .partition = thread->partition,
        .source = {attachment->connection, &attachment->registration,
                   yard_queue_stream(thread->queue)},
        .searcher = yard_searcher_create(),
        .is_list_stale = true,
    };
}

void yard_intake_destroy(yard_intake *intake)
{
    yard_searcher_destroy(intake->searcher);
    free(intake->set_aside.items);
}

size_t yard_intake_allowance(void)
{
    size_t room = yard_accounts_body_room();
    return room < FETCHED_BYTES ? room : FETCHED_BYTES;
}

uint64_t yard_intake_age_ms(const yard_intake *intake, const yard_entries *entries)
{
    uint64_t now_ms = yard_site_now_us(&intake->partition->site) / 1000;
    uint64_t added_ms = entries->count > 0 ? yard_entries_at(entries, 0).stream_id.ms : now_ms;
    return now_ms > added_ms ? now_ms - added_ms : 0;
}

yard_claimed_job *yard_intake_claim(const yard_intake *intake, const yard_entry *entry,
                                    yard_claimed_job_list *list)
{
    yard_claimed_job *claimed = yard_claimed_job_create(&intake->partition->site, entry);
    if (!claimed)
        return NULL;
    claimed->queue = intake->thread->queue;
    claimed->job.generation = intake->thread->attachment.generation;
    if (entry->withheld_bytes > YARD_MAX_BODY_BYTES)
        yard_job_refuse(&claimed->job, YARD_TOO_LARGE,
                        "body: the entry has over %zu bytes, and the limit is %d",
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
        else if (!YARD_PUSH(intake->set_aside, entry))
            return;
    }
}

bool yard_intake_dispatch(yard_intake *intake, yard_claimed_job_list *list)
{
    yard_claimed_job *first = TAILQ_FIRST(list);
    if (!first)
        return true;
    yard_outbox_hold(&intake->partition->outbox, list);
    if (intake->thread->queue == YARD_URGENT)
        yard_pool_expect_urgent(intake->partition->pool);
    /* Handing a lone small job to the pool, and its reply to the reply sender, takes longer than
     * the job. */
    if (TAILQ_NEXT(first, turn) || !intake->searcher ||
        !yard_pool_run_here(intake->partition->pool, first, intake->searcher)) {
        yard_pool_submit(intake->partition->pool, list);
        return true;
    }
    if (yard_thread_send_replies(intake->thread, list))
        return true;
    yard_outbox_post_job(first); /* the reply sender tries again */
    return false;
}

/* The pool says how much each client may have, and shares the CPU fairly among those that it has.
 * The order of the list matters when there are more clients than it takes at once. */
static void give_turns(yard_intake *intake)
{
    yard_partition *partition = intake->partition;
    yard_queue queue = intake->thread->queue;
    size_t held = yard_outbox_holding(&partition->outbox, 0).count[queue];
    size_t served = 0;
    for (size_t i = 0; i < intake->clients.count && held < MAX_HELD; i++) {
        yard_waiting_client *client = &intake->clients.items[i];
        yard_client_room share =
            yard_pool_client_room(partition->pool, queue, &partition->site, client->name);
        if (served > 0 && served >= share.more_clients)
            return;
        client->has_turn = true;
        client->wanted = share.jobs;
        client->cost_us = share.mean_cost_us;
        held += share.jobs;
        served += share.jobs > 0;
    }
}

/* Whether the first of the clients was missing from an earlier list, all of which had their turns.
 */
static bool has_newcomer(const yard_waiting_clients *clients, const yard_waiting_clients *earlier)
{
    for (size_t i = 0; i < earlier->count && clients->count > 0; i++)
        if (!earlier->items[i].has_turn ||
            strcmp(earlier->items[i].name, clients->items[0].name) == 0)
            return false;
    return clients->count > 0;
}

bool yard_intake_step(yard_intake *intake, size_t *taken)
{
    yard_replica_sync *replica_sync = &intake->partition->replica_sync;
    yard_attachment *attachment = &intake->thread->attachment;
    give_turns(intake);
    yard_waiting_ask(&intake->source, &intake->set_aside, &intake->clients,
                     yard_intake_allowance());
    intake->set_aside.count = 0;
    yard_position asked = yard_replica_sync_ask(replica_sync, attachment);
    yard_waiting_clients earlier = intake->clients;
    yard_entries jobs;
    bool ok = yard_waiting_receive(&intake->source, &jobs, &intake->clients) &&
              yard_replica_sync_catch_up(replica_sync, attachment, asked);
    intake->is_list_stale = false;
    intake->has_newcomer = has_newcomer(&intake->clients, &earlier);
    *taken = jobs.count;
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    if (ok)
        yard_intake_sort(intake, &jobs, false, &list);
    intake->age_ms = yard_intake_age_ms(intake, &jobs);
    yard_entries_clear(&jobs);
    return ok && yard_intake_dispatch(intake, &list);
}

bool yard_intake_finish(yard_intake *intake, yard_entries *entries, bool ok)
{
    size_t taken;
    ok = ok && (intake->set_aside.count == 0 || yard_intake_step(intake, &taken));
    intake->set_aside.count = 0;
    yard_entries_clear(entries);
    return ok;
}
