/* Writes the current shapes as the protocol's areas and fences, each with a name of its own. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Makes an area of tiled->covered and a fence of tiled->edges, one of which may be empty. `fields`
 * has the area's effect and tags, and gains its shape. */
bool yard_areas_add(yard_tiled *tiled, const yard_layer *layer, const json_t *object,
                    json_t *fields);

/* Makes a fence named after `owner` of tiled->edges, if there are any. `area` is NULL, or the
 * fields from which it takes its tags and whether it is active. */
bool yard_areas_add_fence_of(yard_tiled *tiled, const char *owner, const json_t *area);
