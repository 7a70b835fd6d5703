/* Decides whether a cache is thrashing: whether rebuilding what it lately evicted (see ghosts.h) is
 * a large part of its use, or takes much time. Being full, or evicting what nobody asks for again,
 * is not that. */
#pragma once
#include <stdbool.h>

#include "maps/base/ghosts.h"

enum { YARD_THRASHING_WINDOW_MS = 30000 };

/* A cache's counts since its creation. */
typedef struct {
    uint64_t hits;
    yard_rebuilds rebuilds;
} yard_cache_reading;

/* Zeroed, it has seen nothing. */
typedef struct {
    uint64_t began_ms; /* the window */
    yard_cache_reading at_start;
    yard_rebuilds lately; /* in the window so far */
    bool is_thrashing;    /* in this window so far, or in the one before */
} yard_thrashing;

/* Call it every second or so. True if the window so far shows thrashing. */
bool yard_thrashing_update(yard_thrashing *state, yard_cache_reading reading, uint64_t now_ms);
