/* How a world is cut up. Tiles are 32 cells square. A block is a rectangle of tiles; halving the
 * longer side, from the whole world down to single tiles, gives the shape of every tree here.
 * Inside the engine cells are counted from the world's top-left cell, whatever its origin. A column
 * is the tiles of all floors at one x and y. */
#pragma once
#include <stddef.h>

#include "maps/base/floors.h"

enum {
    YARD_TILE_SHIFT = 5,
    YARD_TILE = 1 << YARD_TILE_SHIFT,
    YARD_TILE_CELLS = YARD_TILE * YARD_TILE,
    /* Of the largest tree, root and tiles included: over one floor, and over all of them. */
    YARD_MAX_LEVELS = 17,
    YARD_MAX_STACK_LEVELS = 26,
};

typedef yard_rect yard_block; /* in tiles */

static inline yard_cell yard_tile_of(yard_cell cell)
{
    return (yard_cell){cell.x >> YARD_TILE_SHIFT, cell.y >> YARD_TILE_SHIFT};
}

static inline yard_block yard_block_covering(yard_rect bounds)
{
    return (yard_block){0, 0, (bounds.width + YARD_TILE - 1) / YARD_TILE,
                        (bounds.height + YARD_TILE - 1) / YARD_TILE};
}

/* A row of tiles lies between floors, so nothing that a tile depends on is on another floor. Stored
 * worlds are laid out by this, so it must never change. */
static inline yard_floors yard_floors_of(yard_rect bounds, int32_t count)
{
    return (yard_floors){count, yard_block_covering(bounds).height * YARD_TILE + YARD_FLOOR_GAP};
}

static inline yard_rect yard_block_cells(yard_block block)
{
    return (yard_rect){block.x * YARD_TILE, block.y * YARD_TILE, block.width * YARD_TILE,
                       block.height * YARD_TILE};
}

static inline yard_rect yard_tile_cells(yard_cell tile)
{
    return yard_block_cells(yard_rect_of(tile));
}

/* The tiles that hold any of some cells. */
static inline yard_block yard_block_touching(yard_rect cells)
{
    yard_cell first = yard_tile_of((yard_cell){cells.x, cells.y});
    yard_cell last =
        yard_tile_of((yard_cell){cells.x + cells.width - 1, cells.y + cells.height - 1});
    return (yard_block){first.x, first.y, last.x - first.x + 1, last.y - first.y + 1};
}

static inline bool yard_block_is_tile(yard_block block)
{
    return block.width == 1 && block.height == 1;
}

/* True if its halves lie side by side, false if one is above the other. */
static inline bool yard_block_is_wide(yard_block block)
{
    return block.width >= block.height;
}

/* Half 0 is the left or upper one. */
static inline yard_block yard_block_half(yard_block block, int half)
{
    if (yard_block_is_wide(block)) {
        int32_t first = block.width / 2;
        return (yard_block){block.x + half * first, block.y, half ? block.width - first : first,
                            block.height};
    }
    int32_t first = block.height / 2;
    return (yard_block){block.x, block.y + half * first, block.width,
                        half ? block.height - first : first};
}

static inline int yard_block_half_with(yard_block block, yard_cell tile)
{
    return yard_block_is_wide(block) ? tile.x >= block.x + block.width / 2
                                     : tile.y >= block.y + block.height / 2;
}

/* Some of a block's tiles, in borrowed memory. One may be there twice. */
typedef struct {
    yard_cell *tiles;
    size_t count;
} yard_tile_span;

/* Reorders the tiles so that each half's are together. */
static inline void yard_tile_span_split(yard_tile_span span, yard_block block,
                                        yard_tile_span halves[2])
{
    size_t first_count = 0;
    for (size_t i = 0; i < span.count; i++) {
        yard_cell tile = span.tiles[i];
        if (yard_block_half_with(block, tile) == 0) {
            span.tiles[i] = span.tiles[first_count];
            span.tiles[first_count++] = tile;
        }
    }
    halves[0] = (yard_tile_span){span.tiles, first_count};
    halves[1] =
        (yard_tile_span){span.tiles ? span.tiles + first_count : NULL, span.count - first_count};
}
