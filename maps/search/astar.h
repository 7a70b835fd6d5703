/* A* over the cells and links, on 64-bit fixed-point costs. The heuristic is consistent, so a
 * closed node is final. There is no decrease-key: a node that improves is pushed again. Ties go to
 * the node that is nearer to the goal and then to the first in reading order, so every machine
 * finds the same path. */
#pragma once
#include "maps/base/heap.h"
#include "maps/base/stop.h"
#include "maps/search/heuristic.h"
#include "maps/search/nearest.h"

typedef struct {
    uint32_t tile;
    yard_heuristic_span targets;
    bool has_link_edges, has_landings;
} yard_astar_page;

/* A link edge that lowered the cost of its exit. */
typedef struct {
    uint32_t link_edge;
    uint64_t cost;
} yard_landing;

/* Scratch memory; a zeroed one is ready. Nodes come a tile at a time, so that a short search on a
 * large world stays small. */
typedef struct {
    YARD_ARRAY(uint32_t) page_of_tile; /* from 1; all 0 between searches */
    YARD_ARRAY(yard_astar_page) pages;
    YARD_ARRAY(uint64_t) nodes;
    YARD_ARRAY(yard_landing) landings;
    yard_cell_list deferred; /* avoided places, to go on from when nothing else is open */
    yard_heuristic heuristic;
    yard_heap open; /* by f; then by h, coarsely; then by the cell */
} yard_astar;

void yard_astar_clear(yard_astar *search);

typedef struct {
    yard_cell from;
    const yard_cell_set *goals;
    bool takes_links;
    yard_fixed_cost budget;
    size_t max_expansions; /* past these, YARD_GAVE_UP */
    yard_stop stop;
} yard_search_request;

/* Sets `backwards` to the path, from its end, whose cost and goal's bias together are least. The
 * budget limits its cost alone. YARD_OVER_BUDGET if there is none within it. */
YARD_MUST_USE yard_status yard_astar_find(yard_astar *search, const yard_nav_grid *nav,
                                          const yard_search_request *request,
                                          yard_run_path *backwards);

/* Places that a path may begin or end on, but should not pass through. */
typedef struct {
    bool heeds_zones;             /* of control: it passes none */
    const yard_cell_set *avoided; /* or NULL: it passes as few as it can, whatever that costs */
} yard_astar_limits;

/* As yard_astar_find within those limits, but it lists the path's cells, from its end. With
 * avoided places the request has no budget and no bias. */
YARD_MUST_USE yard_status yard_astar_trace(yard_astar *search, const yard_nav_grid *nav,
                                           const yard_search_request *request,
                                           yard_astar_limits limits, yard_cell_list *backwards);

typedef struct {
    yard_cell cell, previous; /* the start is its own previous cell */
    yard_fixed_cost cost, previous_cost;
} yard_visit;

typedef YARD_ARRAY(yard_visit) yard_visit_list;

/* For a request with no goals: lists every cell within the budget. It goes into zones of control,
 * but not on from them. */
YARD_MUST_USE yard_status yard_astar_spread(yard_astar *search, const yard_nav_grid *nav,
                                            const yard_search_request *request,
                                            yard_visit_list *visits);
