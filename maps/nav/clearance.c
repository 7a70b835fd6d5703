#include "maps/nav/clearance.h"

#include "maps/nav/wall_distance.h"

/* In the open, so many rows are tested at once. */
enum { BAND = 8 };

typedef struct {
    yard_point top, bottom; /* the centres of its ends; top.y <= bottom.y */
    double radius;
    yard_point offset; /* from the centre line to the right-hand straight side */
    double slope;      /* across for each cell down; 0 if it is level */
} capsule;

/* An interval of x. It is empty if left > right. */
typedef struct {
    double left, right;
} span;

static const span no_span = {INFINITY, -INFINITY};

static capsule capsule_between(yard_point from, yard_point to, double radius)
{
    capsule shape = {from.y <= to.y ? from : to, from.y <= to.y ? to : from, radius, {0, 0}, 0};
    yard_point along = yard_point_minus(shape.bottom, shape.top);
    shape.offset = yard_point_times(yard_point_turned(yard_unit(along)), -radius);
    shape.slope = along.y > 0 ? along.x / along.y : 0;
    return shape;
}

/* Where the boundary is at a height that it reaches: on the right if `side` is 1, left if -1. */
static inline double boundary_at(const capsule *shape, double y, double side)
{
    double centre_y = y - side * shape->offset.y;
    if (centre_y > shape->top.y && centre_y < shape->bottom.y)
        return shape->top.x + (centre_y - shape->top.y) * shape->slope + side * shape->offset.x;
    yard_point end = centre_y <= shape->top.y ? shape->top : shape->bottom;
    double square = shape->radius * shape->radius - (y - end.y) * (y - end.y);
    return end.x + side * sqrt(square > 0 ? square : 0);
}

static inline span span_at(const capsule *shape, double y)
{
    return (span){boundary_at(shape, y, -1), boundary_at(shape, y, 1)};
}

static inline span span_around(span a, span b)
{
    return (span){a.left < b.left ? a.left : b.left, a.right > b.right ? a.right : b.right};
}

static inline span disc_span(const capsule *shape, yard_point centre)
{
    return (span){centre.x - shape->radius, centre.x + shape->radius};
}

/* Whether some cells of a tile can all step in a direction. They are `count` of a row. */
static inline bool can_all_step(const yard_nav_tile *tile, yard_cell first, int32_t count,
                                unsigned direction)
{
    const uint8_t *moves = tile->moves + yard_cell_index_of(first);
    unsigned shared = UINT8_MAX;
    for (int32_t i = 0; i < count; i++)
        shared &= moves[i];
    return shared >> direction & 1;
}

static inline uint32_t bits_between(int32_t first, int32_t last)
{
    return (UINT32_MAX << (first & (YARD_TILE - 1))) & (UINT32_MAX >> (~last & (YARD_TILE - 1)));
}

/* Whether a row is free over `own`, with no fence inside that, or under the cells of `below`. */
static inline bool is_row_open(const yard_nav_grid *nav, int32_t y, span own, span below)
{
    const int32_t last = (int32_t)own.right;
    for (yard_cell at = {(int32_t)own.left, y}; at.x <= last; at.x = (at.x | (YARD_TILE - 1)) + 1) {
        const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(at));
        const int32_t end = yard_min(last, at.x | (YARD_TILE - 1));
        if (~tile->free_rows[y & (YARD_TILE - 1)] & bits_between(at.x, end))
            return false;
        if (!tile->has_fences)
            continue;
        if (!can_all_step(tile, at, yard_min(end + 1, last) - at.x, YARD_EAST))
            return false;
        if (below.left > below.right)
            continue;
        const yard_cell first = {yard_max(at.x, (int32_t)below.left), y};
        if (!can_all_step(tile, first, yard_min(end, (int32_t)below.right) - first.x + 1,
                          YARD_SOUTH))
            return false;
    }
    return true;
}

/* A quick yes for BAND rows from `y`, which lie in one row of tiles, and the steps south from them.
 */
static inline bool is_band_open(const yard_nav_grid *nav, int32_t y, span own)
{
    const int32_t last = (int32_t)own.right;
    const int top = y & (YARD_TILE - 1);
    for (yard_cell at = {(int32_t)own.left, y}; at.x <= last; at.x = (at.x | (YARD_TILE - 1)) + 1) {
        const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(at));
        const int32_t end = yard_min(last, at.x | (YARD_TILE - 1));
        const uint32_t *rows = tile->has_fences ? tile->level_steps[YARD_EAST] : tile->free_rows;
        uint32_t across = UINT32_MAX;
        for (int i = 0; i < BAND; i++)
            across &= rows[top + i];
        uint32_t down = UINT32_MAX;
        for (int32_t x = at.x; tile->has_fences && x <= end; x++)
            down &= tile->level_steps[YARD_SOUTH][x & (YARD_TILE - 1)];
        if ((~across & bits_between(at.x, end)) | (~down & bits_between(top, top + BAND - 1)))
            return false;
    }
    return true;
}

static bool holds_disc(const yard_nav_grid *nav, yard_point centre, double radius)
{
    return centre.x >= radius && centre.x <= nav->bounds.width - radius && centre.y >= radius &&
           centre.y <= yard_nav_cells(nav).height - radius;
}

/* A quick yes for most short lines, such as those at a path's true ends. */
static bool is_box_free(const yard_nav_grid *nav, yard_point from, yard_point to, double radius)
{
    const double longest = 2;
    if (fabs(to.x - from.x) >= longest || fabs(to.y - from.y) >= longest)
        return false;
    const span box = {(from.x < to.x ? from.x : to.x) - radius,
                      (from.x < to.x ? to.x : from.x) + radius};
    int32_t bottom = (int32_t)((from.y < to.y ? to.y : from.y) + radius);
    for (int32_t y = (int32_t)((from.y < to.y ? from.y : to.y) - radius); y <= bottom; y++)
        if (!is_row_open(nav, y, box, y < bottom ? box : no_span))
            return false;
    return true;
}

bool yard_disc_can_sweep(const yard_nav_grid *nav, yard_point from, yard_point to, double radius)
{
    radius -= YARD_TOUCHING;
    if (yard_nav_is_hex(nav))
        return !yard_wall_is_within(nav, (yard_segment){from, to}, radius);
    if (!holds_disc(nav, from, radius) || !holds_disc(nav, to, radius))
        return false;
    /* Every coordinate is now positive, so a cast rounds down. */
    if (is_box_free(nav, from, to, radius))
        return true;
    const capsule shape = capsule_between(from, to, radius);
    int32_t last_row = (int32_t)(shape.bottom.y + radius);
    span above = no_span;
    for (int32_t y = (int32_t)(shape.top.y - radius); y <= last_row; y++) {
        if (y % BAND == 0 && y > shape.top.y && y + BAND <= shape.bottom.y) {
            span below = span_at(&shape, y + BAND);
            if (is_band_open(nav, y, span_around(above, below))) {
                above = below;
                y += BAND - 1;
                continue;
            }
        }
        span below = y < last_row ? span_at(&shape, y + 1) : no_span;
        /* It is convex, so it is widest on one of the row's borders or beside one of its ends. */
        span row = span_around(above, below);
        if (y == (int32_t)shape.top.y)
            row = span_around(row, disc_span(&shape, shape.top));
        if (y == (int32_t)shape.bottom.y)
            row = span_around(row, disc_span(&shape, shape.bottom));
        if (!is_row_open(nav, y, row, below))
            return false;
        above = below;
    }
    return true;
}

yard_line yard_line_measure_for_disc(const yard_nav_grid *nav, yard_point from, yard_point to,
                                     double radius, uint32_t highest_cost)
{
    if (radius == 0)
        return yard_line_measure(nav, from, to, highest_cost);
    if (!yard_disc_can_sweep(nav, from, to, radius))
        return (yard_line){.cost = INFINITY};
    return yard_line_measure_allowed(nav, from, to, highest_cost);
}
