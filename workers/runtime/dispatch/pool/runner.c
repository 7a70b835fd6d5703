#include "workers/runtime/dispatch/pool/runner.h"

#include <inttypes.h>
#include <stdlib.h>

#include "workers/runtime/dispatch/outbox.h"
#include "workers/runtime/dispatch/pool/hooks.h"
#include "workers/runtime/dispatch/pool/slots.h"
#include "workers/runtime/dispatch/pool/waits.h"

enum { SPARE_THREAD_MS = 2000 }; /* for which an idle one keeps its scratch memory */

/* What is left to do after a step. */
typedef enum { NOTHING, SLICES, AWAIT_BUILD, AWAIT_EDITS, RUN_AGAIN, AWAIT_MEMORY, REPLY } sequel;

yard_hash yard_pool_client_key(const yard_job_site *site, const char *client)
{
    yard_hash key = yard_hash_of(client, strlen(client));
    key.low ^= (uintptr_t)site / sizeof *site;
    key.high ^= (uintptr_t)site;
    return key;
}

void yard_pool_admit(yard_pool *pool, yard_claimed_job *claimed)
{
    yard_pooled_job *pooled = &claimed->pooled;
    pooled->client = yard_clients_hold(&pool->queues[claimed->queue].clients,
                                       yard_pool_client_key(claimed->job.site, claimed->client));
    pooled->phase = YARD_JOB_ABSENT;
    pooled->place = (yard_pool_turn){.turn.order = pool->arrivals++, .claimed = claimed};
    claimed->job.gives_way = claimed->queue == YARD_BULK;
    pool->job_count++;
}

void yard_pool_dismiss(yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us)
{
    yard_slots_set_phase(claimed, YARD_JOB_ABSENT, now_us);
    yard_pool_client_release(claimed->pooled.client);
    pool->job_count--;
}

static void learn_from(const yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us)
{
    const yard_pooled_job *pooled = &claimed->pooled;
    const yard_job *job = &claimed->job;
    yard_pool_client *client = pooled->client;
    yard_timed_run run = {now_us - pooled->started_us, pooled->used_us - pooled->build_us,
                          job->failed && job->fault.code == YARD_EXPIRED};
    /* Not its time in a slot, which a busy machine stretches most for the smallest jobs. */
    yard_pool_client_note_cost(client, claimed->work_us);
    if (!job->failed)
        client->last_cost_us = run.work_us;
    if (pooled->timed.allowed_us > 0 && !job->is_cancelled && pooled->build_us < run.work_us &&
        (!job->failed || run.has_expired))
        yard_shedder_note(&client->shedder, pooled->timed, run, yard_pool_is_saturated(pool),
                          now_us);
}

/* Fails a job that should not start, since it would miss its deadline. Before it is read, only its
 * age counts. */
static void judge(yard_pool *pool, yard_claimed_job *claimed)
{
    yard_job *job = &claimed->job;
    yard_pooled_job *pooled = &claimed->pooled;
    uint64_t sent_us = job->entry.stream_id.ms * 1000;
    uint64_t site_us = yard_site_now_us(job->site);
    size_t slices = job->items_per_slice ? job->item_count / job->items_per_slice : 0;
    pthread_mutex_lock(&pool->lock);
    _Static_assert(2 * YARD_OP_NUMBERS <= YARD_JOB_KINDS, "each op has two kinds");
    yard_timed_job timed = {job->deadline_ms * 1000 - sent_us,
                            site_us > sent_us ? site_us - sent_us : 0,
                            2 * yard_job_op_number(job) + (job->items_per_slice == 1),
                            job->item_count, slices < pool->slots ? 1 : pool->slots};
    uint64_t needed_us = yard_shedder_judge(&pooled->client->shedder, timed,
                                            yard_pool_is_saturated(pool), yard_clock_us());
    if (needed_us == 0 && !job->failed && claimed->was_read)
        pooled->timed = timed;
    pooled->is_judged = claimed->was_read || needed_us > 0;
    pthread_mutex_unlock(&pool->lock);
    if (needed_us > 0)
        yard_job_refuse(job, YARD_EXPIRED,
                        "deadline_ms: the worker is overloaded, so the job was not started; it had "
                        "waited %" PRIu64 " ms, and might have needed %" PRIu64 " more",
                        timed.age_us / 1000, (needed_us + 999) / 1000);
}

static bool should_stop_opening(void *context)
{
    yard_runner *self = context;
    return self->must_park || yard_job_should_stop(&self->claimed->job);
}

static sequel open_nav(yard_runner *self)
{
    yard_job *job = &self->claimed->job;
    yard_nav_spec spec = job->spec;
    spec.stop = (yard_stop){should_stop_opening, self};
    yard_account *account = &self->claimed->account;
    yard_hash name = yard_nav_name(job->world.snapshot, spec);
    yard_nav_data *nav = NULL;
    self->is_opening = true;
    yard_status status = yard_account_begin_build(account, name.low ^ name.high)
                             ? yard_nav_open(job->site->cache, job->world.snapshot, spec, &nav)
                             : YARD_ERR_NOMEM;
    self->is_opening = false;
    if (status == YARD_OK)
        yard_account_end_build(account);
    if (status != YARD_OK && self->must_park)
        return AWAIT_BUILD;
    job->nav = nav;
    yard_job_check(job, status);
    return SLICES;
}

static sequel conclude(yard_claimed_job *claimed)
{
    yard_job *job = &claimed->job;
    yard_job_conclude(job);
    yard_account_charge(NULL);
    yard_run_verdict verdict = yard_account_end_run(&claimed->account, job->failed);
    if (verdict == YARD_RUN_TOO_LARGE) {
        yard_fault fault;
        yard_refuse(&fault, YARD_TOO_LARGE, YARD_TOO_LARGE_FOR_MEMORY);
        yard_claimed_job_refuse(claimed, &fault);
        return REPLY;
    }
    if (verdict == YARD_RUN_STANDS && !claimed->pooled.is_interrupted)
        return REPLY;
    return verdict == YARD_RUN_AGAIN ? AWAIT_MEMORY : RUN_AGAIN;
}

static sequel start(yard_runner *self)
{
    yard_claimed_job *claimed = self->claimed;
    yard_job *job = &claimed->job;
    if (!self->searcher)
        yard_job_check(job, YARD_ERR_NOMEM);
    if (self->is_shedding && !claimed->was_read && !claimed->pooled.is_judged && yard_job_peek(job))
        judge(self->pool, claimed);
    yard_claimed_job_read(claimed);
    if (job->awaits_edits)
        return AWAIT_EDITS;
    if (job->deadline_ms != UINT64_MAX && !claimed->pooled.is_judged)
        judge(self->pool, claimed);
    sequel next = yard_job_wants_nav(job) ? open_nav(self) : SLICES;
    if (next != SLICES)
        return next;
    if (!job->failed)
        yard_job_prepare(job, self->searcher);
    if (job->slice_count == 1)
        yard_job_run_slice(job, 0, self->searcher);
    return job->slice_count > 1 ? SLICES : conclude(claimed);
}

/* Returns with the lock. Whoever runs a job's last slice concludes it. */
static sequel run_slice(yard_runner *self)
{
    yard_claimed_job *claimed = self->claimed;
    yard_pooled_job *pooled = &claimed->pooled;
    if (self->searcher)
        yard_job_run_slice(&claimed->job, self->slice, self->searcher);
    else
        yard_job_check(&claimed->job, YARD_ERR_NOMEM);
    yard_runner_count_cpu(self);
    pthread_mutex_lock(&self->pool->lock);
    if (claimed->job.failed) {
        pooled->slices_taken = pooled->slice_count;
        yard_turn_move(&pooled->place.turn, NULL, false);
    }
    if (pooled->slices_taken < pooled->slice_count || pooled->steps_running > 1)
        return NOTHING;
    pthread_mutex_unlock(&self->pool->lock);
    sequel next = conclude(claimed);
    yard_runner_count_cpu(self);
    pthread_mutex_lock(&self->pool->lock);
    return next;
}

/* Called without the lock, and returns with it. */
static sequel run_step(yard_runner *self)
{
    self->counted_us = yard_clock_us();
    if (self->budget_us > 0)
        self->began_cpu_us = self->counted_cpu_us = yard_thread_cpu_us();
    if (!self->searcher && self->step != YARD_STEP_TASK)
        self->searcher = yard_searcher_create();
    yard_account_charge(&self->claimed->account);
    sequel next = NOTHING;
    if (self->step == YARD_STEP_SLICE) {
        next = run_slice(self);
    } else {
        if (self->step == YARD_STEP_START)
            next = start(self);
        else
            self->task.run(self->task.argument);
        yard_runner_count_cpu(self);
        pthread_mutex_lock(&self->pool->lock);
    }
    yard_account_charge(NULL);
    return next;
}

/* Needs the lock, since others look at whether the job is over. */
static void rewind_job(yard_claimed_job *claimed)
{
    yard_job_rewind(&claimed->job);
    claimed->was_read = false;
    claimed->pooled.slice_count = claimed->pooled.slices_taken = 0;
    claimed->pooled.is_interrupted = false;
}

static void follow(yard_runner *self, yard_claimed_job *claimed, sequel next, uint64_t now_us)
{
    yard_pool *pool = self->pool;
    yard_pooled_job *pooled = &claimed->pooled;
    pooled->steps_running--;
    /* A trial is judged by whether it ended, for its time may be that of a busy machine. */
    uint64_t step_us =
        self->budget_us == 0 ? self->used_us : pooled->is_interrupted * self->budget_us;
    if (step_us > pooled->longest_step_us)
        pooled->longest_step_us = step_us;
    switch (next) {
    case NOTHING:
        break;
    case SLICES:
        pooled->slice_count = claimed->job.slice_count;
        yard_slots_set_phase(claimed, YARD_JOB_STARTED, now_us);
        break;
    case AWAIT_BUILD:
        yard_waits_park_on(pool, claimed, self->parks_on, now_us);
        break;
    case AWAIT_EDITS:
        yard_waits_park(pool, claimed, now_us);
        break;
    case RUN_AGAIN:
        rewind_job(claimed);
        yard_slots_set_phase(claimed, YARD_JOB_STARTED, now_us);
        break;
    case AWAIT_MEMORY:
        rewind_job(claimed);
        yard_waits_park(pool, claimed, now_us);
        break;
    case REPLY:
        learn_from(pool, claimed, now_us);
        yard_pool_dismiss(pool, claimed, now_us);
        break;
    }
}

static void end_task(const yard_runner *self)
{
    yard_runner *parent = self->parent;
    *self->is_joined = true;
    parent->is_blocked = parent->awaited != NULL;
    yard_runner_requeue(parent);
}

/* Called with the lock, which it lets go of while it works. */
static void take_step(yard_runner *self)
{
    yard_pool *pool = self->pool;
    yard_claimed_job *claimed = self->claimed;
    pthread_mutex_unlock(&pool->lock);
    sequel next = run_step(self);
    uint64_t now_us = yard_clock_us();
    yard_runner_charge(self, now_us);
    if (self->step == YARD_STEP_TASK)
        end_task(self);
    else
        follow(self, claimed, next, now_us);
    yard_runner_disengage(self);
    self->must_park = false;
    self->is_asleep = true;
    TAILQ_INSERT_HEAD(&pool->idle, self, in_pool);
    yard_slots_fill(pool, now_us);
    if (next != REPLY)
        return;
    pthread_mutex_unlock(&pool->lock);
    yard_outbox_post_job(claimed);
    pthread_mutex_lock(&pool->lock);
}

/* False if the thread is no longer needed. */
static bool await_step(yard_runner *self)
{
    yard_pool *pool = self->pool;
    for (uint64_t until_ms = 0; !self->claimed;) {
        uint64_t now_ms = yard_clock_ms();
        until_ms = until_ms ? until_ms : now_ms + SPARE_THREAD_MS;
        bool is_spare = pool->thread_count > pool->slots;
        if (is_spare && (now_ms >= until_ms || pool->slots == 0))
            return false;
        if (is_spare)
            yard_wait_on(&self->wake, &pool->lock, until_ms - now_ms);
        else
            pthread_cond_wait(&self->wake, &pool->lock);
    }
    /* A trial runs to its budget, with a slot or without. */
    if (self->budget_us == 0)
        yard_runner_suspend(self);
    return true;
}

void *yard_runner_main(void *runner)
{
    yard_runner *self = runner;
    yard_pool *pool = self->pool;
    pthread_setname_np(pthread_self(), "search");
    self->scheduler = yard_runner_hooks;
    yard_scheduler_set_current(&self->scheduler);
    pthread_mutex_lock(&pool->lock);
    while (await_step(self))
        take_step(self);
    TAILQ_REMOVE(&pool->idle, self, in_pool);
    pool->thread_count--;
    pool->leaving_count++;
    pthread_mutex_unlock(&pool->lock);
    yard_scheduler_set_current(NULL);
    yard_searcher_destroy(self->searcher);
    pthread_cond_destroy(&self->wake);
    free(self);
    pthread_mutex_lock(&pool->lock);
    pool->leaving_count--;
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool yard_runner_run_guest(yard_runner *guest)
{
    yard_pool *pool = guest->pool;
    yard_claimed_job *claimed = guest->claimed;
    yard_job *job = &claimed->job;
    yard_scheduler_set_current(&guest->scheduler);
    yard_account *before = yard_account_charge(&claimed->account);
    yard_claimed_job_read(claimed);
    sequel next = NOTHING;
    if (yard_job_is_quick(job)) {
        yard_job_prepare(job, guest->searcher);
        for (size_t slice = 0; slice < job->slice_count; slice++)
            yard_job_run_slice(job, slice, guest->searcher);
        next = conclude(claimed);
    }
    yard_account_charge(before);
    yard_scheduler_set_current(NULL);
    pthread_mutex_lock(&pool->lock);
    uint64_t now_us = yard_clock_us();
    yard_runner_charge(guest, now_us);
    claimed->work_us += guest->used_us;
    if (next == REPLY)
        learn_from(pool, claimed, now_us);
    else if (next != NOTHING)
        rewind_job(claimed);
    yard_runner_disengage(guest);
    yard_pool_dismiss(pool, claimed, now_us);
    if (pool->root.queued > 0)
        yard_slots_fill(pool, now_us);
    pthread_mutex_unlock(&pool->lock);
    return next == REPLY;
}
