/* A caller's way to end a long search. */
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
