/* What the cells of a flow field hold, for those who write them and those who read them. */
#pragma once
#include <endian.h>
#include <stdint.h>
#include <string.h>

typedef enum { YARD_FIELD_DIRECTION, YARD_FIELD_HEADING, YARD_FIELD_COST } yard_field_format;

/* A direction is a yard_direction, and a heading counts steps of 1.5° from east towards south. */
enum {
    YARD_DIRECTION_AT_GOAL = 8,
    YARD_DIRECTION_TAKE_LINK = 9,
    YARD_HEADINGS = 240,
    YARD_HEADING_TAKE_LINK = 253,
    YARD_HEADING_AT_GOAL = 254,
    YARD_FIELD_NO_WAY = 255,
};

/* A cost is a little-endian float. */
static inline size_t yard_field_cell_bytes(yard_field_format format)
{
    return format == YARD_FIELD_COST ? sizeof(float) : 1;
}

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
