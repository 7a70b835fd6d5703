/* What the hierarchy decides about a path before it is walked: its links, and where it ends. */
#pragma once
#include "maps/hierarchy/link_search.h"
#include "maps/nav/cell_set.h"
#include "maps/nav/run_path.h"

/* A zeroed one is ready, and can be used again. */
typedef struct {
    yard_table_distance distance; /* YARD_FAR if they know of no way */
    yard_cell end;
    YARD_ARRAY(uint32_t) link_edges; /* the last first */

    /* With one goal and no links in the navigation grid, these two climbs and their meeting are the
     * plan. */
    bool is_direct;
    yard_endpoint start;
    yard_upward_search end_upward;
    yard_meeting meeting;
    bool follows_sweeping; /* the fast sweep has a shorter walk than the meeting, from its end to
                              its start */

    yard_sweeping sweeping;
    yard_run_path spare; /* scratch for walking it */
    yard_link_search link_search;
    YARD_ARRAY(yard_upward_search) group_searches;
    YARD_ARRAY(uint32_t) upward_of_group; /* from 1; 0 until it has climbed */
} yard_plan;

void yard_plan_clear(yard_plan *plan);

/* `graph` is NULL if the grid has no link edges. False if memory ran out. */
bool yard_plan_make(yard_plan *plan, const yard_hierarchy *hierarchy, yard_link_graph *graph,
                    yard_cell from, const yard_cell_set *goals);

/* Plans one walk: sets the two climbs, their meeting with the walk's distance, and
 * `follows_sweeping`. False if memory ran out. */
bool yard_plan_meet(yard_plan *plan, const yard_hierarchy *hierarchy, yard_cell from, yard_cell to);
