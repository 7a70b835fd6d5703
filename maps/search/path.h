/* Paths between two cells. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "maps/geometry.h"
#include "maps/status.h"
#include "maps/view.h"

/* One thread's scratch memory. It grows to fit the searches run on it and serves any view. */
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
    YARD_MODE_FAST, /* nearly shortest; needs a view of depth YARD_VIEW_HIERARCHY */
    YARD_MODE_EXACT,
} yard_mode;

typedef enum {
    YARD_OUTPUT_WAYPOINTS, /* the ends and the turning points */
    YARD_OUTPUT_CELLS,
    YARD_OUTPUT_COST, /* no points; in fast mode, an upper bound on the path's cost */
} yard_output;

typedef struct {
    yard_cell from, to;
    yard_mode mode;
    yard_output output;
} yard_path_query;

typedef struct {
    double cost;
    const yard_cell *points; /* the searcher's, until its next search */
    size_t point_count;
} yard_path;

/* Answers as yard_view_reach does, and fills *path on YARD_OK. */
YARD_MUST_USE yard_status yard_path_find(const yard_view *view, yard_searcher *searcher,
                                         const yard_path_query *query, yard_path *path);
