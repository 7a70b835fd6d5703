#include "workers/runtime/memory/limit.h"

#include <stdatomic.h>

#include "maps/base/clock.h"
#include "workers/runtime/memory/usage.h"

enum {
    REST_MS = 5,         /* between passes that nobody waits for */
    REMEASURE_MS = 1000, /* after which a pass trims, however little is retained */
    TRIMS_PER_LIMIT = 64 /* otherwise it waits until this part of the limit is retained */
};

static _Atomic int64_t limit;
static _Thread_local bool is_reclaimer;

static struct {
    pthread_mutex_t lock; /* nothing is allocated, and no other lock taken, while it is held */
    pthread_cond_t asked, passed;
    pthread_t thread;
    yard_memory_hooks hooks;
    bool is_running, should_wake;
    atomic_bool is_short; /* a mark has been passed */
    int64_t wanted;       /* bytes, by the threads that wait for a pass */
    uint64_t passes_asked, passes_begun, passes_done;
    uint64_t trimmed_ms;
} reclaimer = {.lock = PTHREAD_MUTEX_INITIALIZER,
               .asked = PTHREAD_COND_INITIALIZER,
               .passed = PTHREAD_COND_INITIALIZER};

int64_t yard_memory_at(yard_memory_mark mark)
{
    return limit / YARD_MARK_LIMIT * mark;
}

static void trim_if_needed(int64_t wanted)
{
    int64_t retained = yard_usage_retained();
    int64_t used = yard_usage_bytes() + wanted;
    bool is_needed = used + retained > yard_memory_at(YARD_MARK_TRIM) ||
                     used > yard_memory_at(YARD_MARK_LARGE_JOBS);
    if (is_needed && (retained > limit / TRIMS_PER_LIMIT ||
                      yard_clock_ms() > reclaimer.trimmed_ms + REMEASURE_MS)) {
        yard_usage_trim();
        reclaimer.trimmed_ms = yard_clock_ms();
    }
}

/* Trimming may find more overhead, so it is part of the loop. */
static void make_room(int64_t wanted)
{
    enum { MAX_ROUNDS = 16 }; /* jobs may go on filling the caches */
    bool has_evicted = true;
    for (int round = 0; has_evicted && round < MAX_ROUNDS; round++) {
        int64_t excess = yard_usage_bytes() + wanted - yard_memory_at(YARD_MARK_EVICT);
        has_evicted = excess > 0 && reclaimer.hooks.evict(reclaimer.hooks.context, (size_t)excess);
        trim_if_needed(wanted);
    }
}

static void *run_reclaimer(void *unused)
{
    pthread_setname_np(pthread_self(), "reclaimer");
    is_reclaimer = true;
    pthread_mutex_lock(&reclaimer.lock);
    while (reclaimer.is_running) {
        bool needs_pass = reclaimer.is_short || reclaimer.passes_asked > reclaimer.passes_begun;
        bool should_wake = reclaimer.should_wake;
        if (!needs_pass && !should_wake) {
            pthread_cond_wait(&reclaimer.asked, &reclaimer.lock);
            continue;
        }
        int64_t wanted = reclaimer.wanted;
        reclaimer.should_wake = false;
        reclaimer.passes_begun++;
        pthread_mutex_unlock(&reclaimer.lock);
        if (should_wake)
            reclaimer.hooks.wake(reclaimer.hooks.context);
        make_room(wanted);
        pthread_mutex_lock(&reclaimer.lock);
        reclaimer.passes_done++;
        pthread_cond_broadcast(&reclaimer.passed);
        /* While `is_short` stays set, further shortages do not signal. */
        if (reclaimer.is_short && reclaimer.passes_asked <= reclaimer.passes_begun &&
            !reclaimer.should_wake)
            yard_wait_on(&reclaimer.asked, &reclaimer.lock, REST_MS);
        reclaimer.is_short = false;
    }
    pthread_mutex_unlock(&reclaimer.lock);
    return unused;
}

static void note_shortage(void)
{
    if (reclaimer.is_short)
        return;
    pthread_mutex_lock(&reclaimer.lock);
    reclaimer.is_short = true;
    pthread_cond_signal(&reclaimer.asked);
    pthread_mutex_unlock(&reclaimer.lock);
}

bool yard_memory_take(int64_t bytes, yard_memory_mark mark)
{
    /* Counted before the check, so that two threads cannot both take the last of the room. */
    yard_usage_add(bytes);
    if (limit == 0)
        return true;
    int64_t used = yard_usage_bytes();
    int64_t resident = used + yard_usage_retained();
    if (used > yard_memory_at(mark) || resident > yard_memory_at(YARD_MARK_LIMIT)) {
        yard_usage_cancel(bytes);
        return false;
    }
    if (used > yard_memory_at(YARD_MARK_EVICT) || resident > yard_memory_at(YARD_MARK_TRIM))
        note_shortage();
    return true;
}

bool yard_memory_reclaim(int64_t bytes, uint64_t wait_ms)
{
    if (is_reclaimer)
        return false;
    uint64_t give_up_ms = yard_clock_ms() + wait_ms;
    pthread_mutex_lock(&reclaimer.lock);
    uint64_t pass = reclaimer.passes_asked = reclaimer.passes_begun + 1;
    reclaimer.wanted += bytes;
    pthread_cond_signal(&reclaimer.asked);
    for (uint64_t now_ms; reclaimer.is_running && reclaimer.passes_done < pass &&
                          (now_ms = yard_clock_ms()) < give_up_ms;)
        yard_wait_on(&reclaimer.passed, &reclaimer.lock, give_up_ms - now_ms);
    reclaimer.wanted -= bytes;
    bool is_done = reclaimer.passes_done >= pass;
    pthread_mutex_unlock(&reclaimer.lock);
    return is_done;
}

void yard_memory_wake(void)
{
    pthread_mutex_lock(&reclaimer.lock);
    reclaimer.should_wake = true;
    pthread_cond_signal(&reclaimer.asked);
    pthread_mutex_unlock(&reclaimer.lock);
}

bool yard_memory_start(size_t limit_bytes, yard_memory_hooks hooks)
{
    yard_usage_trim();
    pthread_mutex_lock(&reclaimer.lock);
    reclaimer.hooks = hooks;
    bool ok = pthread_create(&reclaimer.thread, NULL, run_reclaimer, NULL) == 0;
    reclaimer.is_running = ok;
    pthread_mutex_unlock(&reclaimer.lock);
    if (ok)
        yard_memory_set_limit(limit_bytes);
    return ok;
}

void yard_memory_stop(void)
{
    pthread_mutex_lock(&reclaimer.lock);
    bool was_running = reclaimer.is_running;
    reclaimer.is_running = false;
    pthread_cond_signal(&reclaimer.asked);
    pthread_mutex_unlock(&reclaimer.lock);
    if (was_running)
        pthread_join(reclaimer.thread, NULL);
    limit = 0;
}

void yard_memory_set_limit(size_t limit_bytes)
{
    limit = (int64_t)limit_bytes;
    yard_memory_reclaim(0, 0);
}

yard_memory_stats yard_memory_read_stats(void)
{
    int64_t used = yard_usage_bytes();
    return (yard_memory_stats){(size_t)limit, used > 0 ? (size_t)used : 0};
}
