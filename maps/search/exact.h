/* Shortest paths over the cells, by whichever of JPS+, A* and fast sweeping suits the grid. */
#pragma once
#include "maps/search/fast_sweeping.h"
#include "maps/search/jps/legs.h"

/* Stands in for a jump table that is built only if a search needs it. */
typedef struct {
    yard_status (*load)(void *context, yard_stop stop, const yard_jump_table **out); /* or NULL */
    void *context;
} yard_jump_loader;

typedef struct {
    const yard_nav_grid *grid;
    const yard_kernels *kernels;
    const yard_jump_table *jumps; /* the grid's, or NULL */
    yard_jump_loader jump_loader;
} yard_exact_input;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_astar astar;
    yard_jump_search jumps;
    yard_leg_search legs;
    yard_sweeping sweeping;
    yard_cell_set walk_end;
    yard_run_path draft, spare;
} yard_exact_search;

void yard_exact_search_clear(yard_exact_search *search);

/* Sets `path` to a shortest path to any goal, or leaves it alone and answers as yard_astar_find
 * does. It never gives up if `max_expansions` is SIZE_MAX. */
YARD_MUST_USE yard_status yard_exact_find(yard_exact_search *search, const yard_exact_input *input,
                                          const yard_search_request *request, yard_run_path *path);

/* Runs `sweeping` from the goals over all the ways from the start that are within the budget, or
 * only over the shortest. It takes no links. Answers as yard_sweeping_run does. */
YARD_MUST_USE yard_status yard_exact_sweeping(yard_sweeping *sweeping,
                                              const yard_exact_input *input,
                                              const yard_search_request *request,
                                              bool only_shortest);

/* Adds to `path` a shortest walk between two cells of one component, not yet straightened. */
YARD_MUST_USE yard_status yard_exact_add_walk(yard_exact_search *search,
                                              const yard_exact_input *input, yard_cell from,
                                              yard_cell to, yard_stop stop, yard_run_path *path);
