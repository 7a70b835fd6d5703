#include "maps/world/height_reader.h"

#include "maps/base/plane.h"

#define STEEPEST_SLOPE 1.5
#define BORDER_WIDTH 1e-4 /* in cells: above the rounding of a reply's points */

void yard_height_reader_init(yard_height_reader *reader, const yard_layers *layers)
{
    reader->layers = layers;
    reader->tile = (yard_cell){-1, -1};
    reader->bytes = NULL;
    reader->depth = 0;
    reader->nodes[0] = layers->heights;
    reader->blocks[0] = yard_layers_height_block(layers);
}

void yard_height_reader_seek(yard_height_reader *reader, yard_cell tile)
{
    int depth = reader->depth;
    while (!yard_rect_holds(reader->blocks[depth], tile))
        depth--;
    const yard_terrain *node = reader->nodes[depth];
    for (yard_block block = reader->blocks[depth]; node->halves[0];) {
        const int half = yard_block_half_with(block, tile);
        reader->blocks[++depth] = block = yard_block_half(block, half);
        reader->nodes[depth] = node = node->halves[half];
    }
    reader->depth = depth;
    reader->tile = tile;
    reader->bytes = node->cells;
}

static yard_absolute_cell cell_under(yard_grid grid, yard_point point, int32_t floor)
{
    const yard_cell cell = yard_plane_cell(grid, point);
    return (yard_absolute_cell){cell.x, cell.y, floor};
}

float yard_height_touching(yard_height_reader *reader, yard_absolute_point point, double hint,
                           yard_absolute_cell *cell)
{
    const yard_grid grid = reader->layers->grid;
    const yard_point at = yard_point_coordinates(point);
    *cell = cell_under(grid, at, point.floor);
    float best = yard_height_at(reader, *cell);
    if (!isnan(best) && !(fabs(best - hint) > STEEPEST_SLOPE * reader->layers->frame.cell_size))
        return best;
    for (unsigned direction = 1; direction < YARD_DIRECTIONS; direction += 2) {
        const yard_point aside = {yard_step(direction).x, yard_step(direction).y};
        const yard_absolute_cell other =
            cell_under(grid, yard_point_plus(at, aside, BORDER_WIDTH), point.floor);
        const float height = yard_height_at(reader, other);
        if (!isnan(height) && (isnan(best) || fabs(height - hint) < fabs(best - hint))) {
            best = height;
            *cell = other;
        }
    }
    return best;
}

/* From a cell's centre to a neighbour's, which is this far away in axial coordinates. */
static double rise_towards(yard_height_reader *reader, yard_absolute_cell cell, double height,
                           yard_cell axial)
{
    const yard_grid grid = reader->layers->grid;
    const yard_cell from = yard_to_axial(grid, yard_coordinates(cell));
    const yard_cell to = yard_from_axial(grid, (yard_cell){from.x + axial.x, from.y + axial.y});
    const double rise =
        yard_height_at(reader, (yard_absolute_cell){to.x, to.y, cell.floor}) - height;
    return fabs(rise) <= STEEPEST_SLOPE * reader->layers->frame.cell_size ? rise : 0;
}

double yard_height_between(yard_height_reader *reader, yard_absolute_point point, double hint)
{
    const yard_grid grid = reader->layers->grid;
    yard_absolute_cell cell;
    const double height = yard_height_touching(reader, point, hint, &cell);
    const yard_point centre = yard_plane_centre(grid, yard_coordinates(cell));
    const yard_point off =
        yard_plane_to_axial(grid, yard_point_minus(yard_point_coordinates(point), centre));
    if (off.x == 0 && off.y == 0)
        return height;
    return height +
           fabs(off.x) * rise_towards(reader, cell, height, (yard_cell){off.x < 0 ? -1 : 1, 0}) +
           fabs(off.y) * rise_towards(reader, cell, height, (yard_cell){0, off.y < 0 ? -1 : 1});
}
