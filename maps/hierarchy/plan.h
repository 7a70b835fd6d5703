/* What the hierarchy decides about a path before it is unpacked: its distance, the links that it
 * takes, and the goal at which it ends. */
#pragma once
#include "maps/hierarchy/link_search.h"
#include "maps/nav/cell_set.h"
#include "maps/nav/run_path.h"

/* A zeroed one is ready, and can be used again. */
typedef struct {
    yard_table_distance distance; /* without the bias; YARD_FAR if the tables know of no way */
    yard_cell end;
    YARD_ARRAY(uint32_t) link_edges; /* the last first */
    bool has_last_walk; /* a search of the goals nearby chose the end, and found this way to it: */
    yard_run_path last_walk;

    /* With one goal and no links, the plan is just two upward searches and their meeting. */
    bool is_direct;
    yard_endpoint start;
    yard_upward_search end_upward;
    yard_meeting meeting;
    bool follows_sweeping; /* `sweeping` has the walk, from the end to the start */

    yard_sweeping sweeping;
    yard_run_path spare; /* scratch for walking it */
    yard_link_search link_search;
    YARD_ARRAY(yard_upward_search) group_searches;
    YARD_ARRAY(uint32_t) upward_of_group; /* from 1; 0 until its search has run */
} yard_plan;

void yard_plan_clear(yard_plan *plan);

/* `graph` is NULL if no link edges remain for it. False if it was stopped or memory ran out. */
bool yard_plan_make(yard_plan *plan, const yard_hierarchy *hierarchy, yard_link_graph *graph,
                    yard_cell from, const yard_cell_set *goals, yard_stop stop);

/* Plans one walk: sets the meeting's distance and `follows_sweeping` and, unless that is so, the
 * two upward searches and the rest of their meeting. False if it was stopped or memory ran out. */
bool yard_plan_meet(yard_plan *plan, const yard_hierarchy *hierarchy, yard_cell from, yard_cell to,
                    yard_stop stop);
