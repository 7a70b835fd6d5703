/* Finds the names with the most weight, in fixed memory however many names there are.
 *
 * A summary is weighted Space-Saving (Metwally, Agrawal and El Abbadi): when its counters are all
 * taken, a new name takes over the lightest, and notes that counter's weight as its possible error.
 * The weights reported leave that error out. So they are never too high, are too low by at most the
 * total over YARD_HITTERS, and are exact while there are no more names than that. */
#pragma once
#include <pthread.h>

#include "maps/base/bytes.h"

enum { YARD_HITTERS = 128, YARD_RANKED = 24 };

/* Zeroed, it is empty. */
typedef struct {
    size_t count;
    uint64_t total;
    uint64_t hashes[YARD_HITTERS], weights[YARD_HITTERS], errors[YARD_HITTERS];
    char names[YARD_HITTERS][YARD_MAX_NAME + 1];
} yard_hitters;

typedef struct {
    char name[YARD_MAX_NAME + 1];
    uint64_t weight;
} yard_ranked;

typedef struct {
    uint64_t total; /* of every name, listed or not */
    size_t count;
    yard_ranked items[YARD_RANKED]; /* the heaviest first */
} yard_ranking;

/* What is not a valid name is ignored, so no name in a ranking ever needs escaping. */
void yard_hitters_add(yard_hitters *hitters, yard_bytes name, uint64_t weight);
void yard_hitters_rank(const yard_hitters *hitters, yard_ranking *ranking);

/* The same over a sliding window, from any thread. The window is a ring of summaries, or panes, of
 * which the newest is still filling: it reaches back 45 to 60 seconds. */
enum { YARD_PANES = 4, YARD_PANE_MS = 15000 };

/* Initialise the lock, and zero the rest. */
typedef struct {
    pthread_mutex_t lock;
    uint64_t newest; /* pane, counted from the clock's zero */
    yard_hitters panes[YARD_PANES];
} yard_recent_hitters;

void yard_recent_hitters_add(yard_recent_hitters *recent, yard_bytes name, uint64_t weight,
                             uint64_t now_ms);
void yard_recent_hitters_rank(yard_recent_hitters *recent, uint64_t now_ms, yard_ranking *ranking);
