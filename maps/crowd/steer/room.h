/* How much room the walls leave at a local point. */
#pragma once
#include "maps/crowd/steer/walls.h"

/* A quick test. It may be true with no wall within `reach`. */
bool yard_may_be_near_wall(const yard_nav_grid *walls, yard_point point, double reach);

typedef struct {
    double width;     /* between walls that face each other across the point */
    double clearance; /* to the nearest wall */
} yard_room;

/* Lowers `least` to the room for a disc at a point, unless that is in a wall. False if memory ran
 * out. */
bool yard_measure_room(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                       double radius, yard_room *least);
