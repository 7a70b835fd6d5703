/* Turns a layer of Tiled's objects into areas, fences or terrain. */
#pragma once
#include "maps/formats/tiled/model.h"

bool yard_objects_read_layer(yard_tiled *tiled, const yard_layer *layer);
