/* The process's memory limit, and the thread that makes room under it. That thread does the
 * evicting because a thread that allocates may hold a cache's lock. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* They are called on that thread, with no lock held. */
typedef struct {
    /* Frees about this much of what is idle, the least useful first. False if nothing was. */
    bool (*evict)(void *context, size_t bytes);
    void (*wake)(void *context); /* a job that waited for memory need wait no more */
    void *context;
} yard_memory_hooks;

/* One limit at a time. Without one, nothing is refused. False if the thread could not start. */
bool yard_memory_start(size_t limit_bytes, yard_memory_hooks hooks);
void yard_memory_stop(void);

void yard_memory_set_limit(size_t limit_bytes);

typedef struct {
    size_t limit_bytes, used_bytes;
} yard_memory_stats;

yard_memory_stats yard_memory_read_stats(void);

/* The rest is for account.c. */

/* Marks on the way to the limit, in 32nds of it. */
typedef enum {
    YARD_MARK_EVICT = 24,      /* past this, what is idle is evicted */
    YARD_MARK_LARGE_JOBS = 26, /* are refused */
    YARD_MARK_SMALL_JOBS = 28, /* are refused; the rest is for edits and for talking to Redis */
    YARD_MARK_TRIM = 29,       /* with the retained bytes */
    YARD_MARK_FULL = 31,       /* the rest is for what the kernel holds on our behalf */
    YARD_MARK_LIMIT = 32,
} yard_memory_mark;

/* 0 if there is no limit. */
int64_t yard_memory_at(yard_memory_mark mark);

/* Counts the bytes as live, if they fit under the mark now. */
bool yard_memory_take(int64_t bytes, yard_memory_mark mark);

/* Has room made for this many more bytes, as far as evicting and trimming can. False if that was
 * not done within `wait_ms`, perhaps because the caller holds a lock that evicting needs. */
bool yard_memory_reclaim(int64_t bytes, uint64_t wait_ms);

/* Has the `wake` hook called soon. */
void yard_memory_wake(void);
