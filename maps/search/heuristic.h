/* A*'s heuristic: the octile, Manhattan or hex distance at the cheapest cell's cost, to the best of
 * some targets. The goals of each tile are one target, with their least bias. The entry of each
 * link is another, with a lower bound on what is still to pay from there. It is consistent: it
 * never falls by more than a step costs. */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/nav/fixed_cost.h"

typedef struct {
    yard_rect box;
    int64_t rest;
} yard_heuristic_target;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_heuristic_target) targets; /* all of them, and then each tile's choice */
    size_t count;
} yard_heuristic;

typedef struct {
    uint32_t first, count;
} yard_heuristic_span;

enum { YARD_HEURISTIC_TARGET_NS = 8 }; /* that each target adds to an estimate */

/* These return false if they are stopped or memory ran out. With no goals, the estimate is 0. */
bool yard_heuristic_begin(yard_heuristic *heuristic, const yard_nav_grid *nav,
                          const yard_cell_set *goals, bool takes_links, yard_stop stop);

/* Chooses those that can be the least for a cell of this tile. */
bool yard_heuristic_choose(yard_heuristic *heuristic, const yard_nav_grid *nav, yard_cell tile,
                           yard_heuristic_span *chosen);

static inline int64_t yard_heuristic_estimate(const yard_heuristic *heuristic,
                                              const yard_nav_grid *nav, yard_heuristic_span span,
                                              yard_cell cell)
{
    int64_t min = span.count ? INT64_MAX : 0;
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        int64_t cost = yard_fixed_cost_floor(nav, cell, heuristic->targets.items[i].box).fixed +
                       heuristic->targets.items[i].rest;
        min = cost < min ? cost : min;
    }
    return min;
}
