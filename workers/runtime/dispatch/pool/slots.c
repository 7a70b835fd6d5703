#include "workers/runtime/dispatch/pool/slots.h"

#include <stdlib.h>

enum {
    SPARE_THREADS = 8,  /* for a queue, beside those for each slot */
    FIRST_THREADS = 48, /* more, for clients that have none */
    THREADS_PER_SLOT = 4,
    CLIENT_THREADS_PER_SLOT = 2,
    TRIALS_PER_SLOT = 2,
    SHORT_US = 4000, /* the budget of a first trial */
    LAST_TRIAL_US = 32000,
    STACK_BYTES = 2 << 20,
};

bool yard_slots_add_thread(yard_pool *pool)
{
    yard_runner *added = calloc(1, sizeof *added);
    if (!added)
        return false;
    added->pool = pool;
    added->is_asleep = true;
    added->place.runner = added;
    pthread_cond_init(&added->wake, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    bool ok = pthread_create(&thread, &attributes, pool->run_thread, added) == 0;
    pthread_attr_destroy(&attributes);
    if (!ok) {
        pthread_cond_destroy(&added->wake);
        free(added);
        return false;
    }
    TAILQ_INSERT_HEAD(&pool->idle, added, in_pool);
    pool->thread_count++;
    return true;
}

bool yard_slots_have_thread(const yard_pool *pool, const yard_pool_client *client)
{
    unsigned spare = SPARE_THREADS + (client->load.threads == 0 ? FIRST_THREADS : 0);
    return client->load.threads <= CLIENT_THREADS_PER_SLOT * pool->slots &&
           client->clients->load.threads < spare + THREADS_PER_SLOT * pool->slots;
}

void yard_slots_unpress(yard_claimed_job *claimed)
{
    yard_queue_of(claimed->pooled.client)->pressed_jobs -= claimed->pooled.is_pressed;
    claimed->pooled.is_pressed = false;
}

static void queue_job(yard_pooled_job *pooled)
{
    yard_turn_move(&pooled->place.turn, yard_pool_client_level(pooled->client, pooled->used_us),
                   true);
}

void yard_slots_set_phase(yard_claimed_job *claimed, yard_job_phase phase, uint64_t now_us)
{
    yard_pooled_job *pooled = &claimed->pooled;
    yard_pool_client_count(pooled->client, pooled->phase, phase, now_us);
    pooled->phase = phase;
    if (phase != YARD_JOB_STARTED) {
        yard_slots_unpress(claimed);
        pooled->started_us = 0;
    }
    if (phase <= YARD_JOB_STARTED)
        queue_job(pooled);
    else
        yard_turn_move(&pooled->place.turn, NULL, false);
}

static yard_run_queue *queue_paying(const yard_runner *runner)
{
    return (yard_run_queue *)runner->place.turn.share->parent->parent;
}

static void place(yard_runner *runner, bool has_slot)
{
    yard_turn *turn = &runner->place.turn;
    yard_share *leaf = NULL;
    if (runner->claimed && !runner->is_blocked)
        leaf = yard_pool_client_level(runner->root->payer, runner->claimed->pooled.used_us);
    has_slot = has_slot && leaf;
    if (runner->has_slot)
        queue_paying(runner)->running--;
    yard_turn_move(turn, leaf, !has_slot);
    if (has_slot)
        queue_paying(runner)->running++;
    atomic_store_explicit(&runner->has_slot, has_slot, memory_order_relaxed);
    if (!has_slot || queue_paying(runner) == &runner->pool->queues[YARD_URGENT])
        atomic_store_explicit(&runner->gives_way, false, memory_order_relaxed);
}

void yard_runner_requeue(yard_runner *runner)
{
    place(runner, runner->has_slot);
}

void yard_runner_grant(yard_runner *runner, uint64_t now_us)
{
    place(runner, true);
    if (!runner->is_asleep)
        return;
    runner->is_asleep = false;
    runner->charged_us = now_us;
    pthread_cond_signal(&runner->wake);
}

void yard_runner_charge(yard_runner *runner, uint64_t now_us)
{
    if (runner->is_asleep || now_us < runner->charged_us)
        return;
    uint64_t used_us = now_us - runner->charged_us;
    runner->charged_us = now_us;
    if (runner->place.turn.share)
        yard_share_charge(runner->place.turn.share, used_us);
    yard_claimed_job *claimed = runner->claimed;
    yard_pooled_job *pooled = &claimed->pooled;
    pooled->used_us += used_us;
    runner->used_us += used_us;
    if (runner->root->owned && runner->root->is_opening)
        pooled->build_us += used_us;
    if (pooled->place.turn.is_queued)
        queue_job(pooled);
    if (now_us > pooled->started_us + runner->client->shedder.allowed_us)
        yard_slots_unpress(claimed);
}

void yard_runner_suspend(yard_runner *runner)
{
    /* It may be given a slot and lose it again before it wakes. */
    while (!runner->has_slot) {
        yard_runner_charge(runner, yard_clock_us());
        runner->is_asleep = true;
        pthread_cond_wait(&runner->wake, &runner->pool->lock);
    }
}

static void count_thread(const yard_runner *runner, int change)
{
    yard_run_queue *queue = yard_queue_of(runner->client);
    if (runner->budget_us > 0) {
        queue->trials += (unsigned)change;
    } else {
        queue->clients.load.threads += (unsigned)change;
        runner->client->load.threads += (unsigned)change;
    }
}

void yard_runner_engage(yard_runner *runner, yard_claimed_job *claimed, uint64_t now_us)
{
    runner->claimed = claimed;
    runner->client = yard_pool_client_hold(claimed->pooled.client);
    if (runner->root == runner)
        runner->payer = yard_pool_client_hold(runner->client);
    runner->place.turn.order = claimed->pooled.place.turn.order;
    runner->began_us = runner->charged_us = now_us;
    runner->used_us = 0;
    count_thread(runner, 1);
    TAILQ_INSERT_TAIL(&runner->pool->busy, runner, in_pool);
}

void yard_runner_disengage(yard_runner *runner)
{
    runner->claimed = NULL;
    place(runner, false);
    count_thread(runner, -1);
    if (runner->root == runner)
        yard_pool_client_release(runner->payer);
    yard_pool_client_release(runner->client);
    TAILQ_REMOVE(&runner->pool->busy, runner, in_pool);
    runner->pool->steps++;
}

/* 0 if a trial would be a waste. */
static uint64_t trial_budget_us(const yard_claimed_job *claimed)
{
    if (yard_job_is_over(&claimed->job))
        return LAST_TRIAL_US;
    uint64_t expected_us = claimed->pooled.longest_step_us;
    if (expected_us < claimed->pooled.client->last_cost_us)
        expected_us = claimed->pooled.client->last_cost_us;
    if (expected_us < SHORT_US)
        return SHORT_US;
    return expected_us < LAST_TRIAL_US ? LAST_TRIAL_US : 0;
}

typedef struct {
    yard_pool *pool;
    uint64_t now_us;
    bool lacks_threads; /* the system has refused one */
} dispatcher;

static bool would_be_pressed(const yard_pooled_job *pooled, uint64_t now_us)
{
    const yard_shedder *shedder = &pooled->client->shedder;
    return pooled->phase == YARD_JOB_WAITING && yard_shedder_is_overloaded(shedder, now_us) &&
           shedder->peak_work_us > SHORT_US;
}

static bool can_run(const yard_turn *turn, void *context)
{
    const dispatcher *self = context;
    const yard_pool *pool = self->pool;
    const yard_claimed_job *claimed = ((const yard_pool_turn *)turn)->claimed;
    if (!claimed)
        return true;
    const yard_pooled_job *pooled = &claimed->pooled;
    const yard_run_queue *queue = yard_queue_of(pooled->client);
    if (self->lacks_threads ||
        (queue->pressed_jobs >= pool->slots && would_be_pressed(pooled, self->now_us)))
        return false;
    return yard_slots_have_thread(pool, pooled->client) ||
           (queue->trials < TRIALS_PER_SLOT * pool->slots && trial_budget_us(claimed) > 0);
}

/* Gives the job's next step to the first idle runner. */
static yard_runner *assign(yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us)
{
    yard_pooled_job *pooled = &claimed->pooled;
    yard_runner *runner = TAILQ_FIRST(&pool->idle);
    TAILQ_REMOVE(&pool->idle, runner, in_pool);
    runner->root = runner;
    runner->budget_us = 0;
    if (!yard_slots_have_thread(pool, pooled->client))
        runner->budget_us = trial_budget_us(claimed) > SHORT_US ? LAST_TRIAL_US : SHORT_US;
    yard_runner_engage(runner, claimed, now_us);
    runner->is_shedding = yard_shedder_is_overloaded(&pooled->client->shedder, now_us);
    if (would_be_pressed(pooled, now_us)) {
        pooled->is_pressed = true;
        yard_queue_of(pooled->client)->pressed_jobs++;
    }
    if (pooled->started_us == 0)
        pooled->started_us = now_us;
    if (pooled->phase == YARD_JOB_WAITING)
        yard_slots_set_phase(claimed, YARD_JOB_STARTED, now_us);
    runner->step = pooled->slice_count > 0 ? YARD_STEP_SLICE : YARD_STEP_START;
    if (runner->step == YARD_STEP_SLICE)
        runner->slice = pooled->slices_taken++;
    pooled->steps_running++;
    place(runner, false); /* before the job's turn leaves, or its client would seem to wake */
    if (pooled->slices_taken == pooled->slice_count)
        yard_turn_move(&pooled->place.turn, NULL, false);
    return runner;
}

/* While urgent jobs are coming in, bulk work leaves a CPU to them and to the threads that serve
 * them. */
static unsigned bulk_slots(const dispatcher *self)
{
    const yard_pool *pool = self->pool;
    return pool->slots - (pool->slots > 1 && self->now_us < pool->reserved_until_us);
}

/* The runner that has most outrun its share, of one queue or (for NULL) of both. */
static yard_runner *find_victim(const dispatcher *self, const yard_share *rival,
                                const yard_run_queue *queue)
{
    yard_runner *victim = NULL;
    for (yard_runner *runner = TAILQ_FIRST(&self->pool->busy); runner;
         runner = TAILQ_NEXT(runner, in_pool)) {
        const yard_share *share = runner->place.turn.share;
        if (!runner->has_slot || self->now_us < runner->began_us + runner->budget_us ||
            (queue && queue_paying(runner) != queue) ||
            (rival && !yard_share_displaces(rival, share)))
            continue;
        if (!victim || yard_share_lead_us(share, victim->place.turn.share) >= 0)
            victim = runner;
    }
    return victim;
}

static unsigned slots_in_use(const yard_pool *pool)
{
    return pool->queues[YARD_URGENT].running + pool->queues[YARD_BULK].running;
}

/* Runs the queue's first turn. False if there is none, or no slot for it. */
static bool serve(dispatcher *self, yard_run_queue *queue, bool may_preempt)
{
    yard_pool *pool = self->pool;
    bool is_capped = queue == &pool->queues[YARD_BULK] && queue->running >= bulk_slots(self) &&
                     bulk_slots(self) < pool->slots;
    bool needs_victim = is_capped || slots_in_use(pool) >= pool->slots;
    if (needs_victim && !may_preempt)
        return false;
    yard_pool_turn *first =
        (yard_pool_turn *)yard_share_first(&queue->clients.share, can_run, self);
    if (!first)
        return false;
    yard_runner *victim = NULL;
    if (needs_victim && !(victim = find_victim(self, first->turn.share, is_capped ? queue : NULL)))
        return false;
    if (first->claimed && TAILQ_EMPTY(&pool->idle) && !yard_slots_add_thread(pool)) {
        self->lacks_threads = true;
        return true;
    }
    if (victim)
        place(victim, false);
    yard_runner_grant(first->claimed ? assign(pool, first->claimed, self->now_us) : first->runner,
                      self->now_us);
    return true;
}

/* Bulk work that has displaced urgent work is having its own small share, and keeps its CPU. */
static void choose_who_gives_way(yard_pool *pool)
{
    const yard_run_queue *urgent = &pool->queues[YARD_URGENT];
    for (yard_runner *runner = TAILQ_FIRST(&pool->busy); runner;
         runner = TAILQ_NEXT(runner, in_pool))
        atomic_store_explicit(&runner->gives_way,
                              runner->has_slot && queue_paying(runner) != urgent &&
                                  urgent->clients.share.queued == 0,
                              memory_order_relaxed);
}

static void dispatch(dispatcher *self, bool may_preempt)
{
    yard_pool *pool = self->pool;
    for (yard_share *share = TAILQ_FIRST(&pool->root.children); share;)
        share = serve(self, (yard_run_queue *)share, may_preempt)
                    ? TAILQ_FIRST(&pool->root.children)
                    : TAILQ_NEXT(share, in_parent);
    if (pool->queues[YARD_BULK].running > 0)
        choose_who_gives_way(pool);
    for (yard_run_queue *queue = pool->queues; queue < pool->queues + YARD_QUEUES; queue++)
        if (queue->is_room_wanted &&
            yard_clients_room(&queue->clients, pool->slots, self->now_us) > 0) {
            queue->is_room_wanted = false;
            pool->on_room(pool->room_context, (yard_queue)(queue - pool->queues));
        }
}

void yard_slots_fill(yard_pool *pool, uint64_t now_us)
{
    dispatch(&(dispatcher){pool, now_us, false}, false);
}

void yard_slots_rebalance(yard_pool *pool, uint64_t now_us)
{
    for (yard_runner *runner = TAILQ_FIRST(&pool->busy); runner;
         runner = TAILQ_NEXT(runner, in_pool)) {
        if (runner->has_slot)
            yard_runner_charge(runner, now_us);
        yard_runner_requeue(runner);
    }
    dispatcher self = {pool, now_us, false};
    const yard_run_queue *bulk = &pool->queues[YARD_BULK];
    yard_runner *victim;
    while (bulk->running > bulk_slots(&self) && (victim = find_victim(&self, NULL, bulk)))
        place(victim, false);
    while (slots_in_use(pool) > pool->slots && (victim = find_victim(&self, NULL, NULL)))
        place(victim, false);
    dispatch(&self, true);
}
