/* The duty that fetches one queue's jobs, and takes over those of dead workers. */
#include "maps/base/clock.h"
#include "queue/jobs.h"
#include "workers/runtime/partition.h"

enum {
    MAX_HELD = 1024,        /* of one queue, including those whose replies are not yet sent */
    QUICK_BODY_BYTES = 512, /* a longer one is not even read here */
    RECLAIMS_PER_LEASE = 5,
    RECLAIMED_AT_ONCE = 64,
    POLL_MS = 5,
};

typedef struct {
    yard_duty *duty;
    yard_partition *partition;
    yard_searcher *searcher;
    uint64_t next_reclaim_ms;
    bool lapsed_jobs_are_waiting;
    uint64_t pool_steps;
} consumer;

/* A job that there is no memory for stays pending, and comes round again when its lease ends. */
static bool make_claimed_jobs(const consumer *self, const yard_entries *jobs,
                              yard_claimed_job_list *claimed_jobs)
{
    TAILQ_INIT(claimed_jobs);
    for (size_t i = 0; i < jobs->count; i++) {
        yard_entry entry = yard_entries_at(jobs, i);
        yard_claimed_job *claimed_job = yard_claimed_job_create(&self->partition->site, &entry);
        if (!claimed_job)
            return false;
        claimed_job->queue = self->duty->queue;
        claimed_job->job.generation = self->duty->channel.generation;
        TAILQ_INSERT_TAIL(claimed_jobs, claimed_job, turn);
    }
    return true;
}

/* Handing a lone small job to the pool, and its reply to the reply sender, takes longer than the
 * job. */
static bool is_for_this_thread(const consumer *self, yard_claimed_job *claimed_job)
{
    if (!self->searcher || claimed_job->queue != YARD_URGENT || TAILQ_NEXT(claimed_job, turn) ||
        claimed_job->job.entry.body.size > QUICK_BODY_BYTES)
        return false;
    yard_job_read(&claimed_job->job);
    claimed_job->was_read = true;
    return yard_job_is_quick(&claimed_job->job);
}

static bool dispatch(const consumer *self, yard_claimed_job_list *claimed_jobs)
{
    yard_claimed_job *first = TAILQ_FIRST(claimed_jobs);
    if (!first)
        return true;
    yard_outbox *outbox = &self->partition->outbox;
    yard_outbox_hold(outbox, claimed_jobs);
    if (self->duty->queue == YARD_URGENT)
        yard_pool_expect_urgent(self->partition->pool);
    uint64_t began_us = yard_clock_us();
    if (!is_for_this_thread(self, first)) {
        yard_pool_submit(self->partition->pool, self->duty->queue, claimed_jobs);
        return true;
    }
    yard_job_complete(&first->job, self->searcher);
    first->work_us = yard_clock_us() - began_us;
    if (yard_duty_send_replies(self->duty, claimed_jobs))
        return true;
    yard_outbox_post_job(first); /* the reply sender tries again */
    return false;
}

static void judge_suspect(const consumer *self, yard_claimed_job *claimed_job, uint64_t attempts)
{
    const yard_worker_options *options = self->partition->options;
    if (attempts < options->max_attempts)
        return;
    yard_fault fault;
    claimed_job->given_up = "every worker that took this job died or stalled";
    yard_refuse(&fault, YARD_FAILED, "%s; it is kept in the dead stream", claimed_job->given_up);
    yard_job_fail(&claimed_job->job, &fault);
    char id[YARD_ID_TEXT_SIZE];
    yard_log(options->logger, YARD_LOG_ERROR, "gave up on a job", "partition",
             self->partition->name, "job", yard_id_format(claimed_job->job.entry.stream_id, id),
             "client", claimed_job->client, NULL);
}

/* Reading the edits after the jobs is what makes each job see every edit added before it. */
static bool catch_up(const consumer *self)
{
    yard_replica_sync *replica_sync = &self->partition->replica_sync;
    yard_channel *channel = &self->duty->channel;
    return yard_replica_sync_catch_up(replica_sync, channel,
                                      yard_replica_sync_ask(replica_sync, channel));
}

/* Takes over the quarantine, if its number is not 0. */
static bool reclaim(consumer *self, uint64_t quarantine_number)
{
    yard_channel *channel = &self->duty->channel;
    yard_reclaimed claimed;
    bool ok = yard_jobs_reclaim(channel->connection, &channel->member,
                                yard_queue_stream(self->duty->queue), RECLAIMED_AT_ONCE,
                                quarantine_number != 0, &claimed);
    self->lapsed_jobs_are_waiting = claimed.more_are_waiting;
    self->next_reclaim_ms = yard_clock_ms() + channel->member.lease_ms / RECLAIMS_PER_LEASE;
    self->partition->tally.reclaimed += claimed.jobs.count;
    ok = ok && (claimed.jobs.count == 0 || catch_up(self));
    yard_claimed_job_list claimed_jobs = TAILQ_HEAD_INITIALIZER(claimed_jobs);
    bool has_all = ok && make_claimed_jobs(self, &claimed.jobs, &claimed_jobs);
    yard_claimed_job *last = TAILQ_LAST(&claimed_jobs, yard_claimed_job_list);
    if (has_all && last && claimed.suspect_attempts > 0) {
        last->quarantine = self->partition->quarantine;
        last->quarantine_number = quarantine_number;
        judge_suspect(self, last, claimed.suspect_attempts);
    } else {
        yard_quarantine_end(self->partition->quarantine, quarantine_number);
    }
    ok = ok && dispatch(self, &claimed_jobs);
    yard_entries_clear(&claimed.jobs);
    return ok;
}

/* The end of a quarantine cuts it short. */
static void pause_briefly(const consumer *self)
{
    yard_holding holding = yard_outbox_holding(&self->partition->outbox, 0);
    if (holding.count[self->duty->queue] > 0)
        yard_outbox_holding(&self->partition->outbox, POLL_MS);
    else
        yard_duty_sleep(self->duty, POLL_MS);
}

static bool fetch(const consumer *self, size_t room)
{
    yard_replica_sync *replica_sync = &self->partition->replica_sync;
    yard_channel *channel = &self->duty->channel;
    yard_jobs_ask(channel->connection, &channel->member, yard_queue_stream(self->duty->queue), room,
                  self->lapsed_jobs_are_waiting ? 0 : YARD_BLOCK_MS);
    yard_position asked = yard_replica_sync_ask(replica_sync, channel);
    yard_entries jobs;
    bool ok = yard_jobs_receive(channel->connection, &jobs) &&
              yard_replica_sync_catch_up(replica_sync, channel, asked);
    if (ok) {
        yard_claimed_job_list claimed_jobs;
        make_claimed_jobs(self, &jobs, &claimed_jobs);
        ok = dispatch(self, &claimed_jobs);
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
        self->duty->advanced_ms = yard_clock_ms();
    self->pool_steps = steps;
}

static bool take_jobs(consumer *self)
{
    /* The replicator first shares the losses that it found, and adds the configured worlds. */
    if (self->partition->preloaded_generation != self->duty->channel.generation) {
        yard_duty_sleep(self->duty, POLL_MS);
        return true;
    }
    yard_queue queue = self->duty->queue;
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
    self->duty->advanced_ms = now_ms;
    bool is_due = now_ms >= self->next_reclaim_ms;
    uint64_t quarantine_number = 0;
    if (is_due || self->lapsed_jobs_are_waiting)
        quarantine_number = yard_quarantine_begin(
            self->partition->quarantine, self->duty->channel.member.lease_ms / RECLAIMS_PER_LEASE);
    return ((!is_due && !quarantine_number) || reclaim(self, quarantine_number)) &&
           fetch(self, room);
}

void yard_run_consumer(yard_duty *duty)
{
    consumer self = {
        .duty = duty, .partition = duty->partition, .searcher = yard_searcher_create()};
    while (self.partition->phase == YARD_SERVING && !self.partition->replica_sync.halted)
        yard_duty_report(duty, yard_duty_connect(duty) && take_jobs(&self));
    yard_searcher_destroy(self.searcher);
}
