/* A caller's way to end a long computation, which calls the check about once a millisecond. Once
 * the check has said to stop, it keeps saying so. It may suspend the thread (scheduler.h), so no
 * lock is held across it. */
#pragma once
#include <stdbool.h>

typedef struct {
    bool (*should_stop)(void *context); /* NULL never stops */
    void *context;
} yard_stop;

static inline bool yard_stop_asked(yard_stop stop)
{
    return stop.should_stop && stop.should_stop(stop.context);
}
