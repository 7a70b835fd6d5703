/* Cells and rectangles. x is the column and y the row; y grows downwards. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A local cell, counted from the top-left cell of the world's stack of floors (floors.h); also a
 * tile, an offset or a size. */
typedef struct {
    int32_t x, y;
} yard_cell;

/* A cell as users give it, where the top-left cell is at the world's origin. Edits, queries and
 * results have these; yard_nav_local and yard_nav_absolute convert. */
typedef struct {
    int32_t x, y, floor;
} yard_absolute_cell;

typedef struct {
    int32_t x, y, width, height;
} yard_rect;

static inline bool yard_cell_equal(yard_cell a, yard_cell b)
{
    return a.x == b.x && a.y == b.y;
}

static inline bool yard_rect_holds(yard_rect rect, yard_cell cell)
{
    return cell.x >= rect.x && (int64_t)cell.x - rect.x < rect.width && cell.y >= rect.y &&
           (int64_t)cell.y - rect.y < rect.height;
}

/* The same x and y, for geometry among absolute cells. This is no local cell. */
static inline yard_cell yard_coordinates(yard_absolute_cell cell)
{
    return (yard_cell){cell.x, cell.y};
}

/* As seen from above: its floor plays no part. */
static inline bool yard_bounds_hold(yard_rect bounds, yard_absolute_cell cell)
{
    return yard_rect_holds(bounds, yard_coordinates(cell));
}

static inline int32_t yard_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t yard_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* The cells in both; its width or height is 0 if there are none. */
static inline yard_rect yard_rect_overlap(yard_rect a, yard_rect b)
{
    int32_t x = yard_max(a.x, b.x);
    int32_t y = yard_max(a.y, b.y);
    return (yard_rect){x, y, yard_max(0, yard_min(a.x + a.width, b.x + b.width) - x),
                       yard_max(0, yard_min(a.y + a.height, b.y + b.height) - y)};
}

static inline yard_rect yard_rect_of(yard_cell cell)
{
    return (yard_rect){cell.x, cell.y, 1, 1};
}

static inline yard_rect yard_rect_grown(yard_rect rect, int32_t margin)
{
    return (yard_rect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                       rect.height + 2 * margin};
}

/* The least rectangle that holds both. `a` may be empty. */
static inline yard_rect yard_rect_around(yard_rect a, yard_rect b)
{
    if (a.width <= 0)
        return b;
    int32_t x = yard_min(a.x, b.x);
    int32_t y = yard_min(a.y, b.y);
    return (yard_rect){x, y, yard_max(a.x + a.width, b.x + b.width) - x,
                       yard_max(a.y + a.height, b.y + b.height) - y};
}

/* Row by row: negative if `a` comes first. For cells of one world. */
static inline int yard_cell_compare(yard_cell a, yard_cell b)
{
    return a.y != b.y ? a.y - b.y : a.x - b.x;
}

static inline bool yard_rect_empty(yard_rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

static inline size_t yard_rect_area(yard_rect rect)
{
    return (size_t)rect.width * (size_t)rect.height;
}

/* The place of one of its cells, counting row by row. */
static inline size_t yard_rect_index(yard_rect rect, yard_cell cell)
{
    return (size_t)(cell.y - rect.y) * (size_t)rect.width + (size_t)(cell.x - rect.x);
}

/* The change in [x, y] of one step, clockwise from east. The odd ones are diagonal. */
typedef enum {
    YARD_EAST,
    YARD_SOUTH_EAST,
    YARD_SOUTH,
    YARD_SOUTH_WEST,
    YARD_WEST,
    YARD_NORTH_WEST,
    YARD_NORTH,
    YARD_NORTH_EAST,
    YARD_DIRECTIONS,
} yard_direction;

static inline yard_cell yard_step(unsigned direction)
{
    static const yard_cell steps[YARD_DIRECTIONS] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                                     {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    return steps[direction];
}

/* The direction that has the signs of `change`, or YARD_DIRECTIONS if both are 0. */
static inline unsigned yard_direction_of(yard_cell change)
{
    static const uint8_t directions[3][3] = {{YARD_NORTH_WEST, YARD_NORTH, YARD_NORTH_EAST},
                                             {YARD_WEST, YARD_DIRECTIONS, YARD_EAST},
                                             {YARD_SOUTH_WEST, YARD_SOUTH, YARD_SOUTH_EAST}};
    return directions[1 + (change.y > 0) - (change.y < 0)][1 + (change.x > 0) - (change.x < 0)];
}

static inline yard_cell yard_cell_moved(yard_cell cell, unsigned direction, int32_t steps)
{
    yard_cell step = yard_step(direction);
    return (yard_cell){cell.x + step.x * steps, cell.y + step.y * steps};
}

static inline bool yard_is_diagonal(unsigned direction)
{
    return direction & 1;
}

static inline unsigned yard_opposite(unsigned direction)
{
    return direction ^ 4;
}

/* A point in the plane. Cell [x, y] is the square from (x, y) to (x + 1, y + 1). */
typedef struct {
    double x, y;
} yard_point;

static inline yard_point yard_centre_of(yard_cell cell)
{
    return (yard_point){cell.x + 0.5, cell.y + 0.5};
}
