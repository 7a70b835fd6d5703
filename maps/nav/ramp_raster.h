/* Corrects a cost raster beside ramps, where a unit's cells and neighbours may be on other floors.
 * It applies the rules of movement one place at a time. Where no ramp plays a part, it gives the
 * same as the code for whole rasters, so two tiles agree on their border whichever of them needs
 * it. */
#pragma once
#include "maps/nav/raster.h"
#include "maps/nav/unfolding.h"

/* `raster` has been made as if there were no ramps, from the cells of `window`, which are around
 * its own. False if memory ran out. */
bool yard_raster_add_ramps(yard_cost_raster *raster, const yard_layers *layers,
                           const yard_cell_window *window, const yard_footprint *footprint,
                           yard_cell tile);
