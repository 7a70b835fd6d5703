/* Straight lines over floors. Local points are stacked as cells are. A line runs as seen from above
 * and follows the ramps that the unit's centre crosses, so its start decides which floor it ends
 * on.
 *
 * A point has the floor under a disc's centre, or under a square unit's anchor, so the centre of a
 * place has that place's floor. On a ramp's edge it may have the floor of either side. */
#pragma once
#include "maps/nav/line_walk.h"
#include "maps/nav/surface.h"

/* A reply's rounding moves a point by less than this. */
#define YARD_POINT_ROUNDING 1e-5

/* A point this near to a cell may be meant to lie in it. */
#define YARD_EDGE_ROUNDING (3 * YARD_POINT_ROUNDING)

/* The line with its end put on the floor of its start. */
static inline yard_segment yard_line_level(const yard_nav_grid *nav, yard_segment line)
{
    if (nav->floors.count > 1)
        line.to = yard_point_on_floor(nav, line.to, yard_point_floor(nav, line.from));
    return line;
}

static inline double yard_line_length(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    return yard_distance(from, yard_line_level(nav, (yard_segment){from, to}).to);
}

/* Its centre may be on another floor than its points. */
static inline bool yard_unit_is_large_square(const yard_nav_grid *nav)
{
    return nav->shape.radius == 0 && nav->shape.inset > 0;
}

/* Where the unit's own centre is among the real walls. */
static inline yard_point yard_unit_centre_at(const yard_nav_grid *nav, yard_point point)
{
    return (yard_point){point.x + nav->shape.inset, point.y + nav->shape.inset};
}

/* Where the unit's centre goes as seen from above. */
static inline yard_segment yard_centre_line(const yard_nav_grid *nav, yard_segment line)
{
    return (yard_segment){yard_unit_centre_at(nav, line.from), yard_unit_centre_at(nav, line.to)};
}

/* False if no ramp or closed side of its floor is within `reach` of a level line. It looks at whole
 * tiles. */
bool yard_line_may_meet_ramp(const yard_nav_grid *nav, yard_segment level, double reach);

/* The cell that lies over or under `next` and is reached from `from`, which it equals or touches as
 * seen from above. Round an irregular corner it goes by an open way, if possible over free ground.
 * If there is none it stays on the floor and raises *is_closed. */
yard_cell yard_cell_across(const yard_nav_grid *nav, yard_cell from, yard_cell next,
                           bool *is_closed);

/* Whether two cells are one, or meet at a side or corner of one surface. */
bool yard_cells_meet(const yard_nav_grid *nav, yard_cell a, yard_cell b);

/* The place under a point, and the real cell that holds or touches the unit's centre there. */
yard_cell yard_place_under(const yard_nav_grid *nav, yard_point point);
yard_cell yard_cell_under_centre(const yard_nav_grid *nav, yard_point point);

/* Puts a point on the floor on which the unit's centre is over this real cell, which must hold or
 * touch it as seen from above. */
yard_point yard_point_over(const yard_nav_grid *nav, yard_point point, yard_cell under_centre);

/* The same for a point that is on the floor under the unit's centre, as a given position is. */
yard_point yard_point_of_position(const yard_nav_grid *nav, yard_point point);

/* The cells that a line passes through, whatever their terrain. */
typedef struct {
    yard_cell cell;
    bool is_closed;       /* it has passed a closed side, at which it stayed on its floor */
    yard_line_walk level; /* the same from above */
    const yard_nav_grid *nav;
} yard_surface_walk;

/* Starts from a cell that holds or touches the start of a level line, as seen from above. */
yard_surface_walk yard_surface_walk_from(const yard_nav_grid *nav, yard_cell first,
                                         yard_segment level);

/* Over a grid's places; those of `nav->walls` are the real cells. */
static inline yard_surface_walk yard_surface_walk_begin(const yard_nav_grid *nav, yard_point from,
                                                        yard_point to)
{
    const yard_segment level = yard_line_level(nav, (yard_segment){from, to});
    if (yard_nav_has_ramps(nav))
        return yard_surface_walk_from(nav, yard_place_under(nav, from), level);
    const yard_line_walk walk = yard_line_walk_begin(nav->layout, level.from, level.to);
    return (yard_surface_walk){walk.cell, false, walk, nav};
}

/* Over the real cells under the unit's centre. */
static inline yard_surface_walk yard_centre_walk_begin(const yard_nav_grid *nav, yard_segment line)
{
    return yard_surface_walk_from(nav->walls, yard_cell_under_centre(nav, line.from),
                                  yard_centre_line(nav, yard_line_level(nav, line)));
}

/* Goes on to the next cell. False if it was in the last. */
static inline bool yard_surface_walk_next(yard_surface_walk *walk)
{
    const unsigned direction = walk->level.direction;
    if (!yard_line_walk_next(&walk->level))
        return false;
    const yard_cell next = yard_cell_moved(walk->cell, direction, 1);
    const bool is_by_ramp = yard_step_is_near_ramp(walk->nav, walk->cell, direction);
    walk->cell =
        is_by_ramp ? yard_cell_across(walk->nav, walk->cell, next, &walk->is_closed) : next;
    return true;
}

/* Goes on to the cell that has the point a share of the way along. */
static inline void yard_surface_walk_to(yard_surface_walk *walk, double share)
{
    while (walk->level.left < share && yard_surface_walk_next(walk))
        continue;
}

/* Whether a point that was worked out on a floor is near enough to it to be taken for one of it. */
static inline bool yard_point_is_by_floor(const yard_nav_grid *nav, yard_point point, int32_t floor)
{
    return nav->floors.count == 1 ||
           yard_rect_holds(yard_rect_grown(yard_nav_floor_cells(nav, floor), YARD_FLOOR_GAP / 3),
                           yard_plane_cell(nav->layout, point));
}

/* `to`, on the floor at which the line to it arrives. */
yard_point yard_line_end(const yard_nav_grid *nav, yard_point from, yard_point to);

/* The point that is a share of the way along, on its floor. */
static inline yard_point yard_line_point_at(const yard_nav_grid *nav, yard_segment line,
                                            double share)
{
    const yard_point point = yard_segment_at(yard_line_level(nav, line), share);
    return yard_nav_has_ramps(nav) ? yard_line_end(nav, line.from, point) : point;
}

/* Whether the unit's centre ends on the floor of the line's end, and passes no closed side. */
bool yard_line_arrives(const yard_nav_grid *nav, yard_segment line);

/* Moves a place to the floor that the line to its centre leads to. False unless the line arrives
 * and the place is free. */
static inline bool yard_line_reaches_place(const yard_nav_grid *nav, yard_point from,
                                           yard_cell *place)
{
    if (!yard_nav_has_ramps(nav))
        return yard_is_free(nav, place->x, place->y);
    const yard_point end = yard_line_end(nav, from, yard_plane_centre(nav->layout, *place));
    *place = yard_plane_cell(nav->layout, end);
    return yard_is_free(nav, place->x, place->y) &&
           yard_line_arrives(nav, (yard_segment){from, end});
}
