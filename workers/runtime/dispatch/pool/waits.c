#include "workers/runtime/dispatch/pool/waits.h"

#include <stdlib.h>

#include "workers/runtime/dispatch/pool/slots.h"

enum { UNKNOWN_OWNER_MS = 1 };

/* A resource that cannot be recorded is waited for as if its owner were not in the pool. */
void yard_waits_own(yard_runner *runner, yard_hash key)
{
    yard_index *resources = &runner->pool->resources;
    yard_resource *resource = yard_index_find(resources, key) ? NULL : malloc(sizeof *resource);
    if (!resource)
        return;
    *resource = (yard_resource){.entry.key = key, .owner = runner, .outer = runner->owned};
    TAILQ_INIT(&resource->parked);
    yard_index_add(resources, &resource->entry);
    runner->owned = resource;
}

static void unblock(yard_runner *runner)
{
    runner->awaited = NULL;
    runner->is_blocked = false;
    yard_runner_requeue(runner);
}

static void unpark(yard_claimed_job_list *list, yard_claimed_job *claimed, uint64_t now_us)
{
    TAILQ_REMOVE(list, claimed, turn);
    yard_slots_set_phase(claimed, YARD_JOB_WAITING, now_us);
}

void yard_waits_disown(yard_runner *runner, yard_hash key)
{
    yard_resource **link = &runner->owned;
    while (*link && !yard_hash_equal((*link)->entry.key, key))
        link = &(*link)->outer;
    yard_resource *resource = *link;
    if (!resource)
        return;
    uint64_t now_us = yard_clock_us();
    yard_runner_charge(runner, now_us);
    *link = resource->outer;
    yard_index_remove(&runner->pool->resources, &resource->entry);
    while (!TAILQ_EMPTY(&resource->parked))
        unpark(&resource->parked, TAILQ_FIRST(&resource->parked), now_us);
    for (yard_runner *waiter = TAILQ_FIRST(&runner->pool->busy); waiter;
         waiter = TAILQ_NEXT(waiter, in_pool)) {
        if (waiter->awaited == resource)
            unblock(waiter);
    }
    free(resource);
    yard_slots_fill(runner->pool, now_us);
}

void yard_waits_await(yard_runner *runner, yard_hash key)
{
    yard_pool *pool = runner->pool;
    uint64_t now_us = yard_clock_us();
    yard_runner_charge(runner, now_us);
    yard_slots_unpress(runner->claimed);
    runner->awaited = yard_index_find(&pool->resources, key);
    runner->is_blocked = runner->is_asleep = true;
    yard_runner_requeue(runner);
    yard_slots_fill(pool, now_us);
    if (!runner->awaited) {
        yard_wait_on(&runner->wake, &pool->lock, UNKNOWN_OWNER_MS);
        unblock(runner);
        yard_slots_rebalance(pool, yard_clock_us());
    }
    yard_runner_suspend(runner);
}

void yard_waits_park_on(yard_pool *pool, yard_claimed_job *claimed, yard_hash key, uint64_t now_us)
{
    yard_resource *resource = yard_index_find(&pool->resources, key);
    yard_slots_set_phase(claimed, resource ? YARD_JOB_PARKED : YARD_JOB_WAITING, now_us);
    if (resource)
        TAILQ_INSERT_TAIL(&resource->parked, claimed, turn);
}

static yard_job_phase phase_due(const yard_claimed_job *claimed)
{
    if (yard_account_must_wait(&claimed->account))
        return YARD_JOB_STARVED;
    return yard_job_must_await_edits(&claimed->job) ? YARD_JOB_PARKED : YARD_JOB_WAITING;
}

void yard_waits_park(yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us)
{
    yard_slots_set_phase(claimed, phase_due(claimed), now_us);
    if (claimed->pooled.phase == YARD_JOB_WAITING)
        return;
    TAILQ_INSERT_TAIL(&pool->parked, claimed, turn);
    pool->has_parked = true;
}

static void offer_turn(yard_runner *owner, yard_pool_client *lender)
{
    yard_runner *root = owner->root;
    const yard_pool_client *best = root->heir;
    if (best->clients == lender->clients ? lender->share.time_us < best->share.time_us
                                         : yard_pool_is_bulk(root->pool, best))
        root->heir = lender;
}

static void review_parked(yard_claimed_job_list *list, yard_runner *owner, uint64_t now_us)
{
    for (yard_claimed_job *claimed = TAILQ_FIRST(list), *next; claimed; claimed = next) {
        next = TAILQ_NEXT(claimed, turn);
        if (owner)
            offer_turn(owner, claimed->pooled.client);
        if (yard_job_is_over(&claimed->job)) {
            yard_job_check(&claimed->job, YARD_STOPPED);
            unpark(list, claimed, now_us);
        } else if (!owner && phase_due(claimed) == YARD_JOB_WAITING) {
            unpark(list, claimed, now_us);
        }
    }
}

/* The former payer is let go only when no turn is left in its share. */
static void change_payer(yard_runner *root)
{
    yard_pool_client *former = root->payer;
    root->payer = root->heir;
    for (yard_runner *runner = TAILQ_FIRST(&root->pool->busy); runner;
         runner = TAILQ_NEXT(runner, in_pool))
        if (runner->root == root)
            yard_runner_requeue(runner);
    yard_pool_client_release(former);
}

/* A turn passes along a chain of waits by one link in each review. */
void yard_waits_review(yard_pool *pool, uint64_t now_us)
{
    review_parked(&pool->parked, NULL, now_us);
    pool->has_parked = !TAILQ_EMPTY(&pool->parked);
    yard_runner *const first = TAILQ_FIRST(&pool->busy);
    for (yard_runner *runner = first; runner; runner = TAILQ_NEXT(runner, in_pool))
        runner->heir = runner->client;
    for (yard_runner *runner = first; runner; runner = TAILQ_NEXT(runner, in_pool)) {
        for (yard_resource *owned = runner->owned; owned; owned = owned->outer)
            review_parked(&owned->parked, runner, now_us);
        if (runner->awaited && yard_job_is_over(&runner->claimed->job))
            unblock(runner);
        else if (runner->awaited)
            offer_turn(runner->awaited->owner, runner->root->payer);
    }
    /* An heir may be another's payer, so each is held before any is let go. */
    for (yard_runner *runner = first; runner; runner = TAILQ_NEXT(runner, in_pool))
        if (runner->root == runner && runner->heir != runner->payer)
            yard_pool_client_hold(runner->heir);
    for (yard_runner *runner = first; runner; runner = TAILQ_NEXT(runner, in_pool))
        if (runner->root == runner && runner->heir != runner->payer)
            change_payer(runner);
}
