/* The cost that a field stores for a label. */
#pragma once
#include <math.h>

#include "maps/kernels/tile_sweep.h"

/* `units` is the distance of a straight step at cost 1. */
static inline float yard_cost_of_label(uint32_t label, int units)
{
    float cost = (float)yard_units_to_real((int32_t)(label >> YARD_LABEL_SHIFT), units);
    return label >= YARD_LABEL_FAR ? INFINITY : cost;
}
