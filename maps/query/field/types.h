/* A field query, and the values that a field holds. */
#pragma once
#include "maps/base/hash.h"
#include "maps/query/query.h"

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

typedef struct {
    const yard_absolute_cell *goals; /* those outside the world are skipped */
    size_t goal_count;
    double within; /* every free cell this near a goal is one */
    bool partial;  /* cells that are cut off flow to their nearest cells to a goal */
    yard_mode mode;
    yard_field_format format;
    bool has_within; /* then even 0 counts from a large unit's nearest cell */
} yard_field_query;

/* A cost is a little-endian float. */
static inline size_t yard_field_cell_bytes(yard_field_format format)
{
    return format == YARD_FIELD_COST ? sizeof(float) : 1;
}

/* What a navigation grid must have for such fields. */
static inline yard_nav_depth yard_field_depth(yard_mode mode, yard_field_format format)
{
    return mode == YARD_MODE_FAST && format != YARD_FIELD_HEADING ? YARD_NAV_HIERARCHY
                                                                  : YARD_NAV_GRID_ONLY;
}

typedef struct yard_field_cache yard_field_cache;
typedef struct yard_field yard_field;
