/* Shadow casting, a row at a time, with the quadrant mirrored to face south-east. The corners that
 * a path can bend round are just those that cast a shadow's edge. Cones are open, so nothing is
 * seen beyond a pinch: a path that may pass one goes by way of it. Slopes of points on a lattice of
 * 1/1024 compare exactly. */
#include "maps/search/visibility/scan.h"

#include <math.h>
#include <stdlib.h>

/* Widens the cells that are looked at against rounding. */
static const double slack = 1e-7;

typedef struct {
    yard_scan *scan;
    const yard_nav_grid *nav;
    yard_point eye;
    yard_cell flip; /* all bits set for a mirrored axis, on which cell c is ~c */
    yard_cell farthest;
    int32_t last_row; /* of the cone in hand */
} caster;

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

static bool is_free(const caster *work, int32_t x, int32_t y)
{
    return yard_is_free(work->nav, x ^ work->flip.x, y ^ work->flip.y);
}

/* The first cell from `x` on that is free, or blocked; `end` if there is none before it. */
static inline int32_t find_in_row(const caster *work, int32_t x, int32_t end, int32_t y,
                                  bool wants_free)
{
    while (x < end) {
        int32_t real = x ^ work->flip.x;
        uint32_t row = yard_free_row(work->nav, real >> YARD_TILE_SHIFT, y ^ work->flip.y) ^
                       (wants_free ? 0 : UINT32_MAX);
        int place = x & (YARD_TILE - 1);
        uint32_t ahead = work->flip.x ? row << place : row >> place;
        if (ahead)
            return yard_min(end, x + (work->flip.x ? __builtin_clz(ahead) : __builtin_ctz(ahead)));
        x += YARD_TILE - place;
    }
    return end;
}

static yard_cell corner_at(const caster *work, int32_t x, int32_t y)
{
    return (yard_cell){work->flip.x ? -x : x, work->flip.y ? -y : y};
}

static void report(const caster *work, int32_t x, int32_t y)
{
    work->scan->out_of_memory |= !YARD_PUSH(work->scan->corners, corner_at(work, x, y));
}

/* A cone's edge in fixed point, as it goes down row by row. */
typedef struct {
    int64_t x, step;
} edge;

enum { FRACTION_BITS = 32 };

/* It errs outwards: to the right if `side` is 1, and to the left if it is -1. */
static edge edge_of(const caster *work, double slope, double down, int side)
{
    const double one = (double)(INT64_C(1) << FRACTION_BITS);
    return (edge){(int64_t)((work->eye.x + slope * down + side * slack) * one),
                  (int64_t)(slope * one) + (side > 0)};
}

/* Takes a narrow cone past the rows in which it meets nothing, which is most of them. */
static void cross_open_rows(caster *work, yard_cone *cone)
{
    double top = cone->row - work->eye.y;
    if (top <= 0 || cone->high >= YARD_TILE)
        return;
    edge low = edge_of(work, cone->low, top, -1);
    edge high = edge_of(work, cone->high, top + 1, 1);
    const yard_nav_tile *tiles[2] = {NULL, NULL};
    yard_cell tile = {INT32_MIN, 0};
    for (; cone->row < work->last_row; cone->row++, low.x += low.step, high.x += high.step) {
        int32_t first = (int32_t)(low.x >> FRACTION_BITS);
        int32_t last = (int32_t)(high.x >> FRACTION_BITS);
        yard_cell at = {(work->flip.x ? last : first) ^ work->flip.x, cone->row ^ work->flip.y};
        if (!yard_cell_equal(tile, yard_tile_of(at))) {
            tile = yard_tile_of(at);
            if (!yard_rect_holds(work->nav->world, tile) || tile.x + 1 == work->nav->world.width)
                break;
            tiles[0] = yard_nav_tile_at(work->nav, tile);
            tiles[1] = yard_nav_tile_at(work->nav, (yard_cell){tile.x + 1, tile.y});
        }
        if (!tiles[0])
            break;
        int y = at.y & (YARD_TILE - 1);
        uint64_t walls = ~((uint64_t)tiles[1]->free_rows[y] << YARD_TILE | tiles[0]->free_rows[y]);
        if (last - first >= YARD_TILE || walls >> (at.x & (YARD_TILE - 1)) << (63 - (last - first)))
            break;
    }
    work->farthest.x = yard_max(work->farthest.x, (int32_t)((high.x - high.step) >> FRACTION_BITS));
}

/* Puts aside the parts of a cone that pass a row, but for the last. False if none does. */
static bool cross_row(caster *work, yard_cone *cone)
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
                 yard_passes_pinch(work->nav, corner_at(work, wall, y + 1))))
                report(work, wall, y + 1);
            work->scan->out_of_memory |=
                !YARD_PUSH(work->scan->cones, (yard_cone){cone->low, near_edge, y + 1});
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

yard_cone yard_whole_quadrant(yard_point from, unsigned direction)
{
    return (yard_cone){0, INFINITY, (int32_t)floor(from.y * yard_step(direction).y)};
}

/* Scans the cones on the scan's own stack. Those that go on past the radius are put in `rest`. */
static void cast(yard_scan *scan, const yard_nav_grid *nav, yard_point from, unsigned direction,
                 double radius, yard_cone_list *rest)
{
    yard_cell step = yard_step(direction);
    caster work = {scan,   nav, {from.x * step.x, from.y * step.y}, {-(step.x < 0), -(step.y < 0)},
                   {0, 0}, 0};
    yard_cell first = work.farthest =
        (yard_cell){(int32_t)floor(work.eye.x), (int32_t)floor(work.eye.y)};
    radius = radius < 1e9 ? radius : 1e9;
    while (scan->cones.count > 0) {
        yard_cone cone = scan->cones.items[--scan->cones.count];
        work.last_row = first.y + 1 + (int32_t)(cone.low > 1 ? radius / cone.low : radius);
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

void yard_scan_quadrant(yard_scan *scan, const yard_nav_grid *nav, yard_point from,
                        unsigned direction)
{
    scan->out_of_memory |= !YARD_PUSH(scan->cones, yard_whole_quadrant(from, direction));
    cast(scan, nav, from, direction, INFINITY, &scan->cones);
}

void yard_scan_further(yard_scan *scan, const yard_nav_grid *nav, yard_point from,
                       unsigned direction, double radius, yard_cone_list *rest)
{
    yard_cone_list empty = scan->cones;
    scan->cones = *rest;
    *rest = empty;
    cast(scan, nav, from, direction, radius, rest);
}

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
    yard_cell at = is_backwards ? first : yard_cell_moved(first, direction, 1);
    unsigned sides = sides_before(nav, at, is_level);
    unsigned ahead = sides;
    while (sides && ahead == sides) {
        at = yard_cell_moved(at, direction, 1);
        ahead = sides_before(nav, at, is_level);
    }
    bool is_pinch = sides && ahead && (sides ^ ahead) == 3;
    yard_cell corner = is_backwards ? at : yard_cell_moved(at, direction, -1);
    if (__builtin_popcount(sides << 2 | ahead) == 3 || (is_pinch && yard_passes_pinch(nav, corner)))
        scan->out_of_memory |= !YARD_PUSH(scan->corners, corner);
    note_seen(scan, first, at);
}
