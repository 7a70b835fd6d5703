/* The ramps among some cells, and the floors of a large unit that stands across one. */
#pragma once
#include "maps/nav/surface.h"

typedef bool (*yard_ramp_visitor)(void *context, yard_cell from, const yard_ramp_step *step);

/* Visits each step from these cells that changes floor or is closed, until `visit` returns false,
 * and returns that. */
bool yard_nav_each_ramp(const yard_nav_grid *nav, yard_rect cells, yard_ramp_visitor visit,
                        void *context);

/* Whether there is any such step. */
bool yard_nav_has_ramp_in(const yard_nav_grid *nav, yard_rect cells);

/* For a step that is not closed. */
static inline yard_cell yard_ramp_step_end(const yard_nav_grid *nav, yard_cell from,
                                           const yard_ramp_step *step)
{
    return yard_cell_raised(nav->floors, yard_cell_moved(from, step->direction, 1), step->climb);
}

/* Moves a cell across one of its sides. False if that is closed: it then stays on its floor. */
static inline bool yard_nav_cross(const yard_nav_grid *nav, yard_cell *cell, unsigned direction)
{
    const int32_t climb = yard_nav_has_ramps(nav) ? yard_step_climb(nav, *cell, direction) : 0;
    *cell = yard_cell_raised(nav->floors, yard_cell_moved(*cell, direction, 1),
                             climb == YARD_CLOSED_SIDE ? 0 : climb);
    return climb != YARD_CLOSED_SIDE;
}

/* The cell under part of a unit on a free place. `part` is where that would be with no ramps. */
yard_cell yard_unit_cell(const yard_nav_grid *nav, yard_cell place, yard_cell part);

/* The reverse. *place would cover the cell if there were no ramps, and is moved to the floor from
 * which it does, provided that it is free there. False if there is no such floor. */
bool yard_place_over(const yard_nav_grid *nav, yard_cell cell, yard_cell *place);

/* Whether a unit that covers this cell may be standing across a ramp. */
static inline bool yard_may_straddle_ramp(const yard_nav_grid *nav, yard_cell cell)
{
    const int32_t reach = (yard_nav_is_hex(nav) ? 2 : 1) * (yard_nav_unit_size(nav) - 1);
    return reach > 0 &&
           yard_nav_has_ramp_in(nav->walls, yard_rect_grown(yard_rect_of(cell), reach));
}

/* Draws the free places from which the unit covers a cell, and some that are blocked. False if the
 * brush says so. */
bool yard_draw_places_over(const yard_nav_grid *nav, yard_cell cell, yard_brush brush,
                           void *context);
