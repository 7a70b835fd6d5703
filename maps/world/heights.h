/* The height of the ground in each cell, in the game's units. It is a tree of terrain tiles that is
 * four times as wide as the world, so it is shared, copied on write and stored as terrain is. A
 * cell's four bytes are a little-endian float32, changed so that zeros mean NaN: no ground. */
#pragma once
#include "maps/world/terrain.h"

/* Which of a position's three numbers is its height. */
typedef enum { YARD_NO_HEIGHTS, YARD_UP_Y, YARD_UP_Z } yard_up;

enum { YARD_HEIGHT_BYTES = 4, YARD_HEIGHTS_ACROSS_TILE = YARD_TILE / YARD_HEIGHT_BYTES };
#define YARD_NAN_BITS UINT32_C(0x7FC00000) /* which each float32 is XORed with */

/* The bytes of the tree that hold these local cells' heights. */
static inline yard_rect yard_height_bytes(yard_rect cells)
{
    return (yard_rect){cells.x * YARD_HEIGHT_BYTES, cells.y, cells.width * YARD_HEIGHT_BYTES,
                       cells.height};
}

/* These two take local cells within one row of tiles, and return false if memory ran out. A height
 * that is not finite is no ground. */
bool yard_heights_paint(yard_terrain_draft *draft, yard_rect cells, float height);

/* From little-endian float32s, in rows that begin `stride` cells apart. */
bool yard_heights_write(yard_terrain_draft *draft, yard_rect cells, const uint8_t *heights,
                        size_t stride);

/* The tree of a new world, from such float32s row by row and floor by floor, or NULL for no ground
 * anywhere. The caller gets a reference, or NULL if memory ran out. */
yard_terrain *yard_heights_build(yard_floors floors, yard_rect bounds, const uint8_t *heights);

/* Whether the bytes of a tile are such as those functions write. */
bool yard_heights_are_valid(const uint8_t bytes[YARD_TILE_CELLS]);
