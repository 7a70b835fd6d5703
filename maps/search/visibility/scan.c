/* Shadow casting, a row at a time, with the quadrant mirrored to face south-east. The corners that
 * a path can bend round are just those that cast a shadow's edge. Cones are open, so nothing is
 * seen beyond a pinch: a path that may pass one goes by way of it. Slopes of points on a lattice of
 * 1/1024 compare exactly. */
#include "maps/search/visibility/scan.h"

#include <math.h>
#include <stdlib.h>

/* Widens the cells that are looked at against rounding. */
static const double slack = 1e-7;

void yard_scan_begin(yard_scan *scan)
{
    scan->corners.count = 0;
    scan->seen = (yard_rect){0};
    scan->out_of_memory = false;
}

void yard_scan_clear(yard_scan *scan)
{
    free(scan->corners.items);
    free(scan->cones.items);
    *scan = (yard_scan){0};
}

static bool is_free(const yard_caster *work, int32_t x, int32_t y)
{
    const yard_cell cell = yard_caster_cell(work, x, y);
    return yard_is_free(work->nav, cell.x, cell.y);
}

/* The first cell from `x` on that is free, or blocked; `end` if there is none before it. */
static inline int32_t find_in_row(const yard_caster *work, int32_t x, int32_t end, int32_t y,
                                  bool wants_free)
{
    while (x < end) {
        const yard_cell real = yard_caster_cell(work, x, y);
        uint32_t row = yard_free_row(work->nav, real.x >> YARD_TILE_SHIFT, real.y) ^
                       (wants_free ? 0 : UINT32_MAX);
        int place = x & (YARD_TILE - 1);
        uint32_t ahead = work->flip.x ? row << place : row >> place;
        if (ahead)
            return yard_min(end, x + (work->flip.x ? __builtin_clz(ahead) : __builtin_ctz(ahead)));
        x += YARD_TILE - place;
    }
    return end;
}

static void report(const yard_caster *work, int32_t x, int32_t y)
{
    yard_scan_add(work->scan, yard_corner_at(work->nav, yard_caster_vertex(work, x, y), 0));
}

/* A cone's edge in fixed point, as it goes down row by row. */
typedef struct {
    int64_t x, step;
} edge;

enum { FRACTION_BITS = 32 };

/* It errs outwards: to the right if `side` is 1, and to the left if it is -1. */
static edge edge_of(const yard_caster *work, double slope, double down, int side)
{
    const double one = (double)(INT64_C(1) << FRACTION_BITS);
    return (edge){(int64_t)((work->eye.x + slope * down + side * slack) * one),
                  (int64_t)(slope * one) + (side > 0)};
}

static bool is_fenced(const yard_caster *work, yard_cell tile)
{
    const yard_corner_tile *corners = yard_corners_in(work->graph, tile);
    return !corners || corners->fenced;
}

/* Takes a narrow cone past the rows in which it meets nothing, which is most of them. */
static void cross_open_rows(yard_caster *work, yard_cone *cone)
{
    double top = cone->row - work->eye.y;
    if (top <= 0 || cone->high >= YARD_TILE)
        return;
    edge low = edge_of(work, cone->low, top, -1);
    edge high = edge_of(work, cone->high, top + 1, 1);
    const yard_nav_tile *tiles[2] = {NULL, NULL};
    yard_cell tile = {INT32_MIN, 0};
    bool has_fences = false;
    for (; cone->row < work->last_row; cone->row++, low.x += low.step, high.x += high.step) {
        int32_t first = (int32_t)(low.x >> FRACTION_BITS);
        int32_t last = (int32_t)(high.x >> FRACTION_BITS);
        yard_cell at = yard_caster_cell(work, work->flip.x ? last : first, cone->row);
        if (!yard_cell_equal(tile, yard_tile_of(at))) {
            tile = yard_tile_of(at);
            if (!yard_rect_holds(work->nav->world, tile) || tile.x + 1 == work->nav->world.width)
                break;
            tiles[0] = yard_nav_tile_at(work->nav, tile);
            has_fences =
                work->nav->component_tree->has_fences &&
                (is_fenced(work, tile) || is_fenced(work, (yard_cell){tile.x + 1, tile.y}));
            tiles[1] = yard_nav_tile_at(work->nav, (yard_cell){tile.x + 1, tile.y});
        }
        if (!tiles[0])
            break;
        int y = at.y & (YARD_TILE - 1);
        uint64_t walls = ~((uint64_t)tiles[1]->free_rows[y] << YARD_TILE | tiles[0]->free_rows[y]);
        if (last - first >= YARD_TILE ||
            walls >> (at.x & (YARD_TILE - 1)) << (63 - (last - first)) ||
            (has_fences && yard_cast_meets_fence(work, first, last + 1, cone->row)))
            break;
    }
    work->farthest.x = yard_max(work->farthest.x, (int32_t)((high.x - high.step) >> FRACTION_BITS));
}

/* Puts aside the parts of a cone that pass a row, but for the last. False if none does. */
static bool cross_row(yard_caster *work, yard_cone *cone)
{
    int32_t y = cone->row++;
    double top = y - work->eye.y;
    double bottom = top + 1;
    /* The offset makes truncation round down. */
    int32_t x = (int32_t)(work->eye.x + cone->low * (top > 0 ? top : 0) + 2 * YARD_MAX_SIDE) -
                2 * YARD_MAX_SIDE;
    x -= cone->low > 0 && work->eye.x + cone->low * top - x < slack;
    double reach = work->eye.x + cone->high * bottom + slack;
    int32_t end = (int32_t)((reach < YARD_MAX_SIDE ? reach : YARD_MAX_SIDE) + 2 * YARD_MAX_SIDE) -
                  2 * YARD_MAX_SIDE + 1;
    work->farthest.y = yard_max(work->farthest.y, y);
    /* In the eye's own row, no ray gets past the first wall. */
    if (work->nav->component_tree->has_fences &&
        yard_cast_meets_fence(
            work, x, top > 0 ? end : yard_min(end, find_in_row(work, x, end, y, false) + 1), y)) {
        yard_cast_among_fences(work, (yard_cone){cone->low, cone->high, y, cone->floor}, x);
        return false;
    }
    while (cone->low < cone->high) {
        int32_t wall = find_in_row(work, x, end, y, false);
        work->farthest.x = yard_max(work->farthest.x, wall);
        if (wall == end)
            return true;
        double near_edge = (wall - work->eye.x) / bottom;
        if (near_edge >= cone->high)
            return true;
        if (near_edge > cone->low) {
            if (is_free(work, wall, y + 1) &&
                (is_free(work, wall - 1, y + 1) ||
                 yard_passes_pinch(work->nav, yard_caster_vertex(work, wall, y + 1))))
                report(work, wall, y + 1);
            work->scan->out_of_memory |= !YARD_PUSH(
                work->scan->cones, (yard_cone){cone->low, near_edge, y + 1, cone->floor});
        }
        if (top <= 0)
            return false;
        x = find_in_row(work, wall, end, y, true);
        work->farthest.x = yard_max(work->farthest.x, x);
        double far_edge = (x - work->eye.x) / top;
        if (far_edge > cone->low && far_edge < cone->high && is_free(work, x - 1, y - 1) &&
            is_free(work, x, y - 1))
            report(work, x, y);
        cone->low = far_edge > cone->low ? far_edge : cone->low;
    }
    return false;
}

static void note_seen(yard_scan *scan, yard_cell one, yard_cell other)
{
    yard_rect box = yard_rect_grown(yard_rect_around(yard_rect_of(one), yard_rect_of(other)), 1);
    scan->seen = yard_rect_around(scan->seen, box);
}

yard_cone yard_whole_quadrant(const yard_nav_grid *nav, yard_point from, unsigned direction)
{
    return (yard_cone){0, INFINITY,
                       (int32_t)floor(yard_point_on_floor(nav, from, 0).y * yard_step(direction).y),
                       yard_point_floor(nav, from)};
}

/* Scans the cones on the scan's own stack. Those that go on past the radius are put in `rest`. */
static void cast(yard_scan *scan, const yard_corner_graph *graph, yard_point from,
                 unsigned direction, double radius, yard_cone_list *rest)
{
    yard_cell step = yard_step(direction);
    from = yard_point_on_floor(graph->grid, from, 0);
    yard_caster work = {scan,
                        graph,
                        graph->grid,
                        {from.x * step.x, from.y * step.y},
                        .flip = {-(step.x < 0), -(step.y < 0)}};
    yard_cell first = work.farthest =
        (yard_cell){(int32_t)floor(work.eye.x), (int32_t)floor(work.eye.y)};
    radius = radius < 1e9 ? radius : 1e9;
    while (scan->cones.count > 0) {
        yard_cone cone = scan->cones.items[--scan->cones.count];
        work.last_row = first.y + 1 + (int32_t)(cone.low > 1 ? radius / cone.low : radius);
        work.floor = cone.floor;
        bool goes_on = true;
        while (goes_on && cone.row <= work.last_row) {
            cross_open_rows(&work, &cone);
            goes_on = cross_row(&work, &cone);
        }
        scan->out_of_memory |= goes_on && !YARD_PUSH(*rest, cone);
    }
    note_seen(scan, (yard_cell){first.x ^ work.flip.x, first.y ^ work.flip.y},
              (yard_cell){work.farthest.x ^ work.flip.x, work.farthest.y ^ work.flip.y});
}

void yard_scan_quadrant(yard_scan *scan, const yard_corner_graph *graph, yard_point from,
                        unsigned direction)
{
    scan->out_of_memory |=
        !YARD_PUSH(scan->cones, yard_whole_quadrant(graph->grid, from, direction));
    cast(scan, graph, from, direction, INFINITY, &scan->cones);
}

void yard_scan_further(yard_scan *scan, const yard_corner_graph *graph, yard_point from,
                       unsigned direction, double radius, yard_cone_list *rest)
{
    yard_cone_list empty = scan->cones;
    scan->cones = *rest;
    *rest = empty;
    cast(scan, graph, from, direction, radius, rest);
}

enum { BOTH_SIDES = 3 };

/* Two bits: whether the cells on either side of the lattice's line are free, just before the corner
 * `at` of a line that runs east or south. */
static unsigned sides_before(const yard_nav_grid *nav, yard_cell at, bool is_level)
{
    return (unsigned)yard_is_free(nav, at.x - 1, at.y - 1) << 1 |
           yard_is_free(nav, at.x - is_level, at.y - !is_level);
}

void yard_scan_ray(yard_scan *scan, const yard_nav_grid *nav, yard_point from, unsigned direction)
{
    yard_cell step = yard_step(direction);
    bool is_level = step.y == 0;
    if (is_level ? from.y != floor(from.y) : from.x != floor(from.x))
        return;
    bool is_backwards = step.x + step.y < 0;
    yard_cell first = {(int32_t)(is_backwards ? ceil(from.x) : floor(from.x)),
                       (int32_t)(is_backwards ? ceil(from.y) : floor(from.y))};
    /* The cell that the ray runs along, to its south or east, and that cell's corner ahead. */
    yard_cell cell = is_backwards ? yard_cell_moved(first, direction, 1) : first;
    const unsigned corner =
        !is_backwards ? (is_level ? YARD_NORTH_EAST : YARD_SOUTH_WEST) : YARD_NORTH_WEST;
    const unsigned onwards = is_level ? YARD_EAST : YARD_SOUTH;
    unsigned sides = sides_before(nav, yard_cell_moved(cell, onwards, 1), is_level);
    for (; sides; cell = yard_nav_neighbour(nav, cell, direction)) {
        const yard_cell vertex = yard_vertex_of(cell, corner);
        if (nav->component_tree->has_fences && yard_is_fence_vertex(nav, vertex)) {
            if (!yard_is_free(nav, cell.x, cell.y) || !yard_is_open_all_round(nav, cell, corner))
                break;
            sides = BOTH_SIDES;
            continue;
        }
        const unsigned ahead = sides_before(
            nav, is_backwards ? vertex : yard_cell_moved(vertex, onwards, 1), is_level);
        if (ahead == sides)
            continue;
        bool is_pinch = ahead && (sides ^ ahead) == BOTH_SIDES;
        if (__builtin_popcount(sides << 2 | ahead) == 3 ||
            (is_pinch && yard_passes_pinch(nav, vertex)))
            yard_scan_add(scan, yard_corner_at(nav, vertex, 0));
        break;
    }
    note_seen(scan, yard_cell_on_floor(nav->floors, first, 0),
              yard_cell_moved(yard_cell_on_floor(nav->floors, cell, 0), direction, 1));
}

void yard_scan_offset_ray(yard_scan *scan, const yard_nav_grid *nav, yard_corner from,
                          unsigned direction)
{
    /* Of a cell's two corners on the ray's side. */
    const unsigned right = (direction + 1) % YARD_DIRECTIONS;
    const unsigned left = (direction + YARD_DIRECTIONS - 1) % YARD_DIRECTIONS;
    const bool is_right = from.offset == right || from.offset == yard_opposite(left);
    const unsigned ahead = is_right ? right : left;
    const unsigned behind = yard_opposite(is_right ? left : right);
    yard_cell cell = yard_corner_cell(nav, from);
    for (unsigned corner = from.offset;;) {
        if (corner == ahead && !yard_step_cost_sum(nav, cell, direction))
            break;
        cell = corner == ahead ? yard_nav_neighbour(nav, cell, direction) : cell;
        corner = corner == ahead ? behind : ahead;
        if (yard_has_offset_corner(nav, cell, corner)) {
            yard_scan_add(scan, yard_corner_at(nav, cell, corner));
            break;
        }
    }
    note_seen(scan, (yard_cell){from.x, from.y}, yard_cell_on_floor(nav->floors, cell, 0));
}
