/* A map as a plain array, with the rules of movement written out: what the engine is checked
 * against. Terrain 0 is blocked and any other value is its own cost. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "maps/base/plane.h" /* before `grid`, which its parameters would shadow */
#include "maps/world/snapshot.h"
#include "tests/support/rng.h"

typedef struct {
    yard_rect bounds;
    uint8_t *terrain; /* row by row */
} grid;

grid grid_create(yard_rect bounds, uint8_t fill);
void grid_destroy(grid *map);

grid grid_from_snapshot(const yard_snapshot *snapshot);
yard_snapshot *grid_to_snapshot(const grid *map);

/* Replaces *world with its next version. */
void edit_world(yard_snapshot **world, const yard_change *changes, size_t count);

static inline size_t grid_area(const grid *map)
{
    return (size_t)map->bounds.width * (size_t)map->bounds.height;
}

/* Tests work in absolute cells. This undoes yard_coordinates. */
static inline yard_absolute_cell as_absolute(yard_cell cell)
{
    return (yard_absolute_cell){cell.x, cell.y};
}

static inline bool cell_equal(yard_absolute_cell a, yard_absolute_cell b)
{
    return a.x == b.x && a.y == b.y;
}

static inline yard_absolute_cell cell_moved(yard_absolute_cell cell, unsigned direction,
                                            int32_t steps)
{
    return as_absolute(yard_cell_moved(yard_coordinates(cell), direction, steps));
}

static inline yard_absolute_cell grid_cell(const grid *map, size_t index)
{
    size_t width = (size_t)map->bounds.width;
    return (yard_absolute_cell){map->bounds.x + (int32_t)(index % width),
                                map->bounds.y + (int32_t)(index / width)};
}

static inline size_t grid_index(const grid *map, yard_absolute_cell cell)
{
    return (size_t)(cell.y - map->bounds.y) * (size_t)map->bounds.width +
           (size_t)(cell.x - map->bounds.x);
}

/* 0 outside the map. */
uint8_t grid_at(const grid *map, yard_absolute_cell cell);

/* These two are clipped to the map. */
void grid_set(grid *map, yard_absolute_cell cell, uint8_t terrain);
void grid_fill(grid *map, yard_rect area, uint8_t terrain);

/* The step's length times the mean of its two cells. Infinite unless they are free neighbours
 * and, on a diagonal, both side cells are free too. */
double grid_step_cost(const grid *map, yard_absolute_cell from, yard_absolute_cell to);

/* A free cell, if the map has one. */
yard_absolute_cell grid_random_free_cell(const grid *map, rng *random);
