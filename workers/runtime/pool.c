#include "workers/runtime/pool.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "workers/runtime/outbox.h"
#include "workers/worker.h"

enum {
    LOOKAHEAD_US = 4000, /* of work waiting for each thread */
    MAX_WAITING = 256,   /* jobs, however cheap */
    /* Of long jobs taking turns. Past the first figure, more are taken slowly, so that idle workers
     * get them; but taken they must be, to reach the short jobs behind them. */
    USUAL_STARTED_PER_THREAD = 4,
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
} lane;

struct yard_pool {
    pthread_mutex_t lock;
    unsigned threads;
    uint64_t steps;
    atomic_bool has_parked;
    _Atomic uint64_t reserved_until_ms;
    lane lanes[YARD_QUEUES];
};

static size_t room_in(const yard_pool *pool, const lane *line)
{
    if (line->started >= (size_t)pool->threads * USUAL_STARTED_PER_THREAD) {
        bool is_due = line->started < (size_t)pool->threads * MAX_STARTED_PER_THREAD &&
                      line->waiting == 0 &&
                      yard_clock_ms() >= line->long_job_started_ms + TRICKLE_MS;
        return is_due ? pool->threads : 0;
    }
    size_t wanted = (size_t)pool->threads * (1 + LOOKAHEAD_US / (line->mean_cost_us + 1));
    wanted = wanted < MAX_WAITING ? wanted : MAX_WAITING;
    /* Topping up only when half is gone keeps the batches large. */
    return 2 * line->waiting <= wanted ? wanted - line->waiting : 0;
}

static bool has_turn(const yard_pool *pool, yard_queue queue)
{
    const lane *urgent = &pool->lanes[YARD_URGENT];
    const lane *bulk = &pool->lanes[YARD_BULK];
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
            pthread_cond_signal(&pool->lanes[queue].work);
        if (room_in(pool, &pool->lanes[queue]) > 0)
            pthread_cond_broadcast(&pool->lanes[queue].room);
    }
}

/* Those that still have to wait stay parked. */
static void unpark(yard_pool *pool)
{
    bool has_parked = false;
    for (lane *line = pool->lanes; line < pool->lanes + YARD_QUEUES; line++) {
        yard_claimed_job_list ready = TAILQ_HEAD_INITIALIZER(ready);
        for (yard_claimed_job *claimed_job = TAILQ_FIRST(&line->parked), *next; claimed_job;
             claimed_job = next) {
            next = TAILQ_NEXT(claimed_job, turn);
            if (yard_job_would_wait(&claimed_job->job))
                continue;
            TAILQ_REMOVE(&line->parked, claimed_job, turn);
            TAILQ_INSERT_TAIL(&ready, claimed_job, turn);
            line->waiting++;
        }
        TAILQ_CONCAT(&ready, &line->turns, turn);
        TAILQ_CONCAT(&line->turns, &ready, turn);
        has_parked |= !TAILQ_EMPTY(&line->parked);
    }
    pool->has_parked = has_parked;
    wake_others(pool);
}

/* The flag is set before the second look, so a build that ends meanwhile is not missed. */
static void park(const runner *self, yard_claimed_job *claimed_job)
{
    lane *line = &self->pool->lanes[self->queue];
    claimed_job->is_started = false;
    line->started--;
    self->pool->has_parked = true;
    if (yard_job_would_wait(&claimed_job->job)) {
        TAILQ_INSERT_TAIL(&line->parked, claimed_job, turn);
    } else {
        TAILQ_INSERT_HEAD(&line->turns, claimed_job, turn);
        line->waiting++;
    }
}

/* The next three are called with the lock, and let go of it while they work. */

static void conclude(const runner *self, yard_claimed_job *claimed_job)
{
    lane *line = &self->pool->lanes[self->queue];
    line->started--;
    line->mean_cost_us =
        (line->mean_cost_us * (COST_MEMORY - 1) + claimed_job->work_us) / COST_MEMORY;
    pthread_mutex_unlock(&self->pool->lock);
    yard_job_conclude(&claimed_job->job);
    yard_outbox_post_job(claimed_job);
    pthread_mutex_lock(&self->pool->lock);
}

static void start(const runner *self, yard_claimed_job *claimed_job)
{
    lane *line = &self->pool->lanes[self->queue];
    yard_job *job = &claimed_job->job;
    claimed_job->is_started = true;
    job->gives_way = self->queue == YARD_BULK;
    line->waiting--;
    line->started++;
    wake_others(self->pool);
    pthread_mutex_unlock(&self->pool->lock);
    uint64_t began_us = yard_clock_us();
    if (!claimed_job->was_read)
        yard_job_read(job);
    claimed_job->was_read = true;
    if (yard_job_would_wait(job)) {
        pthread_mutex_lock(&self->pool->lock);
        park(self, claimed_job);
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
    claimed_job->work_us += yard_clock_us() - began_us;
    pthread_mutex_lock(&self->pool->lock);
    if (job->slice_count <= 1) {
        conclude(self, claimed_job);
        return;
    }
    line->long_job_started_ms = yard_clock_ms();
    TAILQ_INSERT_TAIL(&line->turns, claimed_job, turn);
}

static void run_slice(const runner *self, yard_claimed_job *claimed_job)
{
    size_t slice = claimed_job->slices_taken++;
    if (claimed_job->slices_taken < claimed_job->job.slice_count)
        TAILQ_INSERT_TAIL(&self->pool->lanes[self->queue].turns, claimed_job, turn);
    wake_others(self->pool);
    pthread_mutex_unlock(&self->pool->lock);
    uint64_t began_us = yard_clock_us();
    yard_job_run_slice(&claimed_job->job, slice, self->searcher);
    uint64_t took_us = yard_clock_us() - began_us;
    pthread_mutex_lock(&self->pool->lock);
    claimed_job->work_us += took_us;
    if (++claimed_job->slices_done == claimed_job->job.slice_count)
        conclude(self, claimed_job);
}

static void *run(void *argument)
{
    const runner *self = argument;
    yard_pool *pool = self->pool;
    lane *line = &pool->lanes[self->queue];
    pthread_setname_np(pthread_self(), self->queue == YARD_BULK ? "search-bulk" : "search");
    if (self->queue == YARD_BULK) {
        id_t thread = (id_t)gettid();
        setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + BULK_NICENESS);
    }
    pthread_mutex_lock(&pool->lock);
    while (self->number < pool->threads) {
        if (!has_turn(pool, self->queue)) {
            wake_others(pool);
            pthread_cond_wait(&line->work, &pool->lock);
            continue;
        }
        yard_claimed_job *claimed_job = TAILQ_FIRST(&line->turns);
        TAILQ_REMOVE(&line->turns, claimed_job, turn);
        line->busy++;
        if (claimed_job->is_started)
            run_slice(self, claimed_job);
        else
            start(self, claimed_job);
        line->busy--;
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
        lane *line = &pool->lanes[queue];
        pthread_cond_init(&line->work, NULL);
        pthread_cond_init(&line->room, NULL);
        TAILQ_INIT(&line->turns);
        TAILQ_INIT(&line->parked);
        line->mean_cost_us = LOOKAHEAD_US;
    }
    return pool;
}

static bool add_runner(yard_pool *pool, yard_queue queue)
{
    lane *line = &pool->lanes[queue];
    runner *added = &line->runners[line->runner_count];
    *added = (runner){pool, queue, line->runner_count, .searcher = yard_searcher_create()};
    if (!added->searcher || pthread_create(&added->thread, NULL, run, added) != 0) {
        yard_searcher_destroy(added->searcher);
        return false;
    }
    line->runner_count++;
    return true;
}

bool yard_pool_resize(yard_pool *pool, unsigned threads)
{
    pthread_mutex_lock(&pool->lock);
    pool->threads = threads;
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        pthread_cond_broadcast(&pool->lanes[queue].work);
    pthread_mutex_unlock(&pool->lock);
    bool ok = true;
    for (yard_queue queue = 0; queue < YARD_QUEUES; queue++) {
        lane *line = &pool->lanes[queue];
        while (line->runner_count > threads) {
            runner *leaving = &line->runners[--line->runner_count];
            pthread_join(leaving->thread, NULL);
            yard_searcher_destroy(leaving->searcher);
        }
        while (ok && line->runner_count < threads)
            ok = add_runner(pool, queue);
    }
    return ok;
}

void yard_pool_destroy(yard_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    for (lane *line = pool->lanes; line < pool->lanes + YARD_QUEUES; line++) {
        while (line->waiting + line->started > 0 || !TAILQ_EMPTY(&line->parked)) {
            unpark(pool); /* no consumer is left to do it */
            yard_wait_on(&line->room, &pool->lock, EMPTYING_POLL_MS);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    yard_pool_resize(pool, 0);
    for (int queue = 0; queue < YARD_QUEUES; queue++) {
        pthread_cond_destroy(&pool->lanes[queue].work);
        pthread_cond_destroy(&pool->lanes[queue].room);
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t yard_pool_room(yard_pool *pool, yard_queue queue, uint64_t wait_ms)
{
    lane *line = &pool->lanes[queue];
    pthread_mutex_lock(&pool->lock);
    if (pool->has_parked) /* in case the builder was not one of these threads */
        unpark(pool);
    if (room_in(pool, line) == 0)
        yard_wait_on(&line->room, &pool->lock, wait_ms);
    size_t room = room_in(pool, line);
    pthread_mutex_unlock(&pool->lock);
    return room;
}

void yard_pool_submit(yard_pool *pool, yard_queue queue, yard_claimed_job_list *claimed_jobs)
{
    size_t count = 0;
    for (const yard_claimed_job *claimed_job = TAILQ_FIRST(claimed_jobs); claimed_job;
         claimed_job = TAILQ_NEXT(claimed_job, turn))
        count++;
    pthread_mutex_lock(&pool->lock);
    TAILQ_CONCAT(&pool->lanes[queue].turns, claimed_jobs, turn);
    pool->lanes[queue].waiting += count;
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
        pool->threads, pool->lanes[YARD_URGENT].busy + pool->lanes[YARD_BULK].busy, pool->steps};
    pthread_mutex_unlock(&pool->lock);
    return stats;
}
