/* A consumer thread: a member of the Redis consumer group on `jobs` or on `bulk`.
 *
 * While the workers keep up, it fetches only as many jobs as the pool could start soon, and leaves
 * the rest to other workers. In the same round trip it reads the edits that have come, and applies
 * them before it hands the jobs on, so a job sees every edit that was added before it.
 *
 * When they fall behind, it reads to the end of the stream and sets all of those jobs aside. It
 * then takes jobs client by client (queue/waiting.h), until none are waiting. */
#include "maps/base/clock.h"
#include "workers/runtime/threads/reclaiming.h"
#include "workers/runtime/threads/threads.h"

enum {
    MAX_HELD_IN_ORDER = 1024, /* with more in hand, jobs are taken only client by client */
    /* The workers are behind if jobs have waited this long in the stream, or the pool has had no
     * room for this long. Setting a job aside costs Redis half as much again, which a client that
     * merely keeps a thousand small jobs in flight should not pay. */
    BEHIND_MS = 60,
    NO_ROOM_MS = 20,
    READ_AHEAD_JOBS = 512,
    POLL_MS = 5,
};

typedef struct {
    yard_intake intake;
    yard_reclaiming reclaiming;
    bool is_hurried;      /* the next round should not wait for room */
    unsigned idle_rounds; /* in a row, in which jobs were waiting and none moved */
    uint64_t pool_steps;
} consumer;

/* The end of a job, such as one in quarantine, cuts it short. */
static void pause_briefly(const yard_intake *intake)
{
    yard_outbox *outbox = &intake->partition->outbox;
    if (yard_outbox_holding(outbox, 0).count[intake->thread->queue] > 0)
        yard_outbox_holding(outbox, POLL_MS);
    else
        yard_thread_sleep(intake->thread, POLL_MS);
}

static bool fetch_in_order(consumer *self, size_t room)
{
    yard_intake *intake = &self->intake;
    yard_replica_sync *replica_sync = &intake->partition->replica_sync;
    yard_attachment *attachment = &intake->thread->attachment;
    if (self->reclaiming.more_are_waiting)
        yard_jobs_ask(&intake->source, room);
    else
        yard_jobs_await(&intake->source, room, yard_intake_patience_ms(intake));
    /* An idle `bulk` consumer would only fetch each edit once more, so it asks when it has jobs. */
    bool is_urgent = intake->thread->queue == YARD_URGENT;
    yard_position asked = {0};
    if (is_urgent)
        asked = yard_replica_sync_ask(replica_sync, attachment);
    yard_fetched fetched;
    bool ok = yard_jobs_receive(&intake->source, yard_intake_allowance(), &fetched);
    if (ok && (is_urgent || fetched.jobs.count > 0))
        ok = yard_replica_sync_catch_up(
            replica_sync, attachment,
            is_urgent ? asked : yard_replica_sync_ask(replica_sync, attachment));
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    if (ok)
        yard_intake_sort(intake, &fetched.jobs, false, &list);
    yard_intake_offer(intake, &list);
    intake->is_list_stale = fetched.was_woken || self->reclaiming.more_are_waiting;
    intake->age_ms = fetched.jobs.count == room ? yard_intake_age_ms(intake, &fetched.jobs) : 0;
    if (ok && fetched.jobs.count == 0 && self->reclaiming.more_are_waiting)
        pause_briefly(intake);
    return yard_intake_finish(intake, &fetched.jobs, ok && yard_intake_dispatch(intake, &list));
}

/* Jobs in the stream are younger than any that wait. So while those that are taken are young too,
 * the stream is left alone, and the waiting jobs run out. */
static bool fetch_by_client(consumer *self, size_t room)
{
    yard_intake *intake = &self->intake;
    yard_fetched fetched = {0};
    yard_claimed_job_list refused = TAILQ_HEAD_INITIALIZER(refused);
    bool ok = true;
    if (room == 0 || intake->age_ms >= BEHIND_MS || self->idle_rounds > 1) {
        yard_jobs_ask(&intake->source, READ_AHEAD_JOBS);
        ok = yard_jobs_receive(&intake->source, 0, &fetched);
        yard_intake_sort(intake, &fetched.jobs, true, &refused);
    }
    size_t taken = 0;
    ok = yard_intake_dispatch(intake, &refused) && ok;
    intake->age_ms = 0;
    if (ok && (fetched.jobs.count > 0 || yard_intake_expects_waiting(intake)))
        ok = yard_intake_step(intake, room, &taken);

    bool has_moved = fetched.jobs.count + taken > 0;
    bool has_more = fetched.jobs.count == READ_AHEAD_JOBS;
    if (has_more)
        intake->age_ms = BEHIND_MS;
    self->is_hurried = has_more || (has_moved && intake->has_newcomer);
    self->idle_rounds = taken > 0 || intake->queues.count == 0 ? 0 : self->idle_rounds + 1;
    if (room > 0 && self->idle_rounds > 1 && !self->is_hurried)
        pause_briefly(intake);
    return yard_intake_finish(intake, &fetched.jobs, ok);
}

static bool is_behind(const yard_intake *intake)
{
    return yard_intake_expects_waiting(intake) || intake->age_ms >= BEHIND_MS;
}

static size_t await_room(consumer *self)
{
    yard_thread *thread = self->intake.thread;
    yard_partition *partition = thread->partition;
    uint64_t wait_ms = is_behind(&self->intake) ? POLL_MS : NO_ROOM_MS;
    wait_ms = self->is_hurried ? 0 : wait_ms;
    self->is_hurried = false;
    size_t room = 0;
    if (yard_outbox_holding(&partition->outbox, 0).count[thread->queue] < MAX_HELD_IN_ORDER)
        room = yard_pool_room(partition->pool, thread->queue, wait_ms);
    else
        yard_outbox_holding(&partition->outbox, wait_ms);
    /* Having no room is healthy for as long as the pool gets on with what it has. */
    uint64_t steps = room > 0 ? self->pool_steps : yard_pool_read_stats(partition->pool).steps;
    if (room > 0 || steps != self->pool_steps)
        thread->advanced_ms = yard_clock_ms();
    self->pool_steps = steps;
    return room;
}

static bool take_jobs(consumer *self)
{
    yard_intake *intake = &self->intake;
    /* The replicator first shares the losses that it found, and adds the configured worlds. */
    if (intake->partition->preloaded_generation != intake->thread->attachment.generation ||
        !yard_warming_takes_jobs(&intake->partition->warming)) {
        yard_thread_sleep(intake->thread, POLL_MS);
        return true;
    }
    size_t room = await_room(self);
    if (!yard_reclaiming_run(&self->reclaiming, intake, room > 0))
        return false;
    return room > 0 && !is_behind(intake) ? fetch_in_order(self, room)
                                          : fetch_by_client(self, room);
}

void yard_run_consumer(yard_thread *thread)
{
    consumer self = {0};
    yard_intake_init(&self.intake, thread);
    while (thread->partition->phase == YARD_SERVING && !thread->partition->replica_sync.halted) {
        uint64_t generation = thread->attachment.generation;
        bool ok = yard_thread_connect(thread);
        self.intake.is_list_stale |= thread->attachment.generation != generation;
        ok = ok && take_jobs(&self);
        self.intake.is_list_stale |= !ok;
        yard_thread_report(thread, ok);
    }
    yard_intake_destroy(&self.intake);
}
