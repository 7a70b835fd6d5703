/* A consumer: a member of the Redis consumer group on `jobs` or on `bulk`.
 *
 * While the workers keep up, it fetches only as many jobs as the pool could start soon, and leaves
 * the rest to other workers. In the same round trip it reads the edits that have come, and applies
 * them before it hands the jobs on, so a job sees every edit that was added before it.
 *
 * When they fall behind, it reads to the end of the stream and sets all of those jobs aside. It
 * then takes jobs client by client (queue/waiting.h), until none are waiting.
 *
 * Only the consumer of `jobs` blocks in Redis, and it does so for both (shared_read.h). */
#include <sys/param.h>

#include "maps/base/clock.h"
#include "workers/runtime/roles/reclaiming.h"
#include "workers/runtime/roles/roles.h"
#include "workers/runtime/roles/shared_read.h"

enum {
    MAX_HELD_IN_ORDER = 1024, /* with more in hand, jobs are taken only client by client */
    /* The workers are behind if the pool has had no room for this long. */
    NO_ROOM_MS = 20,
    READ_AHEAD_JOBS = 512,
    POLL_MS = 5,
    /* A partition is quiet once it has had no job or edit for a while, and is then read less often.
     */
    ACTIVE_MS = 2000,
    QUIET_BLOCK_MS = 1000,
};

/* A read of new jobs that has been sent. */
typedef struct {
    size_t room;         /* when it was sent */
    yard_position asked; /* the edits that come with it, on `jobs` */
    uint64_t give_up_ms; /* 0 unless a blocking read is unanswered */
} pending_read;

typedef struct {
    yard_intake intake;
    yard_intake bulk; /* for what the shared read brings from `bulk` */
    yard_reclaiming reclaiming;
    pending_read read;
    bool is_hurried;           /* the next round should not wait for room */
    uint64_t no_room_since_ms; /* 0 unless it is waiting for room */
    unsigned idle_rounds;      /* in a row, in which jobs were waiting and none moved */
    uint64_t pool_steps;
    uint64_t active_until_ms, edits_applied;
} consumer;

/* It grows with the worlds that it has searched, so there is one for a thread, not a partition. */
static _Thread_local yard_searcher *searcher;

void yard_consumer_free_scratch(void)
{
    yard_searcher_destroy(searcher);
    searcher = NULL;
}

/* The end of a job, such as one in quarantine, cuts it short. */
static void pause_briefly(const yard_intake *intake)
{
    intake->role->wants_room = true;
    yard_role_rest(intake->role, POLL_MS);
}

static size_t room_of(const yard_intake *intake)
{
    yard_partition *partition = intake->partition;
    bool holds_few =
        yard_outbox_holding(&partition->outbox, 0).count[intake->queue] < MAX_HELD_IN_ORDER;
    return holds_few ? yard_pool_room(partition->pool, intake->queue) : 0;
}

static bool is_behind(const yard_intake *intake)
{
    return yard_intake_expects_waiting(intake) || intake->has_backlog;
}

/* Hands on as many of the jobs as there is room for, and sets the rest aside. It clears them. */
static bool take_in(yard_intake *intake, yard_entries *jobs, size_t room, bool ok)
{
    yard_entries taken = *jobs;
    yard_entries rest = *jobs;
    rest.first = taken.count = MIN(room, jobs->count);
    rest.count -= taken.count;
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    if (ok) {
        yard_intake_sort(intake, &taken, false, &list);
        yard_intake_offer(intake, &list);
        yard_intake_sort(intake, &rest, true, &list);
    }
    return yard_intake_finish(intake, jobs, ok && yard_intake_dispatch(intake, &list));
}

/* Whatever takes more than this is left to the consumer of `bulk`. */
static bool take_in_bulk(consumer *self, yard_fetched *fetched, bool ok)
{
    yard_intake *intake = &self->bulk;
    size_t count = fetched->jobs.count;
    size_t room = count > 0 ? room_of(intake) : 0;
    intake->queues.count = 0;
    ok = take_in(intake, &fetched->jobs, room, ok);
    if (fetched->was_woken || intake->queues.count > 0 || (count > 0 && count >= room))
        yard_shared_read_recall_bulk(intake->partition);
    return ok;
}

/* With no room, a read is for setting jobs aside. */
static size_t count_for(size_t room)
{
    return room > 0 ? room : READ_AHEAD_JOBS;
}

/* A read is given only a few edits. After a burst, the rest would end many more waits. */
static bool pass_edits(const consumer *self, const yard_fetched *fetched)
{
    if (fetched->waking_edits < count_for(self->read.room))
        return true;
    yard_id last = yard_replica_sync_position(&self->intake.partition->replica_sync).last;
    return yard_id_compare(fetched->last_waking_edit, last) >= 0 ||
           yard_jobs_pass_edits(&self->intake.source, last);
}

static bool receive_in_order(consumer *self)
{
    yard_intake *intake = &self->intake;
    yard_replica_sync *replica_sync = &intake->partition->replica_sync;
    yard_attachment *attachment = &intake->role->attachment;
    yard_fetched fetched;
    yard_fetched bulk;
    bool ok = yard_jobs_receive_both(&intake->source, yard_intake_allowance(), &fetched, &bulk);
    size_t count = fetched.jobs.count;
    if (ok && intake->queue == YARD_URGENT)
        ok = yard_replica_sync_catch_up(replica_sync, attachment, self->read.asked);
    else if (ok && count > 0)
        ok = yard_intake_read_edits(intake);
    uint64_t edits_applied = replica_sync->edits_applied;
    if (count > 0 || edits_applied != self->edits_applied)
        self->active_until_ms = yard_clock_ms() + ACTIVE_MS;
    self->edits_applied = edits_applied;
    size_t room = self->read.room > 0 || count == 0 ? self->read.room : room_of(intake);
    bool is_full = count == count_for(self->read.room);
    intake->is_list_stale = fetched.was_woken || self->reclaiming.more_are_waiting;
    intake->has_backlog = is_full && (count > room || yard_intake_is_late(intake, &fetched.jobs));
    ok = take_in(intake, &fetched.jobs, room, ok);
    if (intake->queue == YARD_URGENT)
        ok = take_in_bulk(self, &bulk, ok) && pass_edits(self, &fetched);
    if (!ok || count > 0)
        return ok;
    if (self->reclaiming.more_are_waiting)
        pause_briefly(intake);
    else if (intake->queue == YARD_BULK && !is_behind(intake))
        return yard_shared_read_rest_bulk(intake, self->reclaiming.next_ms);
    return true;
}

static bool fetch_in_order(consumer *self, size_t room)
{
    yard_intake *intake = &self->intake;
    yard_role *role = intake->role;
    yard_partition *partition = intake->partition;
    bool blocks = intake->queue == YARD_URGENT && !self->reclaiming.more_are_waiting;
    bool is_active = yard_clock_ms() < self->active_until_ms;
    uint32_t wait_ms = yard_intake_patience_ms(intake, is_active ? YARD_BLOCK_MS : QUIET_BLOCK_MS);
    self->read = (pending_read){.room = room};
    if (blocks)
        yard_jobs_await(&intake->source, count_for(room), wait_ms, yard_shared_read_begin(role));
    else
        yard_jobs_look(&intake->source, count_for(room));
    /* The consumer of `bulk` would only fetch each edit once more, so it asks when it has jobs. */
    if (intake->queue == YARD_URGENT)
        self->read.asked = yard_replica_sync_ask(&partition->replica_sync, &role->attachment);
    /* The next job comes a few microseconds sooner to a thread that is already receiving. */
    if (!blocks || (is_active && yard_task_may_keep_thread(&role->task)))
        return receive_in_order(self);
    if (!yard_jobs_flush(&intake->source))
        return false;
    self->read.give_up_ms = yard_clock_ms() + wait_ms + partition->options->redis_timeout_ms;
    return true;
}

/* A round may run before the reply has come. */
static bool finish_read(consumer *self)
{
    yard_connection *connection = self->intake.source.connection;
    bool has_reply = yard_connection_has_input(connection);
    if (!has_reply && yard_clock_ms() < self->read.give_up_ms)
        return true;
    self->read.give_up_ms = 0;
    return has_reply ? receive_in_order(self) : yard_connection_time_out(connection);
}

/* Jobs in the stream are younger than any that wait. So while those that are taken are young too,
 * the stream is left alone, and the waiting jobs run out. */
static bool fetch_by_client(consumer *self, size_t room)
{
    yard_intake *intake = &self->intake;
    yard_fetched fetched = {0};
    yard_claimed_job_list refused = TAILQ_HEAD_INITIALIZER(refused);
    bool ok = true;
    if (room == 0 || intake->has_backlog || self->idle_rounds > 1) {
        yard_jobs_ask(&intake->source, READ_AHEAD_JOBS);
        ok = yard_jobs_receive(&intake->source, 0, &fetched);
        yard_intake_sort(intake, &fetched.jobs, true, &refused);
    }
    size_t taken = 0;
    ok = yard_intake_dispatch(intake, &refused) && ok;
    intake->has_backlog = false;
    if (ok && (fetched.jobs.count > 0 || yard_intake_expects_waiting(intake)))
        ok = yard_intake_step(intake, room, &taken);

    bool has_moved = fetched.jobs.count + taken > 0;
    bool has_more = fetched.jobs.count == READ_AHEAD_JOBS;
    if (has_more)
        intake->has_backlog = true;
    self->is_hurried = has_more || (has_moved && intake->has_newcomer);
    self->idle_rounds = taken > 0 || intake->queues.count == 0 ? 0 : self->idle_rounds + 1;
    if (room > 0 && self->idle_rounds > 1 && !self->is_hurried)
        pause_briefly(intake);
    return yard_intake_finish(intake, &fetched.jobs, ok);
}

/* False while the consumer is to go on waiting for room. */
static bool await_room(consumer *self, size_t *room)
{
    yard_role *role = self->intake.role;
    uint64_t now_ms = yard_clock_ms();
    role->wants_room = true;
    *room = room_of(&self->intake);
    uint64_t since_ms = self->no_room_since_ms ? self->no_room_since_ms : now_ms;
    uint64_t until_ms = since_ms + (is_behind(&self->intake) ? POLL_MS : NO_ROOM_MS);
    if (*room == 0 && !self->is_hurried && now_ms < until_ms) {
        self->no_room_since_ms = since_ms;
        yard_role_rest(role, until_ms - now_ms);
        return false;
    }
    role->wants_room = false;
    self->no_room_since_ms = 0;
    self->is_hurried = false;
    /* Having no room is healthy for as long as the pool gets on with what it has. */
    uint64_t steps =
        *room > 0 ? self->pool_steps : yard_pool_read_stats(role->partition->pool).steps;
    if (*room > 0 || steps != self->pool_steps)
        role->advanced_ms = now_ms;
    self->pool_steps = steps;
    return true;
}

static bool take_jobs(consumer *self)
{
    yard_intake *intake = &self->intake;
    yard_role *role = intake->role;
    uint64_t generation = role->attachment.generation;
    if (!yard_role_connect(role))
        return false;
    intake->is_list_stale |= role->attachment.generation != generation;
    if (intake->queue == YARD_BULK)
        intake->is_list_stale |= yard_shared_read_resume_bulk(intake->partition);
    /* The replicator first shares the losses that it found, and adds the configured worlds. */
    if (intake->partition->preloaded_generation != role->attachment.generation) {
        yard_role_wake(&intake->partition->roles[YARD_REPLICATOR]);
        yard_role_rest(role, YARD_BLOCK_MS);
        return true;
    }
    if (!yard_warming_takes_jobs(&intake->partition->warming)) {
        yard_role_rest(role, YARD_BLOCK_MS);
        return intake->queue == YARD_BULK || yard_intake_read_edits(intake);
    }
    size_t room;
    if (!await_room(self, &room))
        return true;
    if (!yard_reclaiming_run(&self->reclaiming, intake, room > 0))
        return false;
    return is_behind(intake) ? fetch_by_client(self, room) : fetch_in_order(self, room);
}

static bool is_serving(const yard_partition *partition)
{
    return partition->phase == YARD_SERVING && !partition->replica_sync.halted;
}

static bool run_round(yard_role *role)
{
    consumer *self = role->state;
    yard_intake *intake = &self->intake;
    if (!intake->role) {
        yard_intake_init(intake, role, role->queue);
        yard_intake_init(&self->bulk, role, YARD_BULK);
    }
    if (!searcher)
        searcher = yard_searcher_create();
    intake->searcher = searcher;

    bool ok = !self->read.give_up_ms || finish_read(self);
    if (ok && !self->read.give_up_ms && is_serving(role->partition))
        ok = take_jobs(self);
    intake->is_list_stale |= !ok;
    yard_role_report(role, ok);

    if (self->read.give_up_ms) {
        yard_role_await_reply(role, self->read.give_up_ms);
        return true;
    }
    if (intake->queue == YARD_URGENT && (is_behind(intake) || self->reclaiming.more_are_waiting))
        yard_shared_read_suspend(role->partition, !ok);
    if (is_serving(role->partition))
        return true;
    if (intake->queue == YARD_BULK)
        yard_shared_read_end(intake);
    yard_intake_destroy(intake);
    yard_intake_destroy(&self->bulk);
    return false;
}

const yard_role_type yard_consumer_role = {sizeof(consumer), run_round};
