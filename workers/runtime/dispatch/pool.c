#include "workers/runtime/dispatch/pool.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "workers/runtime/base/options.h"
#include "workers/runtime/dispatch/outbox.h"

enum {
    LOOKAHEAD_US = 4000, /* of work waiting for each thread */
    MAX_WAITING = 256,   /* jobs, however cheap */
    /* Of long jobs taking turns. Past the first figure, more are taken slowly, so that idle workers
     * get them; but taken they must be, to reach the short jobs behind them. */
    SOFT_MAX_STARTED_PER_THREAD = 4,
    MAX_STARTED_PER_THREAD = 64,
    TRICKLE_MS = 10,
    COST_MEMORY = 8,      /* jobs over which the mean cost is taken, roughly */
    RESERVATION_MS = 100, /* after an urgent job, for which a CPU is kept free for the next */
    BULK_NICENESS = 10,
    EMPTYING_POLL_MS = 10,
};

typedef struct {
    yard_pool *pool;
    yard_queue queue;
    unsigned number;
    pthread_t thread;
    yard_searcher *searcher;
} runner;

typedef struct {
    pthread_cond_t work, room;
    yard_claimed_job_list turns;
    yard_claimed_job_list parked; /* until another job has built what they need */
    size_t waiting, started;      /* jobs */
    unsigned busy;                /* threads */
    uint64_t mean_cost_us, long_job_started_ms;
    unsigned runner_count;
    runner runners[YARD_MAX_THREADS];
} run_queue;

struct yard_pool {
    pthread_mutex_t lock;
    unsigned threads;
    uint64_t steps;
    atomic_bool has_parked;
    _Atomic uint64_t reserved_until_ms;
    run_queue queues[YARD_QUEUES];
};

static size_t room_in(const yard_pool *pool, const run_queue *state)
{
    if (state->started >= (size_t)pool->threads * SOFT_MAX_STARTED_PER_THREAD) {
        bool is_due = state->started < (size_t)pool->threads * MAX_STARTED_PER_THREAD &&
                      state->waiting == 0 &&
                      yard_clock_ms() >= state->long_job_started_ms + TRICKLE_MS;
        return is_due ? pool->threads : 0;
    }
    size_t wanted = (size_t)pool->threads * (1 + LOOKAHEAD_US / (state->mean_cost_us + 1));
    wanted = wanted < MAX_WAITING ? wanted : MAX_WAITING;
    /* Topping up only when half is gone keeps the batches large. */
    return 2 * state->waiting <= wanted ? wanted - state->waiting : 0;
}

static bool has_turn(const yard_pool *pool, yard_queue queue)
{
    const run_queue *urgent = &pool->queues[YARD_URGENT];
    const run_queue *bulk = &pool->queues[YARD_BULK];
    if (queue == YARD_URGENT)
        return !TAILQ_EMPTY(&urgent->turns);
    if (TAILQ_EMPTY(&bulk->turns) || !TAILQ_EMPTY(&urgent->turns))
        return false;
    bool is_reserved =
        bulk->busy > 0 && urgent->busy == 0 && yard_clock_ms() < pool->reserved_until_ms;
    return urgent->busy + bulk->busy + is_reserved < pool->threads;
}

static void wake_others(yard_pool *pool)
{
    for (yard_queue queue = 0; queue < YARD_QUEUES; queue++) {
        if (has_turn(pool, queue))
            pthread_cond_signal(&pool->queues[queue].work);
        if (room_in(pool, &pool->queues[queue]) > 0)
            pthread_cond_broadcast(&pool->queues[queue].room);
    }
}

/* Those that still have to wait stay parked. */
static void unpark(yard_pool *pool)
{
    bool has_parked = false;
    for (run_queue *state = pool->queues; state < pool->queues + YARD_QUEUES; state++) {
        yard_claimed_job_list ready = TAILQ_HEAD_INITIALIZER(ready);
        for (yard_claimed_job *claimed = TAILQ_FIRST(&state->parked), *next; claimed;
             claimed = next) {
            next = TAILQ_NEXT(claimed, turn);
            if (yard_job_would_wait(&claimed->job))
                continue;
            TAILQ_REMOVE(&state->parked, claimed, turn);
            TAILQ_INSERT_TAIL(&ready, claimed, turn);
            state->waiting++;
        }
        TAILQ_CONCAT(&ready, &state->turns, turn);
        TAILQ_CONCAT(&state->turns, &ready, turn);
        has_parked |= !TAILQ_EMPTY(&state->parked);
    }
    pool->has_parked = has_parked;
    wake_others(pool);
}

/* The flag is set before the second look, so a build that ends meanwhile is not missed. */
static void park(const runner *self, yard_claimed_job *claimed)
{
    run_queue *state = &self->pool->queues[self->queue];
    claimed->is_started = false;
    state->started--;
    self->pool->has_parked = true;
    if (yard_job_would_wait(&claimed->job)) {
        TAILQ_INSERT_TAIL(&state->parked, claimed, turn);
    } else {
        TAILQ_INSERT_HEAD(&state->turns, claimed, turn);
        state->waiting++;
    }
}

/* The next three are called with the lock, and let go of it while they work. */

static void conclude(const runner *self, yard_claimed_job *claimed)
{
    run_queue *state = &self->pool->queues[self->queue];
    state->started--;
    state->mean_cost_us =
        (state->mean_cost_us * (COST_MEMORY - 1) + claimed->work_us) / COST_MEMORY;
    pthread_mutex_unlock(&self->pool->lock);
    yard_job_conclude(&claimed->job);
    yard_outbox_post_job(claimed);
    pthread_mutex_lock(&self->pool->lock);
}

static void start(const runner *self, yard_claimed_job *claimed)
{
    run_queue *state = &self->pool->queues[self->queue];
    yard_job *job = &claimed->job;
    claimed->is_started = true;
    job->gives_way = self->queue == YARD_BULK;
    state->waiting--;
    state->started++;
    wake_others(self->pool);
    pthread_mutex_unlock(&self->pool->lock);
    uint64_t began_us = yard_clock_us();
    if (!claimed->was_read)
        yard_job_read(job);
    claimed->was_read = true;
    if (yard_job_would_wait(job)) {
        pthread_mutex_lock(&self->pool->lock);
        park(self, claimed);
        return;
    }
    yard_job_prepare(job, self->searcher);
    if (self->pool->has_parked) {
        pthread_mutex_lock(&self->pool->lock);
        unpark(self->pool);
        pthread_mutex_unlock(&self->pool->lock);
    }
    if (job->slice_count == 1)
        yard_job_run_slice(job, 0, self->searcher);
    claimed->work_us += yard_clock_us() - began_us;
    pthread_mutex_lock(&self->pool->lock);
    if (job->slice_count <= 1) {
        conclude(self, claimed);
        return;
    }
    state->long_job_started_ms = yard_clock_ms();
    TAILQ_INSERT_TAIL(&state->turns, claimed, turn);
}

static void run_slice(const runner *self, yard_claimed_job *claimed)
{
    size_t slice = claimed->slices_taken++;
    if (claimed->slices_taken < claimed->job.slice_count)
        TAILQ_INSERT_TAIL(&self->pool->queues[self->queue].turns, claimed, turn);
    wake_others(self->pool);
    pthread_mutex_unlock(&self->pool->lock);
    uint64_t began_us = yard_clock_us();
    yard_job_run_slice(&claimed->job, slice, self->searcher);
    uint64_t took_us = yard_clock_us() - began_us;
    pthread_mutex_lock(&self->pool->lock);
    claimed->work_us += took_us;
    if (++claimed->slices_done == claimed->job.slice_count)
        conclude(self, claimed);
}

static void *run(void *argument)
{
    const runner *self = argument;
    yard_pool *pool = self->pool;
    run_queue *state = &pool->queues[self->queue];
    pthread_setname_np(pthread_self(), self->queue == YARD_BULK ? "search-bulk" : "search");
    if (self->queue == YARD_BULK) {
        id_t thread = (id_t)gettid();
        setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + BULK_NICENESS);
    }
    pthread_mutex_lock(&pool->lock);
    while (self->number < pool->threads) {
        if (!has_turn(pool, self->queue)) {
            wake_others(pool);
            pthread_cond_wait(&state->work, &pool->lock);
            continue;
        }
        yard_claimed_job *claimed = TAILQ_FIRST(&state->turns);
        TAILQ_REMOVE(&state->turns, claimed, turn);
        state->busy++;
        if (claimed->is_started)
            run_slice(self, claimed);
        else
            start(self, claimed);
        state->busy--;
        pool->steps++;
    }
    wake_others(pool);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

yard_pool *yard_pool_create(void)
{
    yard_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    for (int queue = 0; queue < YARD_QUEUES; queue++) {
        run_queue *state = &pool->queues[queue];
        pthread_cond_init(&state->work, NULL);
        pthread_cond_init(&state->room, NULL);
        TAILQ_INIT(&state->turns);
        TAILQ_INIT(&state->parked);
        state->mean_cost_us = LOOKAHEAD_US;
    }
    return pool;
}

static bool add_runner(yard_pool *pool, yard_queue queue)
{
    run_queue *state = &pool->queues[queue];
    runner *added = &state->runners[state->runner_count];
    *added = (runner){pool, queue, state->runner_count, .searcher = yard_searcher_create()};
    if (!added->searcher || pthread_create(&added->thread, NULL, run, added) != 0) {
        yard_searcher_destroy(added->searcher);
        return false;
    }
    state->runner_count++;
    return true;
}

bool yard_pool_resize(yard_pool *pool, unsigned threads)
{
    pthread_mutex_lock(&pool->lock);
    pool->threads = threads;
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        pthread_cond_broadcast(&pool->queues[queue].work);
    pthread_mutex_unlock(&pool->lock);
    bool ok = true;
    for (yard_queue queue = 0; queue < YARD_QUEUES; queue++) {
        run_queue *state = &pool->queues[queue];
        while (state->runner_count > threads) {
            runner *leaving = &state->runners[--state->runner_count];
            pthread_join(leaving->thread, NULL);
            yard_searcher_destroy(leaving->searcher);
        }
        while (ok && state->runner_count < threads)
            ok = add_runner(pool, queue);
    }
    return ok;
}

void yard_pool_destroy(yard_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    for (run_queue *state = pool->queues; state < pool->queues + YARD_QUEUES; state++) {
        while (state->waiting + state->started > 0 || !TAILQ_EMPTY(&state->parked)) {
            unpark(pool); /* no consumer is left to do it */
            yard_wait_on(&state->room, &pool->lock, EMPTYING_POLL_MS);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    yard_pool_resize(pool, 0);
    for (int queue = 0; queue < YARD_QUEUES; queue++) {
        pthread_cond_destroy(&pool->queues[queue].work);
        pthread_cond_destroy(&pool->queues[queue].room);
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t yard_pool_room(yard_pool *pool, yard_queue queue, uint64_t wait_ms)
{
    run_queue *state = &pool->queues[queue];
    pthread_mutex_lock(&pool->lock);
    if (pool->has_parked) /* in case the builder was not one of these threads */
        unpark(pool);
    if (room_in(pool, state) == 0)
        yard_wait_on(&state->room, &pool->lock, wait_ms);
    size_t room = room_in(pool, state);
    pthread_mutex_unlock(&pool->lock);
    return room;
}

yard_pool_client yard_pool_read_client(yard_pool *pool, const yard_job_site *site, yard_queue queue,
                                       const char *client)
{
    (void)site;
    (void)client;
    pthread_mutex_lock(&pool->lock);
    yard_pool_client known = {room_in(pool, &pool->queues[queue]),
                              pool->queues[queue].mean_cost_us};
    pthread_mutex_unlock(&pool->lock);
    return known;
}

bool yard_pool_run_here(yard_pool *pool, yard_claimed_job *claimed, yard_searcher *searcher)
{
    enum { QUICK_BODY_BYTES = 512 };
    (void)pool;
    if (claimed->queue != YARD_URGENT || claimed->job.entry.body.size > QUICK_BODY_BYTES)
        return false;
    uint64_t began_us = yard_clock_us();
    yard_job_read(&claimed->job);
    claimed->was_read = true;
    if (!yard_job_is_quick(&claimed->job))
        return false;
    yard_job_complete(&claimed->job, searcher);
    claimed->work_us = yard_clock_us() - began_us;
    return true;
}

void yard_pool_submit(yard_pool *pool, yard_queue queue, yard_claimed_job_list *list)
{
    size_t count = 0;
    for (const yard_claimed_job *claimed = TAILQ_FIRST(list); claimed;
         claimed = TAILQ_NEXT(claimed, turn))
        count++;
    pthread_mutex_lock(&pool->lock);
    TAILQ_CONCAT(&pool->queues[queue].turns, list, turn);
    pool->queues[queue].waiting += count;
    wake_others(pool);
    pthread_mutex_unlock(&pool->lock);
}

void yard_pool_expect_urgent(yard_pool *pool)
{
    pool->reserved_until_ms = yard_clock_ms() + RESERVATION_MS;
}

yard_pool_stats yard_pool_read_stats(yard_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    yard_pool_stats stats = {
        pool->threads, pool->queues[YARD_URGENT].busy + pool->queues[YARD_BULK].busy, pool->steps};
    pthread_mutex_unlock(&pool->lock);
    return stats;
}
