/* JPS+ with links: lazy A* over the links' ends. A leg is a walk from the start or a link's exit to
 * the goal or a link's entry. It counts as the least that its length allows until it is the best in
 * the queue, and is searched only then. So a link that cannot help costs no search. */
#pragma once
#include "maps/search/jps/search.h"

/* The end of a leg: a link edge, or the goal. */
typedef struct {
    int64_t cost;    /* of the best way that is known to its entry */
    int64_t rest;    /* the least that is to pay from there; negative until it is needed */
    uint32_t parent; /* the edge that this way last took, or the number of edges for none */
    uint32_t first_run, run_count; /* its last leg, backwards */
    bool is_closed;
} yard_leg_end;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_leg_end) ends; /* for each link edge, and then the goal */
    YARD_ARRAY(yard_run) runs;
    yard_heap open; /* by f; then by the leg's end and its start */
    yard_heuristic heuristic;
    yard_cell_set leg_goal;
} yard_leg_search;

void yard_leg_search_clear(yard_leg_search *search);

/* As yard_jump_find, but it takes links. It is also YARD_GAVE_UP if so many of them might help that
 * a search over the cells is quicker. */
YARD_MUST_USE yard_status yard_leg_find(yard_leg_search *search, yard_jump_search *jump_search,
                                        const yard_jump_table *jumps, const yard_nav_grid *nav,
                                        const yard_search_request *request,
                                        yard_run_path *backwards);
