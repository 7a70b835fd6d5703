#include "maps/formats/tiled/space.h"

#include <stdlib.h>

#include "maps/base/array.h"

enum { MAX_TILE_PIXELS = 1 << 16 };

yard_point yard_affine_apply(yard_affine map, yard_point point)
{
    return (yard_point){point.x * map.x_axis.x + point.y * map.y_axis.x + map.shift.x,
                        point.x * map.x_axis.y + point.y * map.y_axis.y + map.shift.y};
}

yard_affine yard_affine_then(yard_affine first, yard_affine second)
{
    yard_affine linear = {second.x_axis, second.y_axis, {0, 0}};
    return (yard_affine){yard_affine_apply(linear, first.x_axis),
                         yard_affine_apply(linear, first.y_axis),
                         yard_affine_apply(second, first.shift)};
}

yard_affine yard_affine_scale(double x, double y)
{
    return (yard_affine){{x, 0}, {0, y}, {0, 0}};
}

yard_affine yard_affine_move(double x, double y)
{
    return (yard_affine){{1, 0}, {0, 1}, {x, y}};
}

yard_affine yard_affine_turn(double clockwise_degrees)
{
    double angle = clockwise_degrees * M_PI / 180;
    return (yard_affine){{cos(angle), sin(angle)}, {-sin(angle), cos(angle)}, {0, 0}};
}

yard_affine yard_affine_transpose(void)
{
    return (yard_affine){{0, 1}, {1, 0}, {0, 0}};
}

yard_affine yard_affine_isometric(double tile_width, double tile_height)
{
    /* Objects count a tile's height for a cell along both axes. */
    double across = tile_width / tile_height / 2;
    return (yard_affine){{across, 0.5}, {-across, 0.5}, {0, 0}};
}

static bool read_orientation(const yard_reading *in, const json_t *map, yard_space *space)
{
    static const char *const names[] = {"orthogonal", "isometric", "staggered", "hexagonal"};
    const char *name = yard_node_text(map, "orientation");
    for (size_t i = 0; i < YARD_COUNT_OF(names); i++) {
        space->orientation = (yard_orientation)i;
        if (!name[0] || strcmp(name, names[i]) == 0)
            return true;
    }
    return YARD_REFUSE(in, yard_tiled_line(map),
                       "the orientation must be orthogonal, isometric, staggered or hexagonal, not "
                       "\"%.40s\"",
                       name);
}

static bool read_stagger(const yard_reading *in, const json_t *map, yard_space *space)
{
    space->is_transposed = strcmp(yard_node_text(map, "staggeraxis"), "x") == 0;
    space->shifted_parity = strcmp(yard_node_text(map, "staggerindex"), "even") != 0;
    int64_t side = 0;
    if (space->orientation == YARD_HEXAGONAL &&
        !yard_tiled_integer(in, map, "hexsidelength", 0, MAX_TILE_PIXELS, &side))
        return false;
    if (space->is_transposed)
        space->screen_to_plane = space->plane_to_screen = yard_affine_transpose();
    yard_point size = yard_affine_apply(space->screen_to_plane, space->tile);
    /* Tiled lays them out in whole pixels. */
    space->side = fmin((double)side, size.y);
    space->width = fmax(2, 2 * floor(size.x / 2));
    space->height = fmax(2, space->side + 2 * floor((size.y - space->side) / 2));
    space->row_pitch = (space->height + space->side) / 2;
    return true;
}

bool yard_space_read(const yard_reading *in, const json_t *map, yard_space *space)
{
    int64_t width;
    int64_t height;
    if (!yard_tiled_integer(in, map, "tilewidth", 1, MAX_TILE_PIXELS, &width) ||
        !yard_tiled_integer(in, map, "tileheight", 1, MAX_TILE_PIXELS, &height))
        return false;
    yard_point tile = {(double)width, (double)height};
    yard_affine same = yard_affine_scale(1, 1);
    *space = (yard_space){.tile = tile,
                          .shifted_parity = -1,
                          .objects_to_screen = same,
                          .screen_to_plane = same,
                          .plane_to_screen = same,
                          .width = tile.x,
                          .height = tile.y,
                          .side = tile.y,
                          .row_pitch = tile.y};
    if (!read_orientation(in, map, space))
        return false;
    if (space->orientation == YARD_ISOMETRIC) {
        double along = tile.y / tile.x;
        space->width = tile.y;
        space->objects_to_screen = space->plane_to_screen = yard_affine_isometric(tile.x, tile.y);
        space->screen_to_plane = (yard_affine){{along, -along}, {1, 1}, {0, 0}};
    }
    return space->orientation < YARD_STAGGERED || read_stagger(in, map, space);
}

const char *yard_space_grid(const yard_space *space)
{
    static const char *const names[2][2] = {{"even-r", "odd-r"}, {"even-q", "odd-q"}};
    return space->orientation == YARD_HEXAGONAL ? names[space->is_transposed][space->shifted_parity]
                                                : NULL;
}

bool yard_space_frame(const yard_space *space, yard_rect bounds, yard_frame *frame)
{
    if (space->orientation == YARD_ORTHOGONAL && space->width == space->height) {
        *frame = (yard_frame){.cell_size = space->width};
        return true;
    }
    /* Whole pixels make no hexagon quite regular, and the difference adds up from row to row. */
    const double max_drift = 0.1; /* in cells */
    int32_t first = yard_space_swap(space, (yard_cell){bounds.x, bounds.y}).y;
    int32_t rows = yard_space_swap(space, (yard_cell){bounds.width, bounds.height}).y;
    double drift = fabs(space->row_pitch / space->width - sqrt(3) / 2) *
                   yard_max(abs(first), abs(first + rows));
    if (space->orientation != YARD_HEXAGONAL || drift > max_drift)
        return false;
    *frame = (yard_frame){space->width, yard_space_centre(space, (yard_cell){0, 0})};
    return true;
}

yard_cell yard_space_swap(const yard_space *space, yard_cell cell)
{
    return space->is_transposed ? (yard_cell){cell.y, cell.x} : cell;
}

yard_point yard_space_plane_centre(const yard_space *space, yard_cell place)
{
    double along = (place.y & 1) == space->shifted_parity ? 1 : 0.5;
    return (yard_point){(place.x + along) * space->width,
                        place.y * space->row_pitch + space->height / 2};
}

yard_point yard_space_centre(const yard_space *space, yard_cell cell)
{
    return yard_affine_apply(space->plane_to_screen,
                             yard_space_plane_centre(space, yard_space_swap(space, cell)));
}

yard_cell yard_space_cell_at(const yard_space *space, yard_point point)
{
    yard_cell best = {0};
    double min = INFINITY;
    int32_t row_above = (int32_t)floor((point.y - space->height / 2) / space->row_pitch);
    for (int32_t row = row_above; row <= row_above + 1; row++) {
        yard_point first = yard_space_plane_centre(space, (yard_cell){0, row});
        yard_cell place = {(int32_t)lround((point.x - first.x) / space->width), row};
        yard_point centre = yard_space_plane_centre(space, place);
        /* Half the cell's height on its slanted edges, and less within them. */
        double distance = fabs(point.y - centre.y) +
                          fabs(point.x - centre.x) * (space->height - space->side) / space->width;
        if (distance < min) {
            min = distance;
            best = place;
        }
    }
    return yard_space_swap(space, best);
}

yard_cell yard_space_moved(const yard_space *space, yard_cell cell, yard_point offset)
{
    if (offset.x == 0 && offset.y == 0)
        return cell;
    yard_point from = yard_space_plane_centre(space, yard_space_swap(space, cell));
    yard_point by = yard_affine_apply(space->screen_to_plane, offset);
    return yard_space_cell_at(space, (yard_point){from.x + by.x - copysign(1e-3, by.x),
                                                  from.y + by.y - copysign(1e-3, by.y)});
}

yard_cell yard_space_world_cell(const yard_space *space, yard_cell cell)
{
    if (space->orientation != YARD_STAGGERED)
        return cell;
    yard_cell place = yard_space_swap(space, cell);
    place.x = 2 * place.x + (space->shifted_parity ? place.y & 1 : -(place.y & 1));
    yard_cell halves = yard_space_swap(space, place); /* half-tiles across and down the screen */
    return (yard_cell){(halves.y + halves.x) / 2, (halves.y - halves.x) / 2};
}
