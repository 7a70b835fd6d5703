/* A consumer thread: a member of the Redis consumer group on `jobs` or on `bulk`.
 *
 * It fetches only as many jobs as the pool could start soon, and leaves the rest to other workers.
 * In the same round trip it reads the edits that have come, and applies them before it hands the
 * jobs on, so a job sees every edit that was added before it.
 *
 * A few times in each lease it also reclaims jobs whose leases have run out. A job that has
 * outlived two workers is a suspect, and runs under dispatch/quarantine.h. */
#include "maps/base/clock.h"
#include "queue/jobs.h"
#include "workers/runtime/threads/threads.h"

enum {
    MAX_HELD = 1024,        /* of one queue, including those whose replies are not yet sent */
    QUICK_BODY_BYTES = 512, /* a longer one is not even read here */
    RECLAIMS_PER_LEASE = 5,
    RECLAIMED_AT_ONCE = 64,
    POLL_MS = 5,
};

typedef struct {
    yard_thread *thread;
    yard_partition *partition;
    yard_searcher *searcher;
    uint64_t next_reclaim_ms;
    bool lapsed_jobs_are_waiting;
    uint64_t pool_steps;
} consumer;

/* A job that there is no memory for stays pending, and comes round again when its lease ends. */
static bool make_claimed_jobs(const consumer *self, const yard_entries *jobs,
                              yard_claimed_job_list *list)
{
    TAILQ_INIT(list);
    for (size_t i = 0; i < jobs->count; i++) {
        yard_entry entry = yard_entries_at(jobs, i);
        yard_claimed_job *claimed = yard_claimed_job_create(&self->partition->site, &entry);
        if (!claimed)
            return false;
        claimed->queue = self->thread->queue;
        claimed->job.generation = self->thread->attachment.generation;
        TAILQ_INSERT_TAIL(list, claimed, turn);
    }
    return true;
}

/* Handing a lone small job to the pool, and its reply to the reply sender, takes longer than the
 * job. */
static bool is_for_this_thread(const consumer *self, yard_claimed_job *claimed)
{
    if (!self->searcher || claimed->queue != YARD_URGENT || TAILQ_NEXT(claimed, turn) ||
        claimed->job.entry.body.size > QUICK_BODY_BYTES)
        return false;
    yard_job_read(&claimed->job);
    claimed->was_read = true;
    return yard_job_is_quick(&claimed->job);
}

static bool dispatch(const consumer *self, yard_claimed_job_list *list)
{
    yard_claimed_job *first = TAILQ_FIRST(list);
    if (!first)
        return true;
    yard_outbox *outbox = &self->partition->outbox;
    yard_outbox_hold(outbox, list);
    if (self->thread->queue == YARD_URGENT)
        yard_pool_expect_urgent(self->partition->pool);
    uint64_t began_us = yard_clock_us();
    if (!is_for_this_thread(self, first)) {
        yard_pool_submit(self->partition->pool, self->thread->queue, list);
        return true;
    }
    yard_job_complete(&first->job, self->searcher);
    first->work_us = yard_clock_us() - began_us;
    if (yard_thread_send_replies(self->thread, list))
        return true;
    yard_outbox_post_job(first); /* the reply sender tries again */
    return false;
}

static void judge_suspect(const consumer *self, yard_claimed_job *claimed, uint64_t attempts)
{
    const yard_worker_options *options = self->partition->options;
    if (attempts < options->max_attempts)
        return;
    yard_fault fault;
    claimed->given_up = "every worker that took this job died or stalled";
    yard_refuse(&fault, YARD_FAILED, "%s; it is kept in the dead stream", claimed->given_up);
    yard_job_fail(&claimed->job, &fault);
    char id[YARD_ID_TEXT_SIZE];
    yard_log(options->logger, YARD_LOG_ERROR, "gave up on a job", "partition",
             self->partition->name, "job", yard_id_format(claimed->job.entry.stream_id, id),
             "client", claimed->client, NULL);
}

/* Reading the edits after the jobs is what makes each job see every edit added before it. */
static bool catch_up(const consumer *self)
{
    yard_replica_sync *replica_sync = &self->partition->replica_sync;
    yard_attachment *attachment = &self->thread->attachment;
    return yard_replica_sync_catch_up(replica_sync, attachment,
                                      yard_replica_sync_ask(replica_sync, attachment));
}

/* Takes over the quarantine, if its number is not 0. */
static bool reclaim(consumer *self, uint64_t quarantine_number)
{
    yard_attachment *attachment = &self->thread->attachment;
    yard_reclaimed claimed;
    bool ok = yard_jobs_reclaim(attachment->connection, &attachment->registration,
                                yard_queue_stream(self->thread->queue), RECLAIMED_AT_ONCE,
                                quarantine_number != 0, &claimed);
    self->lapsed_jobs_are_waiting = claimed.more_are_waiting;
    self->next_reclaim_ms =
        yard_clock_ms() + attachment->registration.lease_ms / RECLAIMS_PER_LEASE;
    self->partition->counters.reclaimed += claimed.jobs.count;
    ok = ok && (claimed.jobs.count == 0 || catch_up(self));
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    bool has_all = ok && make_claimed_jobs(self, &claimed.jobs, &list);
    yard_claimed_job *last = TAILQ_LAST(&list, yard_claimed_job_list);
    if (has_all && last && claimed.suspect_attempts > 0) {
        last->quarantine = self->partition->quarantine;
        last->quarantine_number = quarantine_number;
        judge_suspect(self, last, claimed.suspect_attempts);
    } else {
        yard_quarantine_end(self->partition->quarantine, quarantine_number);
    }
    ok = ok && dispatch(self, &list);
    yard_entries_clear(&claimed.jobs);
    return ok;
}

/* The end of a quarantine cuts it short. */
static void pause_briefly(const consumer *self)
{
    yard_holding holding = yard_outbox_holding(&self->partition->outbox, 0);
    if (holding.count[self->thread->queue] > 0)
        yard_outbox_holding(&self->partition->outbox, POLL_MS);
    else
        yard_thread_sleep(self->thread, POLL_MS);
}

static bool fetch(const consumer *self, size_t room)
{
    yard_replica_sync *replica_sync = &self->partition->replica_sync;
    yard_attachment *attachment = &self->thread->attachment;
    yard_jobs_ask(attachment->connection, &attachment->registration,
                  yard_queue_stream(self->thread->queue), room,
                  self->lapsed_jobs_are_waiting ? 0 : YARD_BLOCK_MS);
    yard_position asked = yard_replica_sync_ask(replica_sync, attachment);
    yard_entries jobs;
    bool ok = yard_jobs_receive(attachment->connection, &jobs) &&
              yard_replica_sync_catch_up(replica_sync, attachment, asked);
    if (ok) {
        yard_claimed_job_list list;
        make_claimed_jobs(self, &jobs, &list);
        ok = dispatch(self, &list);
    }
    if (ok && jobs.count == 0 && self->lapsed_jobs_are_waiting)
        pause_briefly(self);
    yard_entries_clear(&jobs);
    return ok;
}

/* Having no room is healthy for as long as the pool gets on with what it has. */
static void note_waiting(consumer *self)
{
    uint64_t steps = yard_pool_read_stats(self->partition->pool).steps;
    if (steps != self->pool_steps)
        self->thread->advanced_ms = yard_clock_ms();
    self->pool_steps = steps;
}

static bool take_jobs(consumer *self)
{
    /* The replicator first shares the losses that it found, and adds the configured worlds. */
    if (self->partition->preloaded_generation != self->thread->attachment.generation) {
        yard_thread_sleep(self->thread, POLL_MS);
        return true;
    }
    yard_queue queue = self->thread->queue;
    yard_holding holding = yard_outbox_holding(&self->partition->outbox, 0);
    size_t room = 0;
    if (holding.count[queue] < MAX_HELD)
        room = yard_pool_room(self->partition->pool, queue, YARD_BLOCK_MS);
    else
        yard_outbox_holding(&self->partition->outbox, YARD_BLOCK_MS);
    if (room == 0) {
        note_waiting(self);
        return true;
    }
    uint64_t now_ms = yard_clock_ms();
    self->thread->advanced_ms = now_ms;
    bool is_due = now_ms >= self->next_reclaim_ms;
    uint64_t quarantine_number = 0;
    if (is_due || self->lapsed_jobs_are_waiting)
        quarantine_number = yard_quarantine_begin(self->partition->quarantine,
                                                  self->thread->attachment.registration.lease_ms /
                                                      RECLAIMS_PER_LEASE);
    return ((!is_due && !quarantine_number) || reclaim(self, quarantine_number)) &&
           fetch(self, room);
}

void yard_run_consumer(yard_thread *thread)
{
    consumer self = {
        .thread = thread, .partition = thread->partition, .searcher = yard_searcher_create()};
    while (self.partition->phase == YARD_SERVING && !self.partition->replica_sync.halted)
        yard_thread_report(thread, yard_thread_connect(thread) && take_jobs(&self));
    yard_searcher_destroy(self.searcher);
}
