#include "maps/formats/tiled/tiles.h"

#include <stdlib.h>
#include <string.h>

#include "maps/formats/tiled/cover.h"
#include "maps/formats/tiled/layer_data.h"
#include "maps/formats/tiled/outline.h"
#include "maps/formats/tiled/tilesets.h"

enum { REMEMBERED_TILES = 509 };

typedef struct {
    yard_tiled *tiled;
    const yard_layer *layer;
    bool wants_shapes;
    struct known_tile {
        uint32_t id; /* 0 for none */
        yard_tile tile;
    } known[REMEMBERED_TILES];
} painter;

static bool is_infinite(const yard_tiled *tiled)
{
    return yard_tiled_number(tiled->root, "infinite", 0) == 1;
}

/* Of a map, a layer or a chunk. */
static bool read_extent(const yard_reading *in, const json_t *node, yard_rect *extent)
{
    int64_t x;
    int64_t y;
    int64_t width;
    int64_t height;
    if (!yard_tiled_whole(in, node, "x", -YARD_TILED_FARTHEST, YARD_TILED_FARTHEST, &x) ||
        !yard_tiled_whole(in, node, "y", -YARD_TILED_FARTHEST, YARD_TILED_FARTHEST, &y) ||
        !yard_tiled_whole(in, node, "width", 1, UINT32_MAX, &width) ||
        !yard_tiled_whole(in, node, "height", 1, UINT32_MAX, &height) ||
        !yard_reading_check_size(in, yard_tiled_line(node), width, height))
        return false;
    *extent = (yard_rect){(int32_t)x, (int32_t)y, (int32_t)width, (int32_t)height};
    return true;
}

bool yard_tiles_find_bounds(yard_tiled *tiled)
{
    yard_cell least = {INT32_MAX, INT32_MAX};
    yard_cell most = {INT32_MIN, INT32_MIN};
    for (size_t i = 0; is_infinite(tiled) && i < tiled->layers.count; i++) {
        const yard_layer *layer = &tiled->layers.items[i];
        const json_t *chunks = json_object_get(layer->node, "chunks");
        for (size_t j = 0; j < json_array_size(chunks); j++) {
            yard_rect chunk;
            if (!read_extent(tiled->in, json_array_get(chunks, j), &chunk))
                return false;
            yard_cell first = {chunk.x, chunk.y};
            yard_cell last = {chunk.x + chunk.width - 1, chunk.y + chunk.height - 1};
            first = yard_space_moved(&tiled->space, first, layer->offset);
            last = yard_space_moved(&tiled->space, last, layer->offset);
            least = (yard_cell){yard_min(least.x, first.x), yard_min(least.y, first.y)};
            most = (yard_cell){yard_max(most.x, last.x), yard_max(most.y, last.y)};
        }
    }
    if (least.x > most.x)
        return read_extent(tiled->in, tiled->root, &tiled->bounds);
    tiled->bounds = (yard_rect){least.x, least.y, most.x - least.x + 1, most.y - least.y + 1};
    return true;
}

static bool lay_tile(painter *brush, yard_cell cell, uint32_t gid)
{
    yard_tiled *tiled = brush->tiled;
    uint32_t id = gid & YARD_GID_TILE;
    struct known_tile *known = &brush->known[id % REMEMBERED_TILES];
    if (known->id != id && !yard_tile_find(tiled, id, false, &known->tile))
        return false;
    known->id = id;
    const yard_tile *tile = &known->tile;
    if (brush->wants_shapes) {
        /* What the legend says of a tile beats its shapes. */
        bool ok = !tile->shapes || tile->terrain != YARD_UNSET ||
                  yard_cover_tile(tiled, brush->layer, cell, gid, tile);
        yard_cover_paint(tiled, 0);
        return ok;
    }
    int terrain = tile->terrain == YARD_UNSET ? brush->layer->terrain : tile->terrain;
    cell = yard_space_moved(&tiled->space, cell, brush->layer->offset);
    if (terrain != YARD_UNSET && yard_rect_holds(tiled->bounds, cell))
        tiled->in->map->terrain[yard_tiled_index(tiled, cell)] = (uint8_t)terrain;
    return true;
}

/* `block` is the layer or one of its chunks. */
static bool lay_block(painter *brush, const json_t *block)
{
    const yard_reading *in = brush->tiled->in;
    yard_rect extent;
    if (!read_extent(in, block, &extent))
        return false;
    size_t count = (size_t)extent.width * (size_t)extent.height;
    uint32_t *gids = calloc(count, sizeof *gids);
    bool ok = yard_got_memory(in, gids) && yard_tiled_spend(brush->tiled, count) &&
              yard_tiled_decode(in, brush->layer->node, block, gids, count);
    const uint32_t *gid = gids;
    for (int32_t y = 0; ok && y < extent.height; y++)
        for (int32_t x = 0; ok && x < extent.width; x++, gid++)
            ok = !(*gid & YARD_GID_TILE) ||
                 lay_tile(brush, (yard_cell){extent.x + x, extent.y + y}, *gid);
    free(gids);
    return ok;
}

static bool lay_layer(yard_tiled *tiled, const yard_layer *layer, bool wants_shapes)
{
    painter brush = {.tiled = tiled, .layer = layer, .wants_shapes = wants_shapes};
    const json_t *chunks = json_object_get(layer->node, "chunks");
    if (!chunks) {
        /* In an infinite map, that is an empty layer, unless it has data all the same. */
        const char *text = yard_tiled_text(layer->node, "data");
        bool has_data = json_array_size(json_object_get(layer->node, "data")) > 0 ||
                        text[strspn(text, " \t\n")];
        return (is_infinite(tiled) && !has_data) || lay_block(&brush, layer->node);
    }
    for (size_t i = 0; i < json_array_size(chunks); i++)
        if (!lay_block(&brush, json_array_get(chunks, i)))
            return false;
    return true;
}

bool yard_tiles_paint(yard_tiled *tiled, const yard_layer *layer)
{
    return lay_layer(tiled, layer, false);
}

bool yard_tiles_block_shapes(yard_tiled *tiled, const yard_layer *layer)
{
    return lay_layer(tiled, layer, true);
}
