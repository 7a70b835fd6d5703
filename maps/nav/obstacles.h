/* The walls and fences that keep a unit from seeing or touching a cell. A navigation grid's `walls`
 * is not enough: it lacks those that the unit can breach, and does not say which fences are opaque.
 * Each tile is read when it is first asked about. */
#pragma once
#include "maps/nav/ramps_near.h"

typedef struct {
    uint32_t number;
    bool has_fences;
    uint32_t free_rows[YARD_TILE];
    uint32_t fences[YARD_AXES][YARD_TILE]; /* as masks have them; unset without `has_fences` */
} yard_obstacle_tile;

typedef enum { YARD_ALL_FENCES, YARD_OPAQUE_FENCES } yard_fence_choice;

/* Scratch memory; a zeroed one is ready for yard_obstacles_begin. */
typedef struct {
    const yard_nav_grid *nav;
    yard_fence_choice fences;
    const yard_feature *clear_area;
    const yard_nav_grid *plain;         /* the grid of walls if it is enough, or else NULL */
    bool out_of_memory;                 /* a tile could not be kept, and was taken to be solid */
    YARD_ARRAY(uint32_t) place_of_tile; /* in `tiles`, from 1; 0 until it is read */
    YARD_ARRAY(yard_obstacle_tile) tiles;
} yard_obstacles;

/* The cells of `clear_area`, which may be NULL, count as free. False if memory ran out. */
bool yard_obstacles_begin(yard_obstacles *obstacles, const yard_nav_grid *nav,
                          yard_fence_choice fences, const yard_feature *clear_area);
void yard_obstacles_clear(yard_obstacles *obstacles);

const yard_obstacle_tile *yard_obstacles_read_tile(yard_obstacles *obstacles, yard_cell tile);

/* The tile that holds a cell, until the next call; NULL outside the world's tiles. */
static inline const yard_obstacle_tile *yard_obstacles_at(yard_obstacles *obstacles, yard_cell cell)
{
    yard_cell tile = {cell.x >> YARD_TILE_SHIFT, cell.y >> YARD_TILE_SHIFT};
    if (!yard_rect_holds(obstacles->nav->world, tile))
        return NULL;
    uint32_t place = obstacles->place_of_tile.items[yard_nav_tile_number(obstacles->nav, tile)];
    return place ? &obstacles->tiles.items[place - 1] : yard_obstacles_read_tile(obstacles, tile);
}

static inline bool yard_rows_hold(const uint32_t rows[YARD_TILE], yard_cell cell)
{
    return rows[cell.y & (YARD_TILE - 1)] >> (cell.x & (YARD_TILE - 1)) & 1;
}

/* No cell outside the world is. */
static inline bool yard_obstacles_is_free(yard_obstacles *obstacles, yard_cell cell)
{
    if (obstacles->plain)
        return yard_is_free(obstacles->plain, cell.x, cell.y);
    const yard_obstacle_tile *tile = yard_obstacles_at(obstacles, cell);
    return tile && yard_rows_hold(tile->free_rows, cell);
}

/* For two cells of one floor that share an edge. */
static inline bool yard_obstacles_is_fenced(yard_obstacles *obstacles, yard_cell a, yard_cell b)
{
    if (obstacles->plain)
        return false;
    bool is_forward = a.y != b.y ? a.y < b.y : a.x < b.x;
    yard_cell first = is_forward ? a : b;
    yard_cell second = is_forward ? b : a;
    const yard_obstacle_tile *tile = yard_obstacles_at(obstacles, first);
    return tile && tile->has_fences &&
           yard_rows_hold(
               tile->fences[yard_direction_of((yard_cell){second.x - first.x, second.y - first.y})],
               first);
}

/* Moves a cell across one of its sides. False if that is closed, or fenced on either end's floor.
 */
static inline bool yard_obstacles_cross(yard_obstacles *obstacles, yard_cell *cell,
                                        unsigned direction)
{
    const yard_cell from = *cell;
    const yard_cell level = yard_cell_moved(from, direction, 1);
    return yard_nav_cross(obstacles->nav->walls, cell, direction) &&
           !yard_obstacles_is_fenced(obstacles, from, level) &&
           (yard_cell_equal(*cell, level) ||
            !yard_obstacles_is_fenced(obstacles, yard_cell_moved(*cell, direction, -1), *cell));
}
