/* The cost that a field stores for a label. */
#pragma once
#include <math.h>

#include "maps/kernels/tile_sweep.h"

/* `units` is the distance of a straight step at cost 1. It has no branch, so loops are vectorised.
 */
static inline float yard_cost_of_label(uint32_t label, int units)
{
    const uint32_t infinity = 0x7F800000;
    const uint32_t is_far = -(uint32_t)(label >= YARD_LABEL_FAR);
    union {
        float real;
        uint32_t bits;
    } cost = {(float)(int32_t)(label >> YARD_LABEL_SHIFT) / (float)units};
    cost.bits = (cost.bits & ~is_far) | (infinity & is_far);
    return cost.real;
}
