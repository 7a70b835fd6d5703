/* Reads the heights of a world that has them, quickly if each cell is near the last. */
#pragma once
#include <endian.h>
#include <string.h>

#include "maps/base/absolute_point.h"
#include "maps/world/snapshot_internal.h"

typedef struct {
    const yard_layers *layers;
    yard_cell tile;
    const uint8_t *bytes; /* that tile's */
    /* The way down to it, from which the way to the next one branches off. */
    int depth;
    const yard_terrain *nodes[YARD_MAX_STACK_LEVELS];
    yard_block blocks[YARD_MAX_STACK_LEVELS];
} yard_height_reader;

/* It borrows the layers. */
void yard_height_reader_init(yard_height_reader *reader, const yard_layers *layers);

void yard_height_reader_seek(yard_height_reader *reader, yard_cell tile);

/* NaN if the cell has no ground, or is outside the bounds. The world must have its floor. */
static inline float yard_height_at(yard_height_reader *reader, yard_absolute_cell absolute)
{
    const yard_layers *layers = reader->layers;
    const uint32_t x = (uint32_t)absolute.x - (uint32_t)layers->bounds.x;
    uint32_t y = (uint32_t)absolute.y - (uint32_t)layers->bounds.y;
    if (x >= (uint32_t)layers->bounds.width || y >= (uint32_t)layers->bounds.height)
        return NAN;
    y += (uint32_t)(absolute.floor * layers->floors.pitch);
    const yard_cell tile = {(int32_t)(x / YARD_HEIGHTS_ACROSS_TILE), (int32_t)(y / YARD_TILE)};
    if (!yard_cell_equal(tile, reader->tile))
        yard_height_reader_seek(reader, tile);
    uint32_t bits;
    memcpy(&bits,
           reader->bytes + y % YARD_TILE * YARD_TILE +
               x % YARD_HEIGHTS_ACROSS_TILE * YARD_HEIGHT_BYTES,
           sizeof bits);
    bits = le32toh(bits) ^ YARD_NAN_BITS;
    float height;
    memcpy(&height, &bits, sizeof height);
    return height;
}

/* The ground's height at a point. It slopes from each cell's centre to its neighbours', unless they
 * differ by more than 1.5 cells. A point on a border goes by the cell whose height is nearest to
 * `hint`, unless that is NaN. NaN if no cell there has ground. */
double yard_height_between(yard_height_reader *reader, yard_absolute_point point, double hint);

/* The height of that cell itself. */
float yard_height_touching(yard_height_reader *reader, yard_absolute_point point, double hint,
                           yard_absolute_cell *cell);
