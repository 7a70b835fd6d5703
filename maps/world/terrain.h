/* A tree of terrain tiles, shared between snapshots and copied on write. */
#pragma once
#include "maps/base/array.h"
#include "maps/world/layout.h"
#include "maps/world/tree_node.h"

typedef struct yard_terrain {
    yard_tree_node node;
    struct yard_terrain *halves[2]; /* NULL in a tile */
    uint8_t cells[];                /* a tile's, row by row; 0 outside the world */
} yard_terrain;

typedef YARD_ARRAY(yard_cell) yard_tile_list;

/* Calls that return a tree give the caller one reference, or NULL if memory ran out. */

yard_terrain *yard_terrain_tile(const uint8_t cells[YARD_TILE_CELLS]);

/* Takes over a reference to each half, even on failure. Either may be NULL, which fails. */
yard_terrain *yard_terrain_join(yard_terrain *first, yard_terrain *second);

/* For a stack of floors of the size of `bounds`. `cells` has each floor row by row, or is NULL for
 * `fill` throughout. */
yard_terrain *yard_terrain_build(yard_floors floors, yard_rect bounds, const uint8_t *cells,
                                 uint8_t fill);

/* The cells of one of the block's tiles. */
const uint8_t *yard_terrain_tile_at(const yard_terrain *terrain, yard_block block, yard_cell tile);

static inline yard_hash yard_terrain_hash(const yard_terrain *terrain)
{
    return terrain->node.entry.key;
}

yard_terrain *yard_terrain_retain(yard_terrain *terrain);
void yard_terrain_release(yard_terrain *terrain);

enum { YARD_RECENT_SIDE = 4 };

typedef struct {
    yard_cell tile;
    uint8_t *cells;
} yard_drafted_tile;

/* One edit's changes to a terrain. Shapes come a row at a time, so it remembers the latest tiles.
 */
typedef struct {
    yard_terrain **root;
    yard_block world;
    yard_drafted_tile recent[YARD_RECENT_SIDE * YARD_RECENT_SIDE];
} yard_terrain_draft;

/* `area` is inside the world, and within one row of tiles. False if memory ran out. */
bool yard_terrain_paint(yard_terrain_draft *draft, yard_rect area, uint8_t value);

/* The same with a value for each cell, in rows that begin `stride` bytes apart. It leaves a tile
 * that has those values already as it is. */
bool yard_terrain_write(yard_terrain_draft *draft, yard_rect area, const uint8_t *values,
                        size_t stride);

/* May replace the tree with an equal one. Returns the number of tiles that were drafts. */
size_t yard_terrain_seal(yard_terrain **terrain);

/* Copies the cells of `area` that lie in the block to their place in `cells`, row by row. */
void yard_terrain_read(const yard_terrain *terrain, yard_block block, yard_rect area,
                       uint8_t *cells);

/* Whether every tile of the block that `area` touches is 0 throughout. */
bool yard_terrain_is_zero(const yard_terrain *terrain, yard_block block, yard_rect area);

/* Lists the tiles whose cells differ, and counts those that are not shared in memory.
 * False if memory ran out. */
bool yard_terrain_compare(const yard_terrain *a, const yard_terrain *b, yard_block block,
                          yard_tile_list *different, size_t *unshared);
