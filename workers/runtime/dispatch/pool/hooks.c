#include "workers/runtime/dispatch/pool/hooks.h"

#include <sched.h>
#include <time.h>

#include "workers/runtime/dispatch/pool/slots.h"
#include "workers/runtime/dispatch/pool/waits.h"

uint64_t yard_thread_cpu_us(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

/* Reading a CPU clock is a system call, so a brief stretch is taken to be all CPU time. */
void yard_runner_count_cpu(yard_runner *self)
{
    enum { BRIEF_US = 200 };
    if (self->is_guest || !self->claimed->is_described)
        return;
    uint64_t now_us = yard_clock_us();
    uint64_t took_us = now_us - self->counted_us;
    uint64_t cpu_us = took_us < BRIEF_US ? self->counted_cpu_us + took_us : yard_thread_cpu_us();
    uint64_t used_us = cpu_us > self->counted_cpu_us ? cpu_us - self->counted_cpu_us : 0;
    self->claimed->work_us += used_us < took_us ? used_us : took_us;
    self->counted_us = now_us;
    self->counted_cpu_us = cpu_us;
}

/* The pool's own allocations are no part of a job's. Returns what `unlock` takes. */
static yard_account *lock(const yard_runner *self)
{
    pthread_mutex_lock(&self->pool->lock);
    return yard_account_charge(NULL);
}

static void unlock(const yard_runner *self, yard_account *account)
{
    yard_account_charge(account);
    pthread_mutex_unlock(&self->pool->lock);
}

/* Its job unwinds, and starts again later. */
static void interrupt(const yard_runner *self)
{
    yard_job *job = &self->claimed->job;
    if (yard_job_is_over(job))
        return;
    self->claimed->pooled.is_interrupted = true;
    yard_job_check(job, YARD_STOPPED);
}

/* A guest is wanted back on time. Other trials are not blamed for a busy machine. */
static bool has_outrun_budget(const yard_runner *self)
{
    return yard_clock_us() > self->began_us + self->budget_us &&
           (self->is_guest || yard_thread_cpu_us() > self->began_cpu_us + self->budget_us);
}

static void yield(yard_scheduler *scheduler)
{
    yard_runner *self = (yard_runner *)scheduler;
    enum { YIELDS_PER_COUNT = 16 };
    if (++self->yields % YIELDS_PER_COUNT == 0)
        yard_runner_count_cpu(self);
    if (self->budget_us > 0) {
        if (has_outrun_budget(self))
            interrupt(self);
    } else if (!atomic_load_explicit(&self->has_slot, memory_order_relaxed)) {
        yard_account *account = lock(self);
        yard_runner_suspend(self);
        unlock(self, account);
    } else if (atomic_load_explicit(&self->gives_way, memory_order_relaxed)) {
        sched_yield(); /* to the threads that fetch an urgent job, which the pool cannot see */
    }
    if (yard_account_is_refused(&self->claimed->account))
        yard_job_check(&self->claimed->job, YARD_ERR_NOMEM);
}

static void own(yard_scheduler *scheduler, yard_hash resource)
{
    yard_runner *self = (yard_runner *)scheduler;
    yard_account *account = lock(self);
    yard_waits_own(self, resource);
    unlock(self, account);
}

static void disown(yard_scheduler *scheduler, yard_hash resource)
{
    yard_runner *self = (yard_runner *)scheduler;
    yard_account *account = lock(self);
    yard_waits_disown(self, resource);
    unlock(self, account);
}

static void await(yard_scheduler *scheduler, yard_hash resource)
{
    yard_runner *self = (yard_runner *)scheduler;
    yard_account *account = lock(self);
    if (self->is_opening && yard_index_find(&self->pool->resources, resource)) {
        self->must_park = true;
        self->parks_on = resource;
    } else if (self->budget_us > 0) {
        interrupt(self);
    } else {
        yard_waits_await(self, resource);
    }
    unlock(self, account);
}

/* False if the client has threads enough to fill the slots, or can have no more. */
static bool fork_task(yard_runner *self, yard_task task, bool *is_joined)
{
    yard_pool *pool = self->pool;
    if (self->budget_us > 0 || self->client->load.threads >= pool->slots ||
        !yard_slots_have_thread(pool, self->client) ||
        (TAILQ_EMPTY(&pool->idle) && !yard_slots_add_thread(pool)))
        return false;
    yard_runner *helper = TAILQ_FIRST(&pool->idle);
    TAILQ_REMOVE(&pool->idle, helper, in_pool);
    helper->step = YARD_STEP_TASK;
    helper->task = task;
    helper->is_joined = is_joined;
    helper->parent = self;
    helper->root = self->root;
    helper->budget_us = 0;
    uint64_t now_us = yard_clock_us();
    yard_runner_engage(helper, self->claimed, now_us);
    yard_runner_requeue(helper);
    yard_slots_fill(pool, now_us);
    return true;
}

static void join(yard_runner *self, const bool *is_joined)
{
    while (!*is_joined) {
        uint64_t now_us = yard_clock_us();
        yard_runner_charge(self, now_us);
        self->is_blocked = true;
        yard_runner_requeue(self);
        yard_slots_fill(self->pool, now_us);
        yard_runner_suspend(self);
    }
}

static void fork_join(yard_scheduler *scheduler, yard_task first, yard_task second)
{
    yard_runner *self = (yard_runner *)scheduler;
    bool is_joined = false;
    yard_account *account = lock(self);
    bool is_forked = fork_task(self, first, &is_joined);
    unlock(self, account);
    if (!is_forked)
        first.run(first.argument);
    second.run(second.argument);
    if (!is_forked)
        return;
    account = lock(self);
    join(self, &is_joined);
    unlock(self, account);
}

const yard_scheduler yard_runner_hooks = {yield, own, disown, await, fork_join};
