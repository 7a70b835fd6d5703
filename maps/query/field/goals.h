/* The cells that a field flows to. */
#pragma once
#include "maps/base/stop.h"
#include "maps/nav/cell_set.h"
#include "maps/query/field/types.h"
#include "maps/query/goal/places.h"

/* Answers as yard_field_open does. Clear the set either way. `places` is scratch. */
YARD_MUST_USE yard_status yard_goals_find(yard_cell_set *goals, yard_places *places,
                                          const yard_nav_grid *nav, const yard_field_query *query,
                                          yard_stop stop);

/* The link edges that a field leads into, in ascending order, and at most one from a cell. */
typedef YARD_ARRAY(uint32_t) yard_link_edge_list;
