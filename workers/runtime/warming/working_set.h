/* The structures that jobs have used lately, and how often. A worker keeps one for each partition,
 * and publishes it as text: a line "WORLD PROFILE DEPTH VARIANT WEIGHT" for each use. */
#pragma once
#include "workers/jobs/warm.h"

enum {
    YARD_MAX_USES = 16384,
    YARD_USE_LIFE_MS = 600000, /* after which one job is forgotten */
};

typedef struct {
    yard_nav_use use;
    double weight; /* a count of jobs, in which each counts half as much with every minute */
} yard_weighted_use;

typedef YARD_ARRAY(yard_weighted_use) yard_use_list;

/* Every call is safe from any thread. Initialise the lock, and zero the rest. */
typedef struct {
    pthread_mutex_t lock;
    yard_index uses;
    _Atomic uint64_t additions, last_use_ms; /* the first counts uses that were new to it */
} yard_working_set;

void yard_working_set_destroy(yard_working_set *set);

/* Counts a job. A set that is full first forgets its lighter half. */
void yard_working_set_note(yard_working_set *set, const yard_nav_use *use, uint64_t now_ms);

/* Forgets what is too old, and writes the heaviest uses that fit in `max_bytes`, or in memory. The
 * caller frees the text, which may be NULL if `*size` is 0. */
char *yard_working_set_write(yard_working_set *set, uint64_t now_ms, size_t max_bytes,
                             size_t *size);

/* Appends the uses of such a text, up to any line that it cannot read or has no memory for. */
void yard_use_list_read(yard_use_list *list, yard_bytes text);

/* The heaviest first. */
void yard_use_list_sort(yard_use_list *list);
