/* How costs are stored in a field. */
#pragma once
#include <endian.h>
#include <math.h>
#include <string.h>

#include "maps/kernels/tile_sweep.h"
#include "maps/query/field/types.h"

static inline void yard_store_cost(uint8_t *cell, float cost)
{
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    bits = htole32(bits);
    memcpy(cell, &bits, sizeof bits);
}

static inline float yard_stored_cost(const uint8_t *cell)
{
    uint32_t bits;
    float cost;
    memcpy(&bits, cell, sizeof bits);
    bits = le32toh(bits);
    memcpy(&cost, &bits, sizeof cost);
    return cost;
}

/* `units` is the distance of a straight step at cost 1. */
static inline float yard_cost_of_label(uint32_t label, int units)
{
    float cost = (float)yard_units_to_real((int32_t)(label >> YARD_LABEL_SHIFT), units);
    return label >= YARD_LABEL_FAR ? INFINITY : cost;
}
