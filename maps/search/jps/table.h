/* JPS+'s jump distances. The usual table has eight numbers for each cell, and an edit can change
 * them far away. Here a tile has bitboards, and numbers only for the jumps that leave it. So an
 * edit changes the tiles that it touches, and those whose rows and columns lead to a jump point
 * that has come or gone. */
#pragma once
#include "maps/search/jps/shape.h"

typedef struct yard_jump_tile {
    yard_interned interned;
    const yard_jump_shape *shape;
    /* For each line, the steps from its last cell to a jump point; 0 if a wall comes first. */
    uint16_t beyond[YARD_STRAIGHTS][YARD_TILE];
    /* Where a diagonal must stop: as the shape says, or because a straight run from there has a
     * jump point. With cells counted the way that it goes, (x, y) is bit y of word (x - y) mod 32.
     */
    uint32_t diagonals[YARD_STRAIGHTS][YARD_TILE];
} yard_jump_tile;

typedef struct {
    const yard_nav_grid *grid;
    const yard_interned *tree;       /* keeps the tiles alive */
    struct yard_jump_repair *repair; /* until it is built */
    const yard_jump_tile *tiles[];   /* row by row */
} yard_jump_table;

/* Jump points rest on one diagonal rule for all obstacles, which a filtered grid may not have.
 * Building takes memory for every tile, so no stack may be larger than one floor can be. */
static inline bool yard_jump_table_suits(const yard_nav_grid *nav)
{
    const size_t max_tiles = (size_t)YARD_MAX_SIDE * YARD_MAX_SIDE / YARD_TILE_CELLS;
    return yard_nav_tile_count(nav) <= max_tiles && yard_nav_is_even(nav) &&
           !yard_nav_is_hex(nav) && !nav->filter.apply &&
           yard_nav_diagonal(nav) != YARD_DIAGONAL_NEVER;
}

/* A table that is yet to be built. The grid must suit it, and outlive it. `base` is the table of a
 * grid with the same size and rules, or NULL. NULL if memory ran out. */
yard_jump_table *yard_jump_table_create(yard_interner *interner, const yard_nav_grid *nav,
                                        const yard_jump_table *base);
/* False if it was stopped or memory ran out; another call then resumes it. */
bool yard_jump_table_build(yard_jump_table *table, yard_stop stop);
/* Accepts NULL. */
void yard_jump_table_destroy(yard_interner *interner, yard_jump_table *table);

/* The steps from a place on a line to the next jump point, or 0 if a wall comes first, leaving
 * aside any at the place itself. That is -1 for the cell before the tile. */
static inline int32_t yard_jump_from(const yard_jump_tile *tile, unsigned straight, int line,
                                     int place)
{
    uint32_t ahead =
        (uint32_t)((uint64_t)yard_jump_stops(tile->shape, straight, line) >> (place + 1));
    if (ahead) {
        int steps = __builtin_ctz(ahead) + 1;
        return tile->shape->lines[straight][line].jump_points >> (place + steps) & 1 ? steps : 0;
    }
    int32_t beyond = tile->beyond[straight][line];
    return beyond ? beyond + YARD_TILE - 1 - place : 0;
}
