/* Decodes the tiles of a Tiled layer. */
#pragma once
#include "maps/formats/reading.h"

/* Reads exactly `count` global tile IDs, with their flip bits, from `block`: the layer itself or
 * one of its chunks. Compressed data is never unpacked past that size. */
bool yard_tiled_decode(const yard_reading *in, const json_t *layer, const json_t *block,
                       uint32_t *gids, size_t count);
