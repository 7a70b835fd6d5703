/* The points of a smooth or any-angle path, as a reply gives them. */
#pragma once
#include "maps/nav/collider.h"
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* Sets the path's points and links from `scratch->lines`, with a point wherever a leg changes
 * floor. A bend has the floor of the leg that leaves it. False if it was stopped or memory ran out.
 */
bool yard_output_points(yard_path_scratch *scratch, const yard_collider *collider,
                        const yard_path_query *query, yard_path *path, yard_stop stop);
