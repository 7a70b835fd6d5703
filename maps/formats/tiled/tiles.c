#include "maps/formats/tiled/tiles.h"

#include <stdlib.h>

#include "maps/formats/tiled/cover.h"
#include "maps/formats/tiled/layer_data.h"
#include "maps/formats/tiled/outline.h"
#include "maps/formats/tiled/properties.h"
#include "maps/formats/tiled/tilesets.h"

enum { CACHED_TILES = 509 };

typedef struct {
    yard_tiled *tiled;
    const yard_layer *layer;
    yard_tile_pass pass;
    json_t *properties; /* the layer's, if they can give it a terrain; else NULL */
    struct known_tile {
        uint32_t id; /* 0 for none */
        yard_tile tile;
        int terrain; /* the tile's, or else what it has from the layer */
    } known[CACHED_TILES];
} layer_pass;

/* Of a map, a layer or a chunk. */
static bool read_extent(const yard_reading *in, const json_t *node, yard_rect *extent)
{
    int64_t x;
    int64_t y;
    int64_t width;
    int64_t height;
    if (!yard_tiled_integer(in, node, "x", -YARD_TILED_MAX_CELL, YARD_TILED_MAX_CELL, &x) ||
        !yard_tiled_integer(in, node, "y", -YARD_TILED_MAX_CELL, YARD_TILED_MAX_CELL, &y) ||
        !yard_tiled_integer(in, node, "width", 1, UINT32_MAX, &width) ||
        !yard_tiled_integer(in, node, "height", 1, UINT32_MAX, &height) ||
        !yard_reading_check_size(in, yard_tiled_line(node), width, height))
        return false;
    *extent = (yard_rect){(int32_t)x, (int32_t)y, (int32_t)width, (int32_t)height};
    return true;
}

bool yard_tiles_find_bounds(yard_tiled *tiled)
{
    yard_cell min = {INT32_MAX, INT32_MAX};
    yard_cell max = {INT32_MIN, INT32_MIN};
    for (size_t i = 0; yard_tiled_is_infinite(tiled) && i < tiled->layers.count; i++) {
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
            min = (yard_cell){yard_min(min.x, first.x), yard_min(min.y, first.y)};
            max = (yard_cell){yard_max(max.x, last.x), yard_max(max.y, last.y)};
        }
    }
    if (min.x > max.x)
        return read_extent(tiled->in, tiled->root, &tiled->bounds);
    tiled->bounds = (yard_rect){min.x, min.y, max.x - min.x + 1, max.y - min.y + 1};
    return true;
}

static bool cache_tile(layer_pass *at, uint32_t id, struct known_tile *known)
{
    if (!yard_tile_find(at->tiled, id, false, &known->tile))
        return false;
    const yard_tile *tile = &known->tile;
    known->id = id;
    known->terrain = tile->terrain == YARD_UNSET ? at->layer->terrain : tile->terrain;
    const yard_scopes scopes = {{tile->properties, tile->tileset_properties, at->properties},
                                .owner = at->layer->name};
    return !at->properties ||
           yard_properties_apply(at->tiled, &scopes, YARD_SCOPE_LAYER, &known->terrain);
}

static bool read_tile(layer_pass *at, yard_cell cell, uint32_t gid)
{
    yard_tiled *tiled = at->tiled;
    uint32_t id = gid & YARD_GID_TILE;
    struct known_tile *known = &at->known[id % CACHED_TILES];
    if (at->pass != YARD_MARK_PAINTED && known->id != id && !cache_tile(at, id, known))
        return false;
    const yard_tile *tile = &known->tile;
    if (at->pass == YARD_BLOCK_SHAPES) {
        /* What the legend says of a tile beats its shapes. */
        bool ok = !tile->shapes || tile->terrain != YARD_UNSET ||
                  yard_cover_tile(tiled, at->layer, cell, gid, tile);
        yard_cover_paint(tiled, 0);
        return ok;
    }
    cell = yard_space_moved(&tiled->space, cell, at->layer->offset);
    if (!yard_rect_holds(tiled->bounds, cell))
        return true;
    if (at->pass == YARD_MARK_PAINTED)
        tiled->painted[yard_rect_index(tiled->bounds, cell)] |= YARD_PAINTED_TILE;
    else if (known->terrain != YARD_UNSET)
        tiled->in->map->terrain[yard_rect_index(tiled->bounds, cell)] = (uint8_t)known->terrain;
    return true;
}

/* `block` is the layer or one of its chunks. */
static bool read_block(layer_pass *at, const json_t *block)
{
    const yard_reading *in = at->tiled->in;
    yard_rect extent;
    if (!read_extent(in, block, &extent))
        return false;
    size_t count = yard_rect_area(extent);
    uint32_t *gids = calloc(count, sizeof *gids);
    bool ok = yard_got_memory(in, gids) && yard_tiled_spend(at->tiled, count) &&
              yard_tiled_decode(in, at->layer->node, block, gids, count);
    const uint32_t *gid = gids;
    for (int32_t y = 0; ok && y < extent.height; y++)
        for (int32_t x = 0; ok && x < extent.width; x++, gid++)
            ok = !(*gid & YARD_GID_TILE) ||
                 read_tile(at, (yard_cell){extent.x + x, extent.y + y}, *gid);
    free(gids);
    return ok;
}

static bool read_blocks(layer_pass *at)
{
    const json_t *node = at->layer->node;
    const json_t *chunks = json_object_get(node, "chunks");
    for (size_t i = 0; i < json_array_size(chunks); i++)
        if (!read_block(at, json_array_get(chunks, i)))
            return false;
    /* In an infinite map, a layer with no chunks is empty, unless it has data all the same. */
    const char *text = yard_node_text(node, "data");
    bool has_data =
        json_array_size(json_object_get(node, "data")) > 0 || text[strspn(text, " \t\n")];
    return chunks || (yard_tiled_is_infinite(at->tiled) && !has_data) || read_block(at, node);
}

bool yard_tiles_read(yard_tiled *tiled, const yard_layer *layer, yard_tile_pass pass)
{
    layer_pass at = {.tiled = tiled, .layer = layer, .pass = pass};
    tiled->takes_fences = true;
    bool uses_properties = pass == YARD_PAINT_TERRAIN && layer->terrain == YARD_UNSET &&
                           tiled->in->legend->of[YARD_KEY_PROPERTIES];
    if (uses_properties)
        at.properties = yard_properties_of_layer(tiled, layer, YARD_ALL_DEFAULTS);
    bool ok = (!uses_properties || at.properties) && read_blocks(&at);
    json_decref(at.properties);
    return ok;
}

bool yard_tiles_block_unpainted(yard_tiled *tiled)
{
    const yard_reading *in = tiled->in;
    tiled->work = 0; /* the layers that are not used have a limit of their own */
    for (size_t i = 0; i < tiled->layers.count; i++)
        if (!tiled->layers.items[i].has_objects &&
            !yard_tiles_read(tiled, &tiled->layers.items[i], YARD_MARK_PAINTED))
            return yard_reading_tolerate(in);
    uint8_t *terrain = in->map->terrain;
    size_t count = yard_rect_area(tiled->bounds);
    bool has_floor = false;
    for (size_t i = 0; i < count && !has_floor; i++)
        has_floor = (tiled->painted[i] & YARD_PAINTED_TILE) && terrain[i];
    size_t unpainted = 0;
    for (size_t i = 0; has_floor && i < count; i++) {
        unpainted += !tiled->painted[i];
        terrain[i] = tiled->painted[i] ? terrain[i] : 0;
    }
    if (unpainted > 0)
        yard_reading_note(in, "%zu cells have no tile, and block; --default open opens them",
                          unpainted);
    return true;
}
