/* Turns Tiled's tile layers into terrain. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Sets tiled->bounds: the map's size or, if it is infinite, what holds all of its chunks. */
bool yard_tiles_find_bounds(yard_tiled *tiled);

/* Sets the terrain that the legend gives for the layer and its tiles. */
bool yard_tiles_paint(yard_tiled *tiled, const yard_layer *layer);

/* Blocks what the collision shapes of the layer's tiles cover. */
bool yard_tiles_block_shapes(yard_tiled *tiled, const yard_layer *layer);
