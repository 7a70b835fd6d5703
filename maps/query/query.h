/* What every kind of query shares. */
#pragma once
#include "maps/cache/nav_data.h"

/* One thread's scratch memory. It grows to fit the searches run on it and serves any navigation
 * grid. */
typedef struct yard_searcher yard_searcher;

/* NULL if memory ran out. */
yard_searcher *yard_searcher_create(void);

/* Accepts NULL. */
void yard_searcher_destroy(yard_searcher *searcher);

/* Long searches call `should_stop` about once a millisecond and end with YARD_STOPPED when it
 * says so. NULL, the default, never stops them. */
void yard_searcher_set_stop_check(yard_searcher *searcher, bool (*should_stop)(void *context),
                                  void *context);

typedef enum {
    YARD_MODE_FAST,      /* nearly shortest */
    YARD_MODE_EXACT,     /* shortest; on uneven ground to two parts in a million */
    YARD_MODE_ANY_ANGLE, /* shortest in the plane */
} yard_mode;

/* Replies round costs to five decimals, and a client may send one back as a budget. */
#define YARD_COST_ROUNDING 5e-6

/* A link that a path takes: the leg from points[at] to the next. */
typedef struct {
    const char *name;
    size_t at;
} yard_path_link;

/* An area that a path breaches, and the first place from which the unit covers a cell of it. */
typedef struct {
    const char *name;
    yard_absolute_cell at;
} yard_breach;
