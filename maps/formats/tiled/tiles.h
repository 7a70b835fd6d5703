/* Turns Tiled's tile layers into terrain. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Sets tiled->bounds: the map's size or, if it is infinite, what holds all of its chunks. */
bool yard_tiles_find_bounds(yard_tiled *tiled);

/* Sets the terrain that the legend gives for the layer and its tiles. */
bool yard_tiles_paint(yard_tiled *tiled, const yard_layer *layer);

/* Blocks what the collision shapes of the layer's tiles cover, and leaves in tiled->edges the
 * edges that their lines run along. */
bool yard_tiles_block_shapes(yard_tiled *tiled, const yard_layer *layer);

/* The last step, with tiled->painted. Blocks the cells that no layer has painted, unless every tile
 * blocks: the floor of such a map is what it leaves empty. */
bool yard_tiles_block_unpainted(yard_tiled *tiled);
