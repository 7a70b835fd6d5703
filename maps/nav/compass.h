/* The bearings that a unit has, and the turns between them. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    int count;
    int turns_per_place;               /* as `turn_cost` counts them: 45°, or 60° on hexes */
    uint8_t bearings[YARD_DIRECTIONS]; /* clockwise */
    uint8_t places[YARD_DIRECTIONS];   /* of each bearing among those */
} yard_compass;

static inline const yard_compass *yard_compass_of(const yard_nav_grid *nav)
{
    static const yard_compass eight = {8, 1, {0, 1, 2, 3, 4, 5, 6, 7}, {0, 1, 2, 3, 4, 5, 6, 7}};
    static const yard_compass six = {6, 1, {0, 2, 3, 4, 6, 7}, {0, 0, 1, 2, 3, 0, 4, 5}};
    static const yard_compass four = {4, 2, {0, 2, 4, 6}, {0, 0, 1, 0, 2, 0, 3, 0}};
    if (yard_nav_is_hex(nav))
        return &six;
    return yard_nav_diagonal(nav) == YARD_DIAGONAL_NEVER ? &four : &eight;
}

/* In places, clockwise. Turning right round is negative. */
static inline int yard_compass_turn(const yard_compass *compass, unsigned from, unsigned to)
{
    int turn = compass->places[to] - compass->places[from];
    turn += turn < 0 ? compass->count : 0;
    return 2 * turn >= compass->count ? turn - compass->count : turn;
}

static inline unsigned yard_compass_turned(const yard_compass *compass, unsigned bearing,
                                           int places)
{
    int place = compass->places[bearing] + places;
    return compass->bearings[place + (place < 0                 ? compass->count
                                      : place >= compass->count ? -compass->count
                                                                : 0)];
}

/* At the start, and before or after a link edge, the bearing is YARD_DIRECTIONS and turning is
 * free. */
static inline int yard_compass_turns(const yard_compass *compass, unsigned from, unsigned to)
{
    return from == YARD_DIRECTIONS || to == YARD_DIRECTIONS
               ? 0
               : abs(yard_compass_turn(compass, from, to)) * compass->turns_per_place;
}
