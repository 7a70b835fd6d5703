/* The edges of the visibility graph. A corner's list is found when any thread first needs it. */
#pragma once
#include "maps/search/visibility/scan.h"

/* `tile` is the corner's. NULL if memory ran out. */
const yard_corner_list *yard_corner_edges(const yard_corner_graph *graph, yard_scan *scan,
                                          const yard_corner_tile *tile, yard_corner corner);
