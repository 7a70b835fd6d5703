/* The process's memory limit, and the thread that makes room under it. That thread does the
 * evicting because a thread that allocates may hold a cache's lock. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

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
