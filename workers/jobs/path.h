/* The rules on a path's options that the job `path` and the engine library both apply. */
#pragma once
#include "maps/search/path.h"
#include "maps/world/snapshot.h"

enum { YARD_MAX_TURN_RADIUS = YARD_MAX_SIDE };

/* Only a path in the plane has bends that can be rounded. */
static inline bool yard_path_allows_its_radius(const yard_path_query *query)
{
    return query->turn_radius == 0 || query->output == YARD_OUTPUT_SMOOTH ||
           query->mode == YARD_MODE_ANY_ANGLE;
}
