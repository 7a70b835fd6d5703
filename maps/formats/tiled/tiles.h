/* Turns Tiled's tile layers into terrain. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Sets tiled->bounds: the map's size or, if it is infinite, what holds all of its chunks. */
bool yard_tiles_find_bounds(yard_tiled *tiled);

typedef enum {
    YARD_PAINT_TERRAIN, /* that the legend gives for the layer and its tiles */
    YARD_BLOCK_SHAPES,  /* the tiles' collision shapes; lines along edges go to tiled->edges */
    YARD_MARK_PAINTED,  /* in tiled->painted */
} yard_tile_pass;

bool yard_tiles_read(yard_tiled *tiled, const yard_layer *layer, yard_tile_pass pass);

/* The last step, with tiled->painted. Blocks the cells that no layer has painted, unless every tile
 * blocks: the floor of such a map is what it leaves empty. */
bool yard_tiles_block_unpainted(yard_tiled *tiled);
