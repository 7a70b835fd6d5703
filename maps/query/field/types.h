/* A field query, and the values that a field holds. */
#pragma once
#include "maps/base/field_cells.h"
#include "maps/base/hash.h"
#include "maps/query/goal/goal.h"

typedef struct {
    yard_goal goal;
    bool partial; /* cells that are cut off flow to their nearest cells to a goal */
    yard_mode mode;
    yard_field_format format;
    /* Unless it is empty, no cell of the world outside this will be read. It changes no value. */
    yard_rect wanted;
    int32_t wanted_floor;
} yard_field_query;

/* What a navigation grid must have for such fields. */
static inline yard_nav_depth yard_field_depth(yard_mode mode, yard_field_format format)
{
    return mode == YARD_MODE_FAST && format != YARD_FIELD_HEADING ? YARD_NAV_HIERARCHY
                                                                  : YARD_NAV_GRID_ONLY;
}

typedef struct yard_field_cache yard_field_cache;
typedef struct yard_field yard_field;
