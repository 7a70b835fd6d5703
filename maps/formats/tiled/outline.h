/* Lays Tiled's objects and tiles on the map. Each call adds to tiled->covered. */
#pragma once
#include "maps/formats/tiled/model.h"

/* A rectangle, ellipse, capsule, polygon, polyline or point. */
bool yard_cover_object(yard_tiled *tiled, const yard_layer *layer, const json_t *object);

/* The tile's collision shapes, or its whole picture if it has none. */
bool yard_cover_tile_object(yard_tiled *tiled, const yard_layer *layer, const json_t *object,
                            uint32_t gid, const yard_tile *tile);

/* The collision shapes of a tile in a tile layer. */
bool yard_cover_tile(yard_tiled *tiled, const yard_layer *layer, yard_cell cell, uint32_t gid,
                     const yard_tile *tile);
