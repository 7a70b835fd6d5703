#include "maps/nav/clearance.h"

#include "maps/nav/wall_distance.h"

/* An overlap of less than this is only touching. */
static const double tolerance = 1e-7;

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

static inline span span_around(span a, span b)
{
    return (span){a.left < b.left ? a.left : b.left, a.right > b.right ? a.right : b.right};
}

static inline span disc_span(const capsule *shape, yard_point centre)
{
    return (span){centre.x - shape->radius, centre.x + shape->radius};
}

static inline bool are_free(const yard_nav_grid *nav, int32_t first, int32_t last, int32_t y)
{
    for (int32_t x = first; x <= last; x = (x | (YARD_TILE - 1)) + 1) {
        uint64_t walls = ~yard_free_row(nav, x >> YARD_TILE_SHIFT, y) >> (x & (YARD_TILE - 1));
        int32_t count = yard_min(last, x | (YARD_TILE - 1)) - x + 1;
        if (walls & ((UINT64_C(1) << count) - 1))
            return false;
    }
    return true;
}

static bool can_all_step(const yard_nav_grid *nav, int32_t first, int32_t last, int32_t y,
                         unsigned direction)
{
    for (yard_cell at = {first, y}; at.x <= last; at.x++)
        if (!yard_nav_tile_allows(yard_nav_tile_at(nav, yard_tile_of(at)), yard_cell_index_of(at),
                                  direction))
            return false;
    return true;
}

static bool holds_disc(const yard_nav_grid *nav, yard_point centre, double radius)
{
    return centre.x >= radius && centre.x <= nav->bounds.width - radius && centre.y >= radius &&
           centre.y <= nav->bounds.height - radius;
}

/* A quick yes for most short lines, such as those at a path's true ends. */
static bool is_box_free(const yard_nav_grid *nav, yard_point from, yard_point to, double radius)
{
    const double longest = 2;
    if (fabs(to.x - from.x) >= longest || fabs(to.y - from.y) >= longest ||
        nav->component_tree->has_fences)
        return false;
    int32_t left = (int32_t)((from.x < to.x ? from.x : to.x) - radius);
    int32_t right = (int32_t)((from.x < to.x ? to.x : from.x) + radius);
    int32_t bottom = (int32_t)((from.y < to.y ? to.y : from.y) + radius);
    for (int32_t y = (int32_t)((from.y < to.y ? from.y : to.y) - radius); y <= bottom; y++)
        if (!are_free(nav, left, right, y))
            return false;
    return true;
}

bool yard_disc_can_sweep(const yard_nav_grid *nav, yard_point from, yard_point to, double radius)
{
    radius -= tolerance;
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
        span below = y < last_row
                         ? (span){boundary_at(&shape, y + 1, -1), boundary_at(&shape, y + 1, 1)}
                         : no_span;
        /* It is convex, so it is widest on one of the row's borders or beside one of its ends. */
        span row = span_around(above, below);
        if (y == (int32_t)shape.top.y)
            row = span_around(row, disc_span(&shape, shape.top));
        if (y == (int32_t)shape.bottom.y)
            row = span_around(row, disc_span(&shape, shape.bottom));
        if (!are_free(nav, (int32_t)row.left, (int32_t)row.right, y))
            return false;
        if (nav->component_tree->has_fences &&
            (!can_all_step(nav, (int32_t)row.left, (int32_t)row.right - 1, y, YARD_EAST) ||
             (y < last_row &&
              !can_all_step(nav, (int32_t)below.left, (int32_t)below.right, y, YARD_SOUTH))))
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
