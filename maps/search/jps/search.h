/* Jump point search with precomputed jumps (JPS+): A* whose only nodes are jump points, for even
 * ground with diagonals. It takes one goal and no links. Ours also prunes intermediate jump points:
 * the cell where a diagonal run turns straight is never queued. A ramp step is an edge of its own,
 * after which the search goes every way, as from its start. */
#pragma once
#include "maps/base/word_heap.h"
#include "maps/search/astar.h"
#include "maps/search/jps/graph.h"

typedef struct {
    int64_t cost; /* over cells of cost ½ */
    yard_cell cell;
    uint32_t point, parent;
    uint8_t arrival;
    bool is_closed;
} yard_jump_node;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_jump_graph graph;
    YARD_ARRAY(yard_jump_node) nodes;
    yard_word_heap open; /* by f, and then the latest node first */
} yard_jump_search;

void yard_jump_search_clear(yard_jump_search *search);

/* As yard_astar_find, for a request with one goal. It is also
 * YARD_GAVE_UP past two million steps or sixteen million nodes. */
YARD_MUST_USE yard_status yard_jump_find(yard_jump_search *search, const yard_jump_table *jumps,
                                         const yard_search_request *request,
                                         yard_run_path *backwards);
