/* How much room the walls leave at a local point. */
#pragma once
#include "maps/crowd/steer/scene/walls.h"

/* Sets whether a wall is within `reach` of a point in a free cell. False if memory ran out. */
bool yard_test_near_wall(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                         double reach, bool *is_near);

typedef struct {
    double width;     /* between walls that face each other across the point */
    double clearance; /* to the nearest wall */
} yard_room;

/* Lowers `least` to the room for a disc at a point, unless that is in a wall. False if memory ran
 * out. */
bool yard_measure_room(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                       double radius, yard_room *least);
