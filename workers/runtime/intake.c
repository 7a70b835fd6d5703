/* The duty that fetches one queue's jobs, and takes over those of dead workers. */
#include "queue/jobs.h"
#include "workers/clock.h"
#include "workers/runtime/partition.h"

enum {
    MOST_HELD = 1024,       /* of one queue, including those whose replies are not yet sent */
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
} intake;

/* A job that there is no memory for stays pending, and comes round again when its lease ends. */
static bool make_tickets(const intake *self, const yard_entries *jobs, yard_ticket_list *tickets)
{
    TAILQ_INIT(tickets);
    for (size_t i = 0; i < jobs->count; i++) {
        yard_entry entry = yard_entries_at(jobs, i);
        yard_ticket *ticket = yard_ticket_create(&self->partition->site, &entry);
        if (!ticket)
            return false;
        ticket->queue = self->duty->queue;
        ticket->job.generation = self->duty->channel.generation;
        TAILQ_INSERT_TAIL(tickets, ticket, turn);
    }
    return true;
}

/* Handing a lone small job to the pool, and its reply to the courier, takes longer than the job. */
static bool is_for_this_thread(const intake *self, yard_ticket *ticket)
{
    if (!self->searcher || ticket->queue != YARD_URGENT || TAILQ_NEXT(ticket, turn) ||
        ticket->job.entry.body.size > QUICK_BODY_BYTES)
        return false;
    yard_job_read(&ticket->job);
    ticket->was_read = true;
    return yard_job_is_quick(&ticket->job);
}

static bool dispatch(const intake *self, yard_ticket_list *tickets)
{
    yard_ticket *first = TAILQ_FIRST(tickets);
    if (!first)
        return true;
    yard_outbox *outbox = &self->partition->outbox;
    yard_outbox_hold(outbox, tickets);
    if (self->duty->queue == YARD_URGENT)
        yard_pool_expect_urgent(self->partition->pool);
    uint64_t began_us = yard_clock_us();
    if (!is_for_this_thread(self, first)) {
        yard_pool_submit(self->partition->pool, self->duty->queue, tickets);
        return true;
    }
    yard_job_complete(&first->job, self->searcher);
    first->work_us = yard_clock_us() - began_us;
    if (yard_duty_send_replies(self->duty, tickets))
        return true;
    yard_outbox_post_job(first); /* the courier tries again */
    return false;
}

static void judge_suspect(const intake *self, yard_ticket *ticket, uint64_t attempts)
{
    const yard_worker_options *options = self->partition->options;
    if (attempts < options->max_attempts)
        return;
    yard_fault fault;
    ticket->given_up = "every worker that took this job died or stalled";
    yard_refuse(&fault, YARD_FAILED, "%s; it is kept in the dead stream", ticket->given_up);
    yard_job_fail(&ticket->job, &fault);
    char id[YARD_ID_TEXT_SIZE];
    yard_log(options->logger, YARD_LOG_ERROR, "gave up on a job", "partition",
             self->partition->name, "job", yard_id_format(ticket->job.entry.stream_id, id),
             "client", ticket->client, NULL);
}

/* Reading the edits after the jobs is what makes each job see every edit added before it. */
static bool catch_up(const intake *self)
{
    yard_mirror *mirror = &self->partition->mirror;
    yard_channel *channel = &self->duty->channel;
    return yard_mirror_catch_up(mirror, channel, yard_mirror_ask(mirror, channel));
}

/* Takes over the trial, if its number is not 0. */
static bool reclaim(intake *self, uint64_t trial_number)
{
    yard_channel *channel = &self->duty->channel;
    yard_reclaimed claimed;
    bool ok = yard_jobs_reclaim(channel->connection, &channel->member,
                                yard_queue_stream(self->duty->queue), RECLAIMED_AT_ONCE,
                                trial_number != 0, &claimed);
    self->lapsed_jobs_are_waiting = claimed.more_are_waiting;
    self->next_reclaim_ms = yard_clock_ms() + channel->member.lease_ms / RECLAIMS_PER_LEASE;
    self->partition->tally.reclaimed += claimed.jobs.count;
    ok = ok && (claimed.jobs.count == 0 || catch_up(self));
    yard_ticket_list tickets = TAILQ_HEAD_INITIALIZER(tickets);
    bool has_all = ok && make_tickets(self, &claimed.jobs, &tickets);
    yard_ticket *last = TAILQ_LAST(&tickets, yard_ticket_list);
    if (has_all && last && claimed.suspect_attempts > 0) {
        last->trial = self->partition->trial;
        last->trial_number = trial_number;
        judge_suspect(self, last, claimed.suspect_attempts);
    } else {
        yard_trial_end(self->partition->trial, trial_number);
    }
    ok = ok && dispatch(self, &tickets);
    yard_entries_clear(&claimed.jobs);
    return ok;
}

/* The end of a trial cuts it short. */
static void pause_briefly(const intake *self)
{
    yard_holding holding = yard_outbox_holding(&self->partition->outbox, 0);
    if (holding.count[self->duty->queue] > 0)
        yard_outbox_holding(&self->partition->outbox, POLL_MS);
    else
        yard_duty_sleep(self->duty, POLL_MS);
}

static bool fetch(const intake *self, size_t room)
{
    yard_mirror *mirror = &self->partition->mirror;
    yard_channel *channel = &self->duty->channel;
    yard_jobs_ask(channel->connection, &channel->member, yard_queue_stream(self->duty->queue), room,
                  self->lapsed_jobs_are_waiting ? 0 : YARD_BLOCK_MS);
    yard_position asked = yard_mirror_ask(mirror, channel);
    yard_entries jobs;
    bool ok = yard_jobs_receive(channel->connection, &jobs) &&
              yard_mirror_catch_up(mirror, channel, asked);
    if (ok) {
        yard_ticket_list tickets;
        make_tickets(self, &jobs, &tickets);
        ok = dispatch(self, &tickets);
    }
    if (ok && jobs.count == 0 && self->lapsed_jobs_are_waiting)
        pause_briefly(self);
    yard_entries_clear(&jobs);
    return ok;
}

/* Having no room is healthy for as long as the pool gets on with what it has. */
static void note_waiting(intake *self)
{
    uint64_t steps = yard_pool_read_stats(self->partition->pool).steps;
    if (steps != self->pool_steps)
        self->duty->advanced_ms = yard_clock_ms();
    self->pool_steps = steps;
}

static bool take_jobs(intake *self)
{
    /* The follower first shares the losses that it found, and adds the configured worlds. */
    if (self->partition->preloaded_generation != self->duty->channel.generation) {
        yard_duty_sleep(self->duty, POLL_MS);
        return true;
    }
    yard_queue queue = self->duty->queue;
    yard_holding holding = yard_outbox_holding(&self->partition->outbox, 0);
    size_t room = 0;
    if (holding.count[queue] < MOST_HELD)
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
    uint64_t trial_number = 0;
    if (is_due || self->lapsed_jobs_are_waiting)
        trial_number = yard_trial_begin(self->partition->trial,
                                        self->duty->channel.member.lease_ms / RECLAIMS_PER_LEASE);
    return ((!is_due && !trial_number) || reclaim(self, trial_number)) && fetch(self, room);
}

void yard_run_intake(yard_duty *duty)
{
    intake self = {.duty = duty, .partition = duty->partition, .searcher = yard_searcher_create()};
    while (self.partition->phase == YARD_SERVING && !self.partition->mirror.halted)
        yard_duty_report(duty, yard_duty_connect(duty) && take_jobs(&self));
    yard_searcher_destroy(self.searcher);
}
