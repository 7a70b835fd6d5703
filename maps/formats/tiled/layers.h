/* Finds a Tiled map's layers, and what the legend makes of each. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Fills tiled->layers, from the bottom up. Refuses a legend that names a layer that the map lacks,
 * and a map of which nothing says what blocks. */
bool yard_layers_find(yard_tiled *tiled);
