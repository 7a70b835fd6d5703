/* Turns Tiled's objects into the protocol's areas, or into terrain. */
#pragma once
#include "maps/formats/tiled/model.h"

bool yard_areas_read_layer(yard_tiled *tiled, const yard_layer *layer);
