#include "workers/protocol/coordinates.h"

#include <float.h>

#include "maps/base/plane.h"
#include "maps/query/path/place.h"
#include "maps/world/cover.h"
#include "maps/world/ground.h"

yard_world_units yard_world_units_of(const yard_snapshot *snapshot)
{
    const double in_cells = 1e5;
    yard_world_units world = {.frame = snapshot ? yard_snapshot_frame(snapshot) : YARD_UNIT_FRAME,
                              .grid = snapshot ? yard_snapshot_grid(snapshot) : YARD_GRID_SQUARE,
                              .up = snapshot ? yard_snapshot_up(snapshot) : YARD_NO_HEIGHTS,
                              .snapshot = snapshot,
                              .decimal_scale = in_cells};
    while (world.decimal_scale * world.frame.cell_size < in_cells)
        world.decimal_scale *= 10;
    return world;
}

/* `magnitude` is that of the numbers from which it was computed, in cells. */
static double snapped(double number, double magnitude, double steps_per_cell)
{
    double nearest = rint(number * steps_per_cell) / steps_per_cell;
    return fabs(number - nearest) <= 2 * DBL_EPSILON * magnitude ? nearest : number;
}

double yard_length_from_world(const yard_world_units *world, double length)
{
    double cells = length / world->frame.cell_size;
    return snapped(cells, fabs(cells), 1e6);
}

static double coordinate_near(double coordinate, double offset_in_cells)
{
    const double farthest = YARD_NOWHERE - 1;
    if (fabs(coordinate) > farthest)
        return copysign(farthest, coordinate);
    return snapped(coordinate, fabs(coordinate) + fabs(offset_in_cells), 2);
}

yard_point yard_point_from_world(const yard_world_units *world, yard_point position)
{
    if (!isfinite(position.x) || !isfinite(position.y))
        return (yard_point){YARD_NOWHERE, YARD_NOWHERE};
    yard_point point = yard_frame_to_plane(world->frame, position);
    yard_point offset = yard_point_times(world->frame.offset, 1 / world->frame.cell_size);
    return (yard_point){coordinate_near(point.x, offset.x), coordinate_near(point.y, offset.y)};
}

yard_box yard_box_from_world(const yard_world_units *world, yard_box box)
{
    yard_point corner = yard_point_from_world(world, box.corner);
    yard_point far = yard_point_from_world(world, yard_point_plus(box.corner, box.size, 1));
    return (yard_box){corner, yard_point_minus(far, corner)};
}

yard_absolute_point yard_position_from_world(const yard_world_units *world,
                                             yard_world_position position)
{
    if (world->up)
        return yard_point_with_floor(yard_point_from_world(world, isfinite(position.level)
                                                                      ? position.point
                                                                      : (yard_point){NAN, NAN}),
                                     0);
    const bool is_floor = position.level >= 0 && position.level < YARD_MAX_FLOORS;
    return yard_point_with_floor(yard_point_from_world(world, position.point),
                                 is_floor ? (int32_t)position.level : YARD_MAX_FLOORS);
}

yard_absolute_cell yard_world_cell_under(const yard_world_units *world, yard_absolute_point point)
{
    yard_cell cell = yard_plane_cell(world->grid, yard_point_coordinates(point));
    return (yard_absolute_cell){cell.x, cell.y, point.floor};
}

static yard_point within_reach(yard_point point)
{
    return (yard_point){fmax(-YARD_MAX_COORDINATE, fmin(point.x, YARD_MAX_COORDINATE)),
                        fmax(-YARD_MAX_COORDINATE, fmin(point.y, YARD_MAX_COORDINATE))};
}

yard_rect yard_world_cells_under(const yard_world_units *world, yard_box box)
{
    return yard_cover_block(world->grid, within_reach(box.corner),
                            within_reach(yard_point_plus(box.corner, box.size, 1)));
}

static double height_at(const yard_world_units *world, yard_absolute_point point, double tie)
{
    const double height = yard_ground_height(
        world->snapshot, (yard_absolute_point){point.x + tie, point.y + tie, point.floor}, NAN);
    return isnan(height) ? yard_ground_height_near(world->snapshot, point) : height;
}

yard_world_position yard_position_to_world(const yard_world_units *world, yard_absolute_point point)
{
    return (yard_world_position){yard_point_to_world(world, yard_point_coordinates(point)),
                                 world && world->up ? height_at(world, point, world->tie)
                                                    : point.floor};
}

yard_world_position yard_given_point_to_world(const yard_world_units *world,
                                              yard_absolute_point point)
{
    return (yard_world_position){yard_point_to_world(world, yard_point_coordinates(point)),
                                 height_at(world, point, 0)};
}

yard_world_position yard_cell_to_world(const yard_world_units *world, yard_absolute_cell cell)
{
    const yard_point centre = yard_plane_centre(world->grid, yard_coordinates(cell));
    const int32_t floor = world->nav ? yard_placed_centre(world->nav, cell).floor : cell.floor;
    return yard_position_to_world(
        world, yard_point_with_floor(yard_point_plus(centre, world->unit_centre, 1), floor));
}

/* On hexes it allows for lines of both kinds, shifted and not. */
static yard_box box_around(yard_grid grid, yard_rect rect)
{
    if (!yard_grid_is_hex(grid))
        return (yard_box){{rect.x, rect.y}, {rect.width, rect.height}};
    const double corner_radius = 2 * YARD_HEX_HALF_EDGE;
    double start = yard_grid_shifts_even(grid) ? -1 : -0.5;
    if (yard_grid_shifts_columns(grid))
        return (yard_box){
            {rect.x * YARD_HEX_LINE_SPACING - corner_radius, rect.y + start},
            {(rect.width - 1) * YARD_HEX_LINE_SPACING + 2 * corner_radius, rect.height + 0.5}};
    return (yard_box){
        {rect.x + start, rect.y * YARD_HEX_LINE_SPACING - corner_radius},
        {rect.width + 0.5, (rect.height - 1) * YARD_HEX_LINE_SPACING + 2 * corner_radius}};
}

yard_box yard_rect_to_world(const yard_world_units *world, yard_rect rect)
{
    yard_box box = box_around(world->grid, rect);
    return (yard_box){
        yard_point_to_world(world, yard_point_plus(box.corner, world->unit_centre, 1)),
        yard_point_times(box.size, world->frame.cell_size)};
}
