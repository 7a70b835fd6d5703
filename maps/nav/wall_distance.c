/* From free ground, the nearest obstacle is an edge that a free cell cannot be left by. So only the
 * edges of free cells are measured, a line of cells at a time. */
#include "maps/nav/wall_distance.h"

typedef struct {
    const yard_nav_grid *nav;
    yard_segment segment;
    double min, enough; /* squares of distances; the search ends below `enough` */
} wall_search;

/* Most cells are, which spares looking at each side. One on a tile's border may not seem to be. */
static inline bool is_open_all_round(const yard_nav_grid *nav, yard_cell cell)
{
    const unsigned straight = 0x55;
    unsigned moves = yard_nav_tile_at(nav, yard_tile_of(cell))->moves[yard_cell_index_of(cell)];
    if (!yard_nav_is_hex(nav))
        return (moves & straight) == straight;
    unsigned barred = moves ^ UINT8_MAX; /* two directions lead to no neighbour */
    barred &= barred - 1;
    return (barred & (barred - 1)) == 0;
}

static inline bool is_level_step(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    const yard_cell_in_tile place = yard_step_in_tile(from, direction);
    return (place.tile.x | place.tile.y) >= 0 &&
           yard_nav_tile_allows(yard_nav_tile_at(nav, place.tile), place.cell_index, direction);
}

static inline double apart(double from, double to, double low, double high)
{
    double below = low - (from > to ? from : to);
    double above = (from < to ? from : to) - high;
    return below > 0 ? below : above > 0 ? above : 0;
}

/* Most edges are ruled out by the box around the segment, which for a point is all there is. */
static void measure_square_edge(wall_search *search, yard_segment edge)
{
    const yard_segment line = search->segment;
    const yard_point to_box = {apart(line.from.x, line.to.x, edge.from.x, edge.to.x),
                               apart(line.from.y, line.to.y, edge.from.y, edge.to.y)};
    double gap = yard_dot(to_box, to_box);
    if (gap < search->min && (line.from.x != line.to.x || line.from.y != line.to.y))
        gap = yard_segments_gap(line, edge);
    search->min = gap < search->min ? gap : search->min;
}

static void measure_square(wall_search *search, yard_cell cell)
{
    const yard_nav_tile *tile = yard_nav_tile_at(search->nav, yard_tile_of(cell));
#pragma GCC unroll 4
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
        const yard_cell step = yard_step(direction);
        const yard_point corner = {cell.x + (step.x > 0), cell.y + (step.y > 0)};
        if (!yard_nav_tile_allows(tile, yard_cell_index_of(cell), direction) &&
            !is_level_step(search->nav, cell, direction))
            measure_square_edge(
                search,
                (yard_segment){corner, {corner.x + (step.x == 0), corner.y + (step.y == 0)}});
    }
}

static void measure_hex(wall_search *search, yard_cell cell)
{
    const yard_nav_grid *nav = search->nav;
    const double half_edge = YARD_HEX_HALF_EDGE;
    yard_point centre = yard_plane_centre(nav->layout, cell);
    for (unsigned number = 0; number < YARD_HEX_SIDES; number++) {
        yard_plane_side side = yard_plane_side_of(nav->layout, cell, number);
        if (is_level_step(nav, cell, side.direction))
            continue;
        yard_point middle = yard_point_plus(centre, side.normal, 0.5);
        yard_point along = yard_point_turned(side.normal);
        double gap = yard_segments_gap(search->segment,
                                       (yard_segment){yard_point_plus(middle, along, half_edge),
                                                      yard_point_plus(middle, along, -half_edge)});
        search->min = gap < search->min ? gap : search->min;
    }
}

/* The x at a height, or that of the nearer end. `rows` leads downwards. */
static double x_at(yard_segment rows, double y)
{
    if (y <= rows.from.y || y >= rows.to.y)
        return y < rows.to.y ? rows.from.x : rows.to.x;
    return yard_segment_at(rows, (y - rows.from.y) / (rows.to.y - rows.from.y)).x;
}

/* With the grid's shifted lines as rows. */
static yard_cell as_rows(yard_grid grid, yard_cell cell)
{
    return yard_grid_shifts_columns(grid) ? (yard_cell){cell.y, cell.x} : cell;
}

/* For a short segment the box around it is nearly as tight as its rows, and far quicker to find. */
static void measure_box(wall_search *search, double max)
{
    const yard_nav_grid *nav = search->nav;
    const yard_point from = search->segment.from;
    const yard_point to = search->segment.to;
    int32_t left = yard_max(0, (int32_t)((from.x < to.x ? from.x : to.x) - max));
    int32_t top = yard_max(0, (int32_t)((from.y < to.y ? from.y : to.y) - max));
    int32_t right =
        yard_min(nav->bounds.width - 1, (int32_t)((from.x < to.x ? to.x : from.x) + max));
    int32_t bottom =
        yard_min(yard_nav_cells(nav).height - 1, (int32_t)((from.y < to.y ? to.y : from.y) + max));
    for (yard_cell cell = {0, top}; cell.y <= bottom; cell.y++)
        for (cell.x = left; cell.x <= right; cell.x++)
            if (!is_open_all_round(nav, cell) && yard_nav_cost(nav, cell))
                measure_square(search, cell);
}

static void measure(wall_search *search, double max)
{
    const yard_nav_grid *nav = search->nav;
    const yard_grid grid = nav->layout;
    if (!yard_nav_cost_anywhere(nav, yard_plane_cell(grid, search->segment.from))) {
        search->min = 0;
        return;
    }
    const yard_point along = yard_point_minus(search->segment.to, search->segment.from);
    if (!yard_nav_is_hex(nav) && yard_dot(along, along) <= 1) {
        measure_box(search, max);
        return;
    }
    yard_segment rows = {yard_plane_as_rows(grid, search->segment.from),
                         yard_plane_as_rows(grid, search->segment.to)};
    rows = rows.from.y <= rows.to.y ? rows : (yard_segment){rows.to, rows.from};
    /* How far from the segment, along and across, a cell that matters can have its centre. */
    const yard_point reach = {max + 0.5,
                              max + (yard_nav_is_hex(nav) ? 2 * YARD_HEX_HALF_EDGE : 0.5)};
    const double spacing = yard_nav_is_hex(nav) ? YARD_HEX_LINE_SPACING : 1;
    const double top = yard_plane_centre(grid, (yard_cell){0, 0}).y;
    const yard_cell size =
        as_rows(grid, (yard_cell){nav->bounds.width, yard_nav_cells(nav).height});
    int32_t last_row = yard_min(size.y - 1, (int32_t)((rows.to.y + reach.y - top) / spacing));
    for (int32_t row = yard_max(0, (int32_t)ceil((rows.from.y - reach.y - top) / spacing));
         row <= last_row && search->min >= search->enough; row++) {
        yard_point first =
            yard_plane_as_rows(grid, yard_plane_centre(grid, as_rows(grid, (yard_cell){0, row})));
        double above = x_at(rows, first.y - reach.y) - first.x;
        double below = x_at(rows, first.y + reach.y) - first.x;
        int32_t last = yard_min(size.x - 1, (int32_t)((above > below ? above : below) + reach.x));
        for (int32_t x = yard_max(0, (int32_t)ceil((above < below ? above : below) - reach.x));
             x <= last; x++) {
            yard_cell cell = as_rows(grid, (yard_cell){x, row});
            if (is_open_all_round(nav, cell) || !yard_nav_cost(nav, cell))
                continue;
            if (yard_nav_is_hex(nav))
                measure_hex(search, cell);
            else
                measure_square(search, cell);
        }
    }
}

double yard_wall_distance(const yard_nav_grid *nav, yard_segment segment, double max)
{
    wall_search search = {nav, segment, max * max, 0};
    measure(&search, max);
    return search.min < max * max ? sqrt(search.min) : max;
}

bool yard_wall_is_within(const yard_nav_grid *nav, yard_segment segment, double max)
{
    wall_search search = {nav, segment, max * max, max * max};
    measure(&search, max);
    return search.min < max * max;
}
