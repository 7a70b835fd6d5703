#include "maps/world/heights.h"

#include <endian.h>
#include <string.h>

#define EXPONENT_BITS UINT32_C(0x7F800000)
#define SIGN_BIT UINT32_C(0x80000000)

/* Equal heights get equal bytes, and so equal hashes. */
static uint32_t encoded(uint32_t little_endian)
{
    uint32_t bits = le32toh(little_endian);
    if ((bits & EXPONENT_BITS) == EXPONENT_BITS)
        return 0;
    return htole32((bits == SIGN_BIT ? 0 : bits) ^ YARD_NAN_BITS);
}

/* Each height is `step` bytes after the one to its left. */
static bool write_heights(yard_terrain_draft *draft, yard_rect cells, const uint8_t *heights,
                          size_t step, size_t stride)
{
    for (yard_rect part = cells; part.x < cells.x + cells.width; part.x += part.width) {
        part.width = yard_min(cells.x + cells.width - part.x,
                              YARD_HEIGHTS_ACROSS_TILE - part.x % YARD_HEIGHTS_ACROSS_TILE);
        uint32_t words[YARD_TILE][YARD_HEIGHTS_ACROSS_TILE];
        for (size_t y = 0; y < (size_t)part.height; y++) {
            for (size_t x = 0; x < (size_t)part.width; x++) {
                uint32_t word;
                memcpy(&word, heights + (y * stride + (size_t)(part.x - cells.x) + x) * step,
                       sizeof word);
                words[y][x] = encoded(word);
            }
        }
        if (!yard_terrain_write(draft, yard_height_bytes(part), (const uint8_t *)words, YARD_TILE))
            return false;
    }
    return true;
}

bool yard_heights_paint(yard_terrain_draft *draft, yard_rect cells, float height)
{
    uint32_t word;
    memcpy(&word, &height, sizeof word);
    word = htole32(word);
    return write_heights(draft, cells, (const uint8_t *)&word, 0, 0);
}

bool yard_heights_write(yard_terrain_draft *draft, yard_rect cells, const uint8_t *heights,
                        size_t stride)
{
    return write_heights(draft, cells, heights, YARD_HEIGHT_BYTES, stride);
}

yard_terrain *yard_heights_build(yard_floors floors, yard_rect bounds, const uint8_t *heights)
{
    yard_terrain *root = yard_terrain_build(floors, yard_height_bytes(bounds), NULL, 0);
    const yard_block block =
        yard_block_covering(yard_height_bytes(yard_stack_cells(floors, bounds)));
    for (int32_t floor = 0; heights && floor < floors.count; floor++) {
        for (int32_t y = 0; root && y < bounds.height; y += YARD_TILE) {
            const yard_rect rows = {0, y, bounds.width, yard_min(YARD_TILE, bounds.height - y)};
            yard_terrain_draft draft = {.root = &root, .world = block};
            if (!yard_heights_write(&draft, yard_rect_raised(floors, rows, floor), heights,
                                    (size_t)bounds.width)) {
                yard_terrain_release(root);
                return NULL;
            }
            yard_terrain_seal(&root); /* at once, so that equal tiles never pile up */
            heights += yard_rect_area(rows) * YARD_HEIGHT_BYTES;
        }
    }
    return root;
}

bool yard_heights_are_valid(const uint8_t bytes[YARD_TILE_CELLS])
{
    for (size_t at = 0; at < YARD_TILE_CELLS; at += YARD_HEIGHT_BYTES) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        if (encoded(word ^ htole32(YARD_NAN_BITS)) != word)
            return false;
    }
    return true;
}
