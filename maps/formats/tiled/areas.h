/* Writes the shapes in hand as the protocol's areas and fences, each with a name of its own. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Makes an area of tiled->covered and a fence of tiled->edges, one of which may be empty. `fields`
 * has the area's effect and tags, and gains its shape. */
bool yard_areas_add(yard_tiled *tiled, const yard_layer *layer, const json_t *object,
                    json_t *fields);

/* Makes one fence of the edges that yard_tiles_block_shapes left, if it left any. */
bool yard_areas_add_shape_fence(yard_tiled *tiled, const yard_layer *layer);
