/* Between a unit's true position and the cell that it is placed on. Every query places units here,
 * so they all agree. Positions are the unit's centre, in the plane of maps/base/frame.h. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/query/query.h"

/* Sets *cell to the nearest where the unit fits, and that it can get to without going deeper into a
 * wall or through a fence. If there is none nearby it gives a blocked cell, and for a position
 * outside the world a cell outside it. False if it was stopped. */
bool yard_place(const yard_nav_data *data, yard_absolute_point position, yard_absolute_cell *cell,
                yard_stop stop);

/* Sets *cost to that of the way from a position to the cell that it is placed on or, for a goal,
 * the way back. It is 0 if that cell is not free. False if it was stopped. */
bool yard_placing_cost(const yard_nav_data *data, yard_absolute_point position,
                       yard_absolute_cell cell, bool is_goal, double *cost, yard_stop stop);

/* Whether it overlaps no wall or fence at a position in the world. */
bool yard_fits_at(const yard_nav_data *data, yard_absolute_point position);

/* The position of a unit that is placed on a cell of the world. */
yard_absolute_point yard_placed_centre(const yard_nav_data *data, yard_absolute_cell cell);
