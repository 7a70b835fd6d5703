/* Paths that keep out of some free places: zones of control with `one_turn`, and the cells of
 * threats in fleeing. The searches know nothing of those. They are given a grid on which the places
 * are closed (nav/closure.h), and the cheapest grid that serves is tried first:
 *
 *   1. The world's own, whose path mostly passes no such place.
 *   2. One with all of them closed but the start and the goals. With zones that is cached, and has
 *      its hierarchy. Only the tiles of threats, and of ends that are in zones, are built again.
 *   3. If that has no way, or its way passes one goal for another, A* finds which places the best
 *      path must be on, and only those are left open. */
#pragma once
#include "maps/query/path/types.h"

/* Finds the path from `start` to the searcher's goal set on some grid, and writes it out. */
typedef struct {
    yard_status (*run)(const void *context, const yard_nav_data *data, yard_cell start);
    const void *context;
} yard_route_search;

static inline bool yard_path_avoids(const yard_path_query *query)
{
    return query->one_turn || query->goal.kind == YARD_GOAL_AWAY;
}

/* Call it once the goal set has been found. Answers as the search does. */
YARD_MUST_USE yard_status yard_route_avoiding(const yard_nav_data *data, yard_searcher *searcher,
                                              const yard_path_query *query, yard_cell start,
                                              yard_route_search search);
