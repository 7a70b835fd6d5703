/* Simulated worlds with floors, each a function of its seed, and the truth about `fast` answers on
 * them: plain Dijkstra over the navigation grid's steps and links. */
#pragma once
#include "maps/nav/grid.h"
#include "tests/support/excess.h"
#include "tests/support/simulated.h"

typedef struct {
    land kind; /* of every floor */
    yard_rect bounds;
    yard_grid layout;
    int32_t floors;
    int stairs;    /* lines of ramp edges, straight or slanting, with open ground around them */
    int scattered; /* single edges, all within two tiles of one place */
} storey_plan;

yard_snapshot *storeys_create(storey_plan plan, rng *random);

/* Often on a tile's border, or beside one. */
yard_absolute_cell storeys_cell(const storey_plan *plan, yard_rect area, rng *random);

/* Places or moves the stair of this number. It does nothing if that would conflict with another. */
void storeys_place_stair(yard_snapshot **world, const storey_plan *plan, int number, rng *random);

/* Each cell of the stack's least cost to one of some free cells, or infinity. Free it. */
double *storeys_shortest(const yard_nav_grid *nav, const yard_absolute_cell *goals, size_t count);

static inline double storeys_cost_at(const yard_nav_grid *nav, const double *shortest,
                                     yard_absolute_cell cell)
{
    return shortest[yard_rect_index(yard_nav_cells(nav), yard_nav_local(nav, cell))];
}

/* The cost of a path of cells, by its own steps and links. Infinite if one is not allowed. */
double storeys_walk(const yard_nav_grid *nav, const yard_path *path);

/* For paths, costs and matrices to one goal, a third of `trips` each from within 40 cells, from
 * within 200 and from anywhere. Dies if an answer is illegal, or cheaper than the truth. */
void storeys_measure(rig *engine, int trips, rng *random, excess found[ANSWER_KINDS]);
