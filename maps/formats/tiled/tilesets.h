/* A Tiled map's tilesets and templates. One in another file is read when it is first needed, so
 * that a map loads without those that make no difference. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Fills tiled->tilesets. */
bool yard_tilesets_list(yard_tiled *tiled);

/* Resolves the legend's tiles, and refuses those that name no tileset. */
bool yard_tilesets_resolve_legend(yard_tiled *tiled);

/* The documents own it. NULL after describing the fault. */
const json_t *yard_tileset_open(yard_tiled *tiled, const yard_tileset *entry);

/* The collision shapes in a tile's node; NULL if it has none. */
const json_t *yard_tile_shapes(const json_t *tile);

/* Unless `is_drawn`, the tileset is read only if the legend needs it. */
bool yard_tile_find(yard_tiled *tiled, uint32_t gid, bool is_drawn, yard_tile *tile);

/* The object that a template holds, with the ID of its tile changed to the map's. The documents own
 * it. NULL after describing the fault. */
json_t *yard_template_find(yard_tiled *tiled, const char *name);
