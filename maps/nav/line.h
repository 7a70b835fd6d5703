/* Straight lines over a square grid, followed from cell to cell as by Amanatides and Woo, and paths
 * made of them. */
#pragma once
#include "maps/base/point.h"
#include "maps/nav/grid.h"

typedef struct {
    double cost; /* each cell's times the length in it; infinite if the line is not allowed */
    uint32_t highest_cost, cheapest; /* of those cells */
} yard_line;

/* A line is allowed if the unit could make each move from one of its cells to the next, and none
 * costs more than `highest_cost`. */
yard_line yard_line_measure(const yard_nav_grid *nav, yard_point from, yard_point to,
                            uint32_t highest_cost);

/* The same for a line that is known to meet no obstacle. On even ground it takes constant time. */
yard_line yard_line_measure_allowed(const yard_nav_grid *nav, yard_point from, yard_point to,
                                    uint32_t highest_cost);

#define YARD_WALKED UINT32_MAX

typedef struct {
    yard_point point;
    uint32_t link_edge; /* by which it is reached, or YARD_WALKED */
} yard_bend;

typedef YARD_ARRAY(yard_bend) yard_polyline;
