/* The places of a goal: the cells on which a unit is placed when it has met it. Those of a cell are
 * a disc, unless it must be in sight or a ramp is near. Those, and an area's, have any shape and
 * are found as a set. A large unit meets a goal as soon as one of its cells does. */
#pragma once
#include "maps/query/goal/dilation.h"
#include "maps/query/goal/goal.h"
#include "maps/search/field_of_view.h"
#include "maps/search/nearest.h"
#include "maps/world/disc.h"

/* One goal on one grid, and scratch memory. A zeroed one is ready for yard_places_begin. */
typedef struct {
    const yard_nav_grid *nav;
    const yard_goal *goal;
    /* The goal's cells that are in the world or, of an area, those on its rim or at a ramp. From
     * outside the goal, its nearest cell is one of them. */
    yard_cell_list centres;
    yard_cell_list targets; /* the yard_goal_target of each */

    yard_cell_set area, cells, in_range;
    yard_dilation dilation;
    yard_obstacles obstacles;
    yard_field_of_view view;
} yard_places;

/* YARD_OUT_OF_BOUNDS if the goal has no cell in the world, and YARD_ERR_TOO_LARGE if its sight, or
 * its range by ramps, could cover more than YARD_MAX_GOAL_CELLS. It borrows the goal until it is
 * begun again. */
YARD_MUST_USE yard_status yard_places_begin(yard_places *places, const yard_nav_grid *nav,
                                            const yard_goal *goal, yard_stop stop);
void yard_places_clear(yard_places *places);
/* Clears it if it has grown unusually large. */
void yard_places_trim(yard_places *places);

/* For one of the goal's cells, which is in the world, on its floor and leaving sight aside. */
yard_disc yard_goal_disc(const yard_nav_grid *nav, const yard_goal *goal, size_t index);

/* The place towards which `partial` goes for one of the goal's cells. A cell has its own floor, but
 * a place has its anchor's, which may be across a ramp from it. */
yard_cell yard_goal_target(const yard_nav_grid *nav, const yard_goal *goal, yard_cell cell);

/* Whether its places are just those of that disc that are on its floor. */
bool yard_goal_is_disc(const yard_nav_grid *nav, const yard_goal *goal, size_t index);

/* A disc about a true position may miss the place from which the unit can get to the position
 * itself, and so into the disc. This gives that place, or YARD_UNREACHABLE if there is none. */
YARD_MUST_USE yard_status yard_goal_own_place(const yard_nav_grid *nav, const yard_goal *goal,
                                              size_t index, yard_cell *place, yard_stop stop);

/* The cells in the boxes around all of the goal's discs. */
uint64_t yard_places_extent(const yard_places *places);

/* Whether a place that is free is in range of one of the goal's cells, and in sight of it if need
 * be. For an area, which must need sight, that is any of its centres. False too if it is stopped.
 */
bool yard_places_serve(yard_places *places, size_t index, yard_cell place, yard_stop stop);

/* These two set *found to a set that lasts until the next call, and may have blocked cells. */
YARD_MUST_USE yard_status yard_places_of_cell(yard_places *places, size_t index, yard_stop stop,
                                              const yard_cell_set **found);
YARD_MUST_USE yard_status yard_places_of_area(yard_places *places, yard_stop stop,
                                              const yard_cell_set **found);

/* Whether a unit stops beside this area, and not in it. */
static inline bool yard_area_blocks(const yard_nav_grid *nav, const yard_feature *area)
{
    return yard_area_state_for(area, &nav->rules) == YARD_AREA_BLOCKS;
}
