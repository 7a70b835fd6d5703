#include "workers/runtime/dispatch/pool.h"

#include <stdlib.h>

#include "workers/runtime/dispatch/pool/hooks.h"
#include "workers/runtime/dispatch/pool/runner.h"
#include "workers/runtime/dispatch/pool/slots.h"
#include "workers/runtime/dispatch/pool/waits.h"

enum {
    BULK_WEIGHT = 1,
    RESERVATION_US = 100000, /* after an urgent job, for which a CPU is kept free for the next */
    GUEST_BODY_BYTES = 512,  /* a longer job is not even read by a guest */
    GUEST_BUDGET_US = 1000,
    TICK_MS = 2,
    SATURATION_TICKS = 32, /* over which it is averaged, roughly */
    TICKS_BEFORE_DOZING = 50,
    DOZE_MS = 1000,
};

static void review(yard_pool *pool)
{
    uint64_t now_us = yard_clock_us();
    yard_waits_review(pool, now_us);
    yard_slots_rebalance(pool, now_us);
}

/* The monitor is the pool's timer: it ends time slices and waits. */
static void *run_monitor(void *argument)
{
    yard_pool *pool = argument;
    pthread_setname_np(pthread_self(), "pool-monitor");
    pthread_mutex_lock(&pool->lock);
    for (unsigned idle_ticks = 0;
         !pool->is_closing || pool->job_count > 0 || !TAILQ_EMPTY(&pool->busy);) {
        review(pool);
        bool is_full = pool->root.queued > 0 || pool->root.joined >= pool->slots;
        pool->saturation += ((float)is_full - pool->saturation) / SATURATION_TICKS;
        idle_ticks = pool->job_count > 0 || pool->root.joined > 0 ? 0 : idle_ticks + 1;
        pool->monitor_is_dozing = idle_ticks > TICKS_BEFORE_DOZING;
        yard_wait_on(&pool->monitor_wake, &pool->lock, pool->monitor_is_dozing ? DOZE_MS : TICK_MS);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void free_pool(yard_pool *pool)
{
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        yard_clients_destroy(&pool->queues[queue].clients);
    yard_index_clear(&pool->resources, NULL);
    pthread_cond_destroy(&pool->monitor_wake);
    pthread_cond_destroy(&pool->thread_ended);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

yard_pool *yard_pool_create(void)
{
    yard_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->monitor_wake, NULL);
    pthread_cond_init(&pool->thread_ended, NULL);
    yard_share_init(&pool->root, NULL, YARD_FULL_WEIGHT);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        yard_clients_init(&pool->queues[queue].clients, &pool->root,
                          queue == YARD_BULK ? BULK_WEIGHT : YARD_FULL_WEIGHT);
    TAILQ_INIT(&pool->parked);
    TAILQ_INIT(&pool->idle);
    TAILQ_INIT(&pool->busy);
    pool->run_thread = yard_runner_main;
    if (pthread_create(&pool->monitor, NULL, run_monitor, pool) == 0)
        return pool;
    free_pool(pool);
    return NULL;
}

bool yard_pool_resize(yard_pool *pool, unsigned threads)
{
    pthread_mutex_lock(&pool->lock);
    pool->slots = threads;
    bool ok = true;
    while (ok && pool->thread_count < threads)
        ok = yard_slots_add_thread(pool);
    for (yard_runner *idle = TAILQ_FIRST(&pool->idle); idle; idle = TAILQ_NEXT(idle, in_pool))
        pthread_cond_signal(&idle->wake);
    review(pool);
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

void yard_pool_destroy(yard_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_signal(&pool->monitor_wake);
    pthread_mutex_unlock(&pool->lock);
    pthread_join(pool->monitor, NULL);
    yard_pool_resize(pool, 0);
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count + pool->leaving_count > 0)
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    free_pool(pool);
}

void yard_pool_on_room(yard_pool *pool, void (*call)(void *context, yard_queue queue),
                       void *context)
{
    pthread_mutex_lock(&pool->lock);
    pool->on_room = call;
    pool->room_context = context;
    pthread_mutex_unlock(&pool->lock);
}

size_t yard_pool_room(yard_pool *pool, yard_queue queue)
{
    yard_run_queue *state = &pool->queues[queue];
    pthread_mutex_lock(&pool->lock);
    size_t room = yard_clients_room(&state->clients, pool->slots, yard_clock_us());
    state->is_room_wanted |= room == 0 && pool->on_room;
    pthread_mutex_unlock(&pool->lock);
    return room;
}

yard_client_room yard_pool_client_room(yard_pool *pool, yard_queue queue, const yard_job_site *site,
                                       const char *client)
{
    yard_hash key = yard_pool_client_key(site, client);
    pthread_mutex_lock(&pool->lock);
    yard_client_room room =
        yard_clients_room_for(&pool->queues[queue].clients, key, pool->slots, yard_clock_us());
    pthread_mutex_unlock(&pool->lock);
    return room;
}

bool yard_pool_run_here(yard_pool *pool, yard_claimed_job *claimed, yard_searcher *searcher)
{
    if (claimed->queue != YARD_URGENT || claimed->job.entry.body.size > GUEST_BODY_BYTES)
        return false;
    yard_runner guest = {.scheduler = yard_runner_hooks,
                         .pool = pool,
                         .searcher = searcher,
                         .root = &guest,
                         .place.runner = &guest,
                         .budget_us = GUEST_BUDGET_US,
                         .is_guest = true};
    pthread_mutex_lock(&pool->lock);
    /* A slot that bulk work has counts as free, for that gives way. */
    const yard_share *urgent = &pool->queues[YARD_URGENT].clients.share;
    bool has_slot = urgent->queued == 0 && urgent->joined < pool->slots;
    if (has_slot) {
        uint64_t now_us = yard_clock_us();
        yard_pool_admit(pool, claimed);
        yard_runner_engage(&guest, claimed, now_us);
        yard_runner_grant(&guest, now_us);
        if (pool->root.joined > pool->slots)
            yard_slots_rebalance(pool, now_us);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_slot && yard_runner_run_guest(&guest);
}

void yard_pool_submit(yard_pool *pool, yard_claimed_job_list *list)
{
    pthread_mutex_lock(&pool->lock);
    uint64_t now_us = yard_clock_us();
    for (yard_claimed_job *claimed; (claimed = TAILQ_FIRST(list));) {
        TAILQ_REMOVE(list, claimed, turn);
        yard_pool_admit(pool, claimed);
        yard_waits_park(pool, claimed, now_us);
    }
    yard_slots_rebalance(pool, now_us);
    bool was_dozing = pool->monitor_is_dozing;
    pool->monitor_is_dozing = false;
    pthread_mutex_unlock(&pool->lock);
    if (was_dozing)
        pthread_cond_signal(&pool->monitor_wake);
}

void yard_pool_expect_urgent(yard_pool *pool)
{
    pool->reserved_until_us = yard_clock_us() + RESERVATION_US;
}

void yard_pool_wake(yard_pool *pool)
{
    if (!pool->has_parked)
        return;
    pthread_mutex_lock(&pool->lock);
    review(pool);
    pthread_mutex_unlock(&pool->lock);
}

static yard_searcher *take_idle_searcher(yard_pool *pool)
{
    yard_searcher *searcher = NULL;
    pthread_mutex_lock(&pool->lock);
    for (yard_runner *idle = TAILQ_FIRST(&pool->idle); idle && !searcher;
         idle = TAILQ_NEXT(idle, in_pool)) {
        searcher = idle->searcher;
        idle->searcher = NULL;
    }
    pthread_mutex_unlock(&pool->lock);
    return searcher;
}

bool yard_pool_free_scratch(yard_pool *pool)
{
    /* Runners make new ones meanwhile. */
    unsigned most = yard_pool_read_stats(pool).all_threads;
    unsigned freed = 0;
    for (yard_searcher *searcher; freed < most && (searcher = take_idle_searcher(pool)); freed++)
        yard_searcher_destroy(searcher);
    return freed > 0;
}

yard_pool_stats yard_pool_read_stats(yard_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    yard_pool_stats stats = {pool->slots,
                             pool->queues[YARD_URGENT].running + pool->queues[YARD_BULK].running,
                             pool->thread_count, pool->steps};
    pthread_mutex_unlock(&pool->lock);
    return stats;
}
