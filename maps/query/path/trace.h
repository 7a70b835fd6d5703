/* Follows a finished path place by place. These return false if they are stopped or memory ran
 * out. */
#pragma once
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* Sets `scratch->trace` to the places that the path in `scratch` is on, in order. A path in the
 * plane is on those that its line passes through. */
bool yard_trace_path(yard_path_scratch *scratch, const yard_nav_grid *nav,
                     const yard_path_query *query, yard_cell start, yard_stop stop);

/* Lists the areas that the unit breaches along `scratch->trace`. */
bool yard_trace_breaches(yard_path_scratch *scratch, const yard_nav_grid *nav, yard_path *path,
                         yard_stop stop);
