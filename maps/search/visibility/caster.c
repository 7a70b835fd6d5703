/* Shadow casting in a row that has fences or ramps. A cone is split at each fence vertex that is an
 * obstacle, or beyond which its rays are on different floors. So all of its rays that reach a
 * cell's side have the same fate there. */
#include "maps/search/visibility/caster.h"

static const double clearance = YARD_CORNER_OFFSET / 2;

/* NULL outside the world, or if memory ran out. */
static const yard_corner_tile *tile_with(const yard_caster *work, yard_cell cell)
{
    if (!yard_rect_holds(work->nav->world, yard_tile_of(cell)))
        return NULL;
    const yard_corner_tile *tile = yard_corners_in(work->graph, yard_tile_of(cell));
    work->scan->out_of_memory |= !tile;
    return tile;
}

bool yard_cast_meets_fence(const yard_caster *work, int32_t x, int32_t end, int32_t y)
{
    for (int32_t next; x < end; x = next) {
        next = yard_min(end, (x | (YARD_TILE - 1)) + 1);
        const yard_cell first = yard_caster_cell(work, work->flip.x ? next - 1 : x, y);
        const yard_corner_tile *tile = tile_with(work, first);
        if (tile && tile->fenced &&
            tile->fenced[first.y % YARD_TILE] >> first.x % YARD_TILE << (YARD_TILE - (next - x)))
            return true;
    }
    return false;
}

static unsigned unmirrored(const yard_caster *work, unsigned direction)
{
    /* Directions are numbered round the compass, so a mirror reverses their order. */
    if (work->flip.x)
        direction = YARD_EAST + YARD_WEST - direction;
    if (work->flip.y)
        direction = YARD_NORTH + YARD_SOUTH - direction;
    return direction % YARD_DIRECTIONS;
}

/* Infinite for a point that is not below the eye. */
static double slope_to(const yard_caster *work, double x, double y)
{
    return y > work->eye.y ? (x - work->eye.x) / (y - work->eye.y) : INFINITY;
}

static bool is_inside(const yard_cone *cone, double slope)
{
    return slope > cone->low && slope < cone->high;
}

static void report_vertex(const yard_caster *work, const yard_cone *cone, int32_t x, int32_t y)
{
    if (!is_inside(cone, slope_to(work, x, y)))
        return;
    const yard_cell vertex = yard_caster_vertex(work, x, y);
    const yard_corner_tile *tile = tile_with(work, vertex);
    if (tile && tile->rows[vertex.y % YARD_TILE] >> vertex.x % YARD_TILE & 1)
        yard_scan_add(work->scan, yard_corner_at(work->nav, vertex, 0));
}

/* A ray passes those to its sides without pointing into them. It may go through a pinch ahead of
 * it, or have come through one behind. */
static void report_offset_corners(const yard_caster *work, const yard_cone *cone, yard_cell at)
{
    const yard_cell cell = yard_caster_cell(work, at.x, at.y);
    for (unsigned mirrored = YARD_SOUTH_EAST; mirrored < YARD_DIRECTIONS; mirrored += 2) {
        const yard_point point = yard_offset_corner_point(at, mirrored);
        const unsigned corner = unmirrored(work, mirrored);
        const bool is_aside = mirrored == YARD_SOUTH_WEST || mirrored == YARD_NORTH_EAST;
        if (is_inside(cone, slope_to(work, point.x, point.y)) &&
            (is_aside || yard_step_cost_sum(work->nav, cell, corner)) &&
            yard_has_offset_corner(work->nav, cell, corner))
            yard_scan_add(work->scan, yard_corner_at(work->nav, cell, corner));
    }
}

static bool is_obstacle(const yard_caster *work, yard_cell cell, unsigned mirrored)
{
    const unsigned corner = unmirrored(work, mirrored);
    return !yard_is_open_all_round(work->nav, cell, corner) &&
           yard_is_fence_vertex(work->nav, yard_vertex_of(cell, corner));
}

/* From the vertices to either side. One that is ahead is to the side in the next cell. */
static void keep_clear(const yard_caster *work, yard_cone *cone, yard_cell at)
{
    const yard_cell cell = yard_caster_cell(work, at.x, at.y);
    const double high = slope_to(work, at.x + 1 - clearance, at.y + clearance);
    const double low = slope_to(work, at.x + clearance, at.y + 1 - clearance);
    if (high < cone->high && is_obstacle(work, cell, YARD_NORTH_EAST))
        cone->high = high;
    if (low > cone->low && is_obstacle(work, cell, YARD_SOUTH_WEST))
        cone->low = low;
}

/* The floor beyond a free cell's side, or -1 if it stops a ray. A wall there is left to do that. */
static int32_t floor_beyond(const yard_caster *work, yard_cell cell, unsigned mirrored)
{
    const unsigned direction = unmirrored(work, mirrored);
    const int32_t climb = yard_step_climb(work->nav, cell, direction);
    const yard_cell level = yard_cell_moved(cell, direction, 1);
    if (yard_step_cost_sum(work->nav, cell, direction))
        return work->floor + climb;
    return climb == 0 && !yard_is_free(work->nav, level.x, level.y) ? work->floor : -1;
}

static void put_aside(const yard_caster *work, yard_cone *passed)
{
    if (passed->low < passed->high)
        work->scan->out_of_memory |= !YARD_PUSH(work->scan->cones, *passed);
    passed->low = passed->high = 0;
}

/* `passed` has the rays that have left the row so far, if these may join them. */
static void leave_row(const yard_caster *work, yard_cone *passed, yard_cone part)
{
    if (part.floor != passed->floor || part.low > passed->high || passed->low >= passed->high) {
        put_aside(work, passed);
        *passed = part;
    }
    passed->high = part.high;
    if (part.floor < 0)
        passed->low = passed->high = 0;
}

void yard_cast_among_fences(yard_caster *work, yard_cone cone, int32_t x)
{
    const int32_t y = cone.row;
    yard_cone passed = {0};
    while (slope_to(work, x + 1, y) <= cone.low)
        x++;
    /* A cone may begin just before a vertex, so that it has the ray through it. The cell there may
     * be another floor's. */
    if (slope_to(work, x + 1, y) == nextafter(cone.low, INFINITY) &&
        yard_is_fence_vertex(work->nav, yard_caster_vertex(work, x + 1, y)))
        x++;
    for (; cone.low < cone.high && work->floor >= 0; x++) {
        const yard_cell cell = yard_caster_cell(work, x, y);
        work->farthest.x = yard_max(work->farthest.x, x + 1);
        if (!yard_is_free(work->nav, cell.x, cell.y)) {
            put_aside(work, &passed);
            if (!yard_rect_holds(yard_nav_floor_cells(work->nav, work->floor), cell))
                return;
            report_vertex(work, &cone, x + 1, y);
            cone.low = fmax(cone.low, slope_to(work, x + 1, y));
            continue;
        }
        const bool is_fenced = yard_cast_meets_fence(work, x, x + 1, y);
        if (is_fenced) {
            report_offset_corners(work, &cone, (yard_cell){x, y});
            keep_clear(work, &cone, (yard_cell){x, y});
        }
        const double ahead = slope_to(work, x + 1, y + 1);
        const yard_cell right = yard_caster_cell(work, x + 1, y);
        if (!yard_is_free(work->nav, right.x, right.y))
            report_vertex(work, &cone, x + 1, y + 1);
        if (cone.low < fmin(ahead, cone.high))
            leave_row(work, &passed,
                      (yard_cone){cone.low, fmin(ahead, cone.high), y + 1,
                                  is_fenced ? floor_beyond(work, cell, YARD_SOUTH) : work->floor});
        if (ahead >= cone.high)
            break;
        const bool is_open =
            yard_is_open_all_round(work->nav, cell, unmirrored(work, YARD_SOUTH_EAST));
        if (is_fenced && is_obstacle(work, cell, YARD_SOUTH_EAST))
            put_aside(work, &passed);
        cone.low = fmax(cone.low, is_open ? nextafter(ahead, 0) : ahead);
        work->floor = is_fenced ? floor_beyond(work, cell, YARD_EAST) : work->floor;
    }
    put_aside(work, &passed);
}
