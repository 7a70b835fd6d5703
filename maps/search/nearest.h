/* The reachable cells that are nearest to a point in a straight line. It is a branch-and-bound
 * descent of the component tree, nearer half first, that enters only blocks with such cells. So its
 * time does not grow with the length of the way.
 *
 * Between floors, distance is that of floor_distance.h. If no cell is in range, it takes the
 * nearest as seen from above, and of those the ones on the nearest floor, the lower first. */
#pragma once
#include "maps/nav/reached.h"

typedef YARD_ARRAY(yard_cell) yard_cell_list;

typedef struct {
    yard_cell centre;
    yard_cell eye; /* see the query's `eyes` */
} yard_nearest_rival;

/* A zeroed one is ready, and can be used again. */
typedef struct {
    yard_cell_list cells; /* all that tie, in no order; one may be there twice */
    int64_t gap;
    bool is_by_detour; /* then `gap` is that of detour.h, from this centre: */
    yard_cell detour_centre;

    yard_reached reached;
    YARD_ARRAY(yard_nearest_rival) rivals;
} yard_nearest_cells;

void yard_nearest_clear(yard_nearest_cells *found);

typedef struct {
    const yard_cell *centres; /* the gap is to the nearest of these */
    size_t centre_count;
    uint64_t from_component; /* 0 for any free cell */
    bool farthest;           /* where that gap is greatest, instead */
    yard_stop stop;
    bool (*accepts)(void *context, yard_cell cell); /* a further test of each cell, or NULL */
    void *context;
    bool is_partial; /* a cell that is out of range counts by its way round (detour.h) */
    /* With `farthest`, a cell for each centre, on its floor. The centre counts for a place of
     * another floor only if the line from that cell leads to the place's anchor. */
    const yard_cell *eyes;
} yard_nearest_query;

/* False if it was stopped or memory ran out. */
bool yard_nearest_find(yard_nearest_cells *found, const yard_nav_grid *nav,
                       const yard_nearest_query *query);

/* Of at least one cell, the first in reading order. */
yard_cell yard_nearest_first(const yard_nearest_cells *found);
