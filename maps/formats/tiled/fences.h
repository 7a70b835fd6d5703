/* Lines that run along the edges of cells. They are thin walls, and cover no cell. */
#pragma once
#include "maps/formats/tiled/model.h"

/* If all of the line in tiled->outline runs along edges, adds those on the map to tiled->edges and
 * sets *is_fence. */
bool yard_fence_trace(yard_tiled *tiled, bool *is_fence);

/* tiled->edges in the protocol's form, which the caller owns; they are then forgotten. NULL if
 * memory ran out. */
json_t *yard_fence_take_edges(yard_tiled *tiled);
