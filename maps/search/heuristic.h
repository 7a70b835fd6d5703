/* A*'s heuristic: the octile, Manhattan or hex distance at the cheapest cell's cost, to the best of
 * some targets. The goals of each tile are one target, with their least bias. The entry of a link
 * is another if it beats that distance, with a lower bound on what is still to pay from there. It
 * is consistent: it never falls by more than a step or a link costs. Distances are as seen from
 * above. */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/nav/fixed_cost.h"

typedef struct {
    yard_rect box;
    int64_t rest;
} yard_heuristic_target;

/* A link edge that costs less than any walk between its ends could. */
typedef struct {
    yard_cell from, to; /* the second on floor 0 */
    int64_t cost, rest;
} yard_shortcut;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_heuristic_target) targets; /* all of them, and then each tile's choice */
    size_t count;
    YARD_ARRAY(yard_shortcut) shortcuts;
    /* No way by links costs less than this share of the least that a walk could. It is a second
     * bound, which holds up where there are too many links for all to be targets. */
    double least_share;
} yard_heuristic;

void yard_heuristic_clear(yard_heuristic *heuristic);

/* Only the links that are nearest to the goals become targets, as each takes a pass over all. If
 * any are left, the last target is the whole world, with the least that is to pay from those. */
typedef struct {
    uint32_t max_targets; /* 0 if no links are taken */
    yard_cell start;      /* of the search */
    bool is_reversed;     /* the search goes through links from exit to entry */
    bool is_in_plane;     /* walks are straight lines, so the caller makes its own estimates */
} yard_heuristic_links;

/* For a short search, one that estimates with every target, and a long one that chooses by tile. */
enum { YARD_FEW_LINK_TARGETS = 16, YARD_SOME_LINK_TARGETS = 48, YARD_MANY_LINK_TARGETS = 256 };

typedef struct {
    uint32_t first, count;
} yard_heuristic_span;

enum { YARD_HEURISTIC_TARGET_NS = 8 }; /* that each target adds to an estimate */

/* These return false if they are stopped or memory ran out. With no goals, the estimate is 0. */
bool yard_heuristic_begin(yard_heuristic *heuristic, const yard_nav_grid *nav,
                          const yard_cell_set *goals, yard_heuristic_links links, yard_stop stop);

/* The same with one box for the goals. It is the first target. */
bool yard_heuristic_begin_box(yard_heuristic *heuristic, const yard_nav_grid *nav, yard_rect goal,
                              yard_heuristic_links links, yard_stop stop);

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
