/* The cells that a field flows to. A zeroed set is empty. */
#pragma once
#include "maps/cache/view_internal.h"
#include "maps/fields/field.h"
#include "maps/search/stop.h"

typedef struct {
    uint32_t rows[YARD_TILE]; /* a bit for each cell */
    yard_cell tile;
} yard_goal_tile;

typedef struct {
    uint32_t *place_of_tile; /* in `tiles`, from 1; 0 if it has no goal */
    YARD_ARRAY(yard_goal_tile) tiles;
} yard_goals;

/* Answers as yard_field_open does. Clear the set either way. */
YARD_MUST_USE yard_status yard_goals_find(yard_goals *goals, const yard_view *view,
                                          const yard_field_query *query, yard_stop stop);
void yard_goals_clear(yard_goals *goals);

/* Adds a cell if it is free. False if memory ran out. */
bool yard_goals_add(yard_goals *goals, const yard_view *view, yard_cell cell);

/* Calls `visit` for each goal in a block's tiles until it returns false, and returns that. */
bool yard_goals_each(const yard_goals *goals, const yard_view *view, yard_block block,
                     bool (*visit)(void *context, yard_cell goal), void *context);
