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
    TAILQ_INIT(&lru->idle);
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

void yard_lru_pin(yard_lru *lru, yard_lru_item *item)
{
    if (item->pins++ == 0)
        TAILQ_REMOVE(&lru->idle, item, in_idle);
}

void yard_lru_unpin(yard_lru *lru, yard_lru_item *item, bool was_used)
{
    if (--item->pins > 0)
        return;
    if (was_used && !item->is_obsolete)
        TAILQ_INSERT_TAIL(&lru->idle, item, in_idle);
    else
        TAILQ_INSERT_HEAD(&lru->idle, item, in_idle);
}

static void evict(yard_lru *lru, yard_lru_item *item)
{
    TAILQ_REMOVE(&lru->idle, item, in_idle);
    if (item->is_built) {
        yard_index_remove(&lru->items, &item->entry);
        lru->item_bytes -= item->bytes;
        lru->evictions += !item->is_obsolete;
        if (!item->is_obsolete)
            yard_ghosts_note_eviction(&lru->ghosts, item->entry.key.low, item->lineage);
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

void yard_lru_trim_and_unlock(yard_lru *lru)
{
    for (yard_lru_item *oldest; (oldest = TAILQ_FIRST(&lru->idle));) {
        bool is_spared = yard_lru_bytes(lru) <= lru->budget_bytes ||
                         (lru->keeps_latest && !TAILQ_NEXT(oldest, in_idle));
        if (is_spared && !oldest->is_obsolete)
            break;
        evict(lru, oldest);
    }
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
    yard_ghosts_note_build(&lru->ghosts, item->entry.key.low, item->lineage,
                           item->changed_us - began_us);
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
    while (!TAILQ_EMPTY(&lru->idle) && yard_lru_bytes(lru) + bytes > before) {
        evict(lru, TAILQ_FIRST(&lru->idle));
        has_evicted = true;
    }
    yard_lru_unlock(lru);
    return has_evicted;
}
