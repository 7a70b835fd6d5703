/* What straight runs cost, in integers that compare the same on every machine. */
#pragma once
#include "maps/base/distance.h"
#include "maps/nav/run_path.h"
#include "maps/nav/surface.h"

#define YARD_NO_WAY INT64_C(-1)

static inline int64_t yard_fixed_cost_weight(bool is_hex, unsigned direction)
{
    return yard_is_diagonal(direction) && !is_hex ? YARD_DIAGONAL_FIXED_COST
                                                  : YARD_STRAIGHT_FIXED_COST;
}

static inline int64_t yard_link_edge_fixed_cost(const yard_link_edge *edge)
{
    return yard_real_to_fixed(edge->cost, 0.5).fixed;
}

/* A fixed-point cost that no walk from a cell into a box can beat. */
static inline yard_fixed_cost yard_fixed_cost_floor(const yard_nav_grid *nav, yard_cell from,
                                                    yard_rect to)
{
    if (nav->floors.count > 1) {
        from = yard_cell_on_floor(nav->floors, from, 0);
        to = yard_rect_from_above(nav->floors, to);
    }
    yard_cell apart = yard_grid_apart(nav->layout, from, to);
    int64_t aside = yard_nav_diagonal(nav) == YARD_DIAGONAL_NEVER
                        ? YARD_STRAIGHT_FIXED_COST
                        : YARD_DIAGONAL_FIXED_COST - YARD_STRAIGHT_FIXED_COST;
    int64_t length = (int64_t)yard_max(apart.x, apart.y) * YARD_STRAIGHT_FIXED_COST +
                     yard_min(apart.x, apart.y) * aside;
    return (yard_fixed_cost){length * 2 * nav->component_tree->cheapest};
}

/* From here on, runs have bearings. They follow ramps. */

static inline yard_cell yard_run_end(const yard_nav_grid *nav, yard_cell from, yard_run run)
{
    return run.direction == YARD_LINK_EDGE ? nav->link_edges.items[run.length].to
                                           : yard_nav_moved(nav, from, run.direction, run.length);
}

/* The sum over a run's steps of both cells' costs, or YARD_NO_WAY if a step is not allowed.
 * The run must start inside the world and, on a square grid, stay there. */
int64_t yard_run_cost_sum(const yard_nav_grid *nav, yard_cell from, yard_run run);

/* The same, but a ramp step is not allowed. It is quicker. */
int64_t yard_level_run_cost_sum(const yard_nav_grid *nav, yard_cell from, yard_run run);

/* Of one step as the profile charges it, or 0 if it is not allowed. Sets *to either way. */
static inline int64_t yard_step_fixed_cost(const yard_nav_grid *nav, yard_cell from,
                                           unsigned bearing, yard_cell *to)
{
    bool is_hex = yard_nav_is_hex(nav);
    unsigned direction =
        is_hex ? yard_hex_directions(nav->layout, bearing)[yard_hex_is_shifted(nav->layout, from)]
               : bearing;
    int64_t sum = yard_step_cost_sum(nav, from, direction);
    *to = yard_nav_neighbour(nav, from, direction);
    if (sum && yard_nav_charges_entry(nav))
        sum = 2 * (int64_t)yard_nav_cost(nav, *to);
    return sum * yard_fixed_cost_weight(is_hex, direction);
}

/* As yard_run_cost_sum, for a run that is known to be allowed. */
static inline int64_t yard_legal_run_cost_sum(const yard_nav_grid *nav, yard_cell from,
                                              yard_run run)
{
    return yard_nav_is_even(nav) ? 2 * (int64_t)nav->component_tree->cheapest * run.length
                                 : yard_run_cost_sum(nav, from, run);
}

typedef struct {
    yard_fixed_cost cost; /* as the profile charges it */
    int64_t steps;        /* a link edge is one */
    yard_cell end;
} yard_run_path_total;

yard_run_path_total yard_run_path_add_up(const yard_nav_grid *nav, yard_cell from,
                                         const yard_run_path *path);
