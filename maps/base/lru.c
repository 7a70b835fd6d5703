#include "maps/base/lru.h"

#include <stdlib.h>

#include "maps/base/clock.h"
#include "maps/base/scheduler.h"

enum { STOP_CHECK_MS = 2 };

void yard_lru_init(yard_lru *lru)
{
    pthread_mutex_init(&lru->lock, NULL);
    pthread_cond_init(&lru->built, NULL);
    pthread_mutex_init(&lru->interner.lock, NULL);
    for (int queue = 0; queue < YARD_IDLE_QUEUES; queue++)
        TAILQ_INIT(&lru->idle[queue]);
}

void yard_lru_destroy(yard_lru *lru)
{
    lru->keeps_latest = false;
    yard_lru_set_budget(lru, 0);
    yard_index_clear(&lru->items, NULL);
    yard_index_clear(&lru->interner.index, NULL);
    pthread_mutex_destroy(&lru->interner.lock);
    pthread_cond_destroy(&lru->built);
    pthread_mutex_destroy(&lru->lock);
}

static void dequeue(yard_lru *lru, yard_lru_item *item)
{
    TAILQ_REMOVE(&lru->idle[item->queue], item, in_idle);
    if (lru->latest == item)
        lru->latest = NULL;
}

static void enqueue(yard_lru *lru, yard_lru_item *item, yard_idle_queue queue)
{
    item->queue = queue;
    item->kept_until = lru->turnovers + (queue == YARD_IDLE_COSTLY ? YARD_COSTLY_CREDIT
                                                                   : queue == YARD_IDLE_ORDINARY);
    TAILQ_INSERT_TAIL(&lru->idle[queue], item, in_idle);
}

void yard_lru_pin(yard_lru *lru, yard_lru_item *item)
{
    if (item->pins++ == 0)
        dequeue(lru, item);
}

void yard_lru_unpin(yard_lru *lru, yard_lru_item *item, bool was_used)
{
    if (was_used)
        item->used_at = ++lru->uses;
    if (--item->pins > 0)
        return;
    if (item->is_obsolete)
        enqueue(lru, item, YARD_IDLE_OBSOLETE);
    else if (!was_used || item->is_on_probation)
        enqueue(lru, item, YARD_IDLE_UNPROVEN);
    else
        enqueue(lru, item, item->is_costly ? YARD_IDLE_COSTLY : YARD_IDLE_ORDINARY);
    if (was_used && !item->is_obsolete)
        lru->latest = item;
}

void yard_lru_discard(yard_lru *lru, yard_lru_item *item)
{
    yard_lru_pin(lru, item);
    item->is_obsolete = true;
    yard_lru_unpin(lru, item, false);
}

yard_lru_item *yard_lru_add_remnant(yard_lru *lru, yard_hash key, size_t bytes)
{
    yard_lru_item *item = yard_index_find(&lru->items, key) ? NULL : calloc(1, lru->item_size);
    if (!item)
        return NULL;
    *item = (yard_lru_item){
        .entry.key = key, .bytes = bytes + lru->item_size, .is_built = true, .is_remnant = true};
    yard_index_add(&lru->items, &item->entry);
    lru->item_bytes += item->bytes;
    lru->remnants++;
    enqueue(lru, item, YARD_IDLE_COSTLY);
    return item;
}

/* The next idle item to go, other than `spared`; or NULL. */
static yard_lru_item *next_victim(const yard_lru *lru, const yard_lru_item *spared)
{
    yard_lru_item *victim = NULL;
    for (int queue = 0; queue < YARD_IDLE_QUEUES; queue++) {
        yard_lru_item *first = TAILQ_FIRST(&lru->idle[queue]);
        if (first && first == spared)
            first = TAILQ_NEXT(first, in_idle);
        if (first && queue < YARD_IDLE_ORDINARY)
            return first;
        if (first && (!victim || first->kept_until < victim->kept_until))
            victim = first;
    }
    return victim;
}

static void evict(yard_lru *lru, yard_lru_item *item)
{
    dequeue(lru, item);
    if (item->kept_until > lru->turnovers)
        lru->turnovers = item->kept_until;
    if (item->is_built) {
        yard_index_remove(&lru->items, &item->entry);
        lru->item_bytes -= item->bytes;
        lru->remnants -= item->is_remnant;
    }
    if (item->is_built && !item->is_obsolete && !item->is_remnant) {
        lru->evictions++;
        yard_ghosts_note_eviction(&lru->ghosts, item->entry.key.low, item->lineage, item->used_at);
    }
    /* Releasing can take long, and may read the parent. */
    pthread_mutex_unlock(&lru->lock);
    lru->release(item);
    pthread_mutex_lock(&lru->lock);
    if (item->parent)
        yard_lru_unpin(lru, item->parent, false);
    free(item);
}

void yard_lru_lock(yard_lru *lru)
{
    pthread_mutex_lock(&lru->lock);
}

void yard_lru_unlock(yard_lru *lru)
{
    pthread_mutex_unlock(&lru->lock);
}

static yard_lru_item *next_in_excess(const yard_lru *lru)
{
    yard_lru_item *obsolete = TAILQ_FIRST(&lru->idle[YARD_IDLE_OBSOLETE]);
    if (obsolete || yard_lru_bytes(lru) <= lru->budget_bytes)
        return obsolete;
    if (!lru->keeps_latest)
        return next_victim(lru, NULL);
    yard_lru_item *victim = next_victim(lru, lru->latest);
    return victim && (victim->is_remnant || next_victim(lru, victim)) ? victim : NULL;
}

void yard_lru_trim_and_unlock(yard_lru *lru)
{
    for (yard_lru_item *victim; (victim = next_in_excess(lru));)
        evict(lru, victim);
    pthread_mutex_unlock(&lru->lock);
}

void yard_lru_set_budget(yard_lru *lru, size_t budget_bytes)
{
    yard_lru_lock(lru);
    lru->budget_bytes = budget_bytes;
    yard_lru_trim_and_unlock(lru);
}

/* True if the caller's stop check, which may take locks of its own, ends the wait. */
static bool await_build(yard_lru *lru, const yard_lru_item *item, yard_stop stop)
{
    bool is_stopped = false;
    while (!is_stopped && !item->is_built && !item->has_failed) {
        bool is_scheduled = yard_scheduler_current() != NULL;
        if (!is_scheduled)
            yard_wait_on(&lru->built, &lru->lock, STOP_CHECK_MS);
        pthread_mutex_unlock(&lru->lock);
        if (is_scheduled)
            yard_scheduler_await(item->entry.key);
        is_stopped = yard_stop_asked(stop);
        pthread_mutex_lock(&lru->lock);
    }
    return is_stopped;
}

yard_status yard_lru_acquire(yard_lru *lru, yard_hash key, yard_stop stop, yard_lru_item **out)
{
    *out = NULL;
    for (yard_lru_item *found; (found = yard_index_find(&lru->items, key));) {
        yard_lru_pin(lru, found);
        bool is_stopped = await_build(lru, found, stop);
        if (found->is_built && !is_stopped) {
            lru->hits++;
            found->is_on_probation = false;
            *out = found;
            return YARD_OK;
        }
        yard_lru_unpin(lru, found, found->is_built);
        if (is_stopped)
            return YARD_STOPPED;
    }
    *out = calloc(1, lru->item_size);
    if (!*out)
        return YARD_ERR_NOMEM;
    **out = (yard_lru_item){.entry.key = key, .pins = 1, .changed_us = yard_clock_us()};
    yard_index_add(&lru->items, &(*out)->entry);
    yard_scheduler_own(key);
    return YARD_OK;
}

/* The time that its parent took is counted for the parent. */
static void note_build(yard_lru *lru, yard_lru_item *item)
{
    uint64_t began_us = item->changed_us;
    if (item->parent && item->parent->changed_us > began_us)
        began_us = item->parent->changed_us;
    item->changed_us = yard_clock_us();
    item->used_at = lru->uses;
    uint32_t previous_use;
    const yard_lru_item *oldest = TAILQ_FIRST(&lru->idle[YARD_IDLE_ORDINARY]);
    item->is_on_probation = yard_ghosts_note_build(&lru->ghosts, item->entry.key.low, item->lineage,
                                                   item->changed_us - began_us, &previous_use) &&
                            oldest && lru->uses - previous_use > lru->uses - oldest->used_at;
}

yard_status yard_lru_finish(yard_lru *lru, yard_lru_item *item, yard_status status)
{
    if (status == YARD_OK) {
        item->is_built = true;
        item->bytes += lru->item_size;
        lru->item_bytes += item->bytes;
        lru->builds++;
        note_build(lru, item);
    } else {
        item->has_failed = item->is_obsolete = true;
        yard_index_remove(&lru->items, &item->entry);
        yard_lru_unpin(lru, item, false);
    }
    yard_scheduler_disown(item->entry.key);
    pthread_cond_broadcast(&lru->built);
    return status;
}

bool yard_lru_evict(yard_lru *lru, size_t bytes)
{
    yard_lru_lock(lru);
    size_t before = yard_lru_bytes(lru);
    bool has_evicted = false;
    for (yard_lru_item *victim;
         yard_lru_bytes(lru) + bytes > before && (victim = next_victim(lru, NULL));) {
        evict(lru, victim);
        has_evicted = true;
    }
    yard_lru_unlock(lru);
    return has_evicted;
}
