/* Goals for a `partial` field, in the components that are cut off from every true goal. */
#pragma once
#include "maps/base/stop.h"
#include "maps/nav/cell_set.h"

/* Adds, for each component that has no goal, its cells that are nearest to one of `wanted`. */
YARD_MUST_USE yard_status yard_goals_add_partial(yard_cell_set *goals, const yard_nav_grid *nav,
                                                 const yard_cell *wanted, size_t wanted_count,
                                                 yard_stop stop);
