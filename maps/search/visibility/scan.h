/* Finds the corners that a shortest path from a point could bend round first, on any floor that a
 * straight line leads to. A corner that lies straight behind another is left out, as that one leads
 * to it. Points are local. In a cell that has a fence vertex, one must be an offset corner, or
 * twice as far from the cell's sides. */
#pragma once
#include "maps/search/visibility/caster.h"

void yard_scan_begin(yard_scan *scan);
void yard_scan_clear(yard_scan *scan);

/* Those strictly inside the quadrant of a diagonal direction. */
void yard_scan_quadrant(yard_scan *scan, const yard_corner_graph *graph, yard_point from,
                        unsigned direction);

/* The same a part at a time: at least those within `radius` that an earlier call did not find.
 * `rest` has what is still to be scanned, and starts with yard_whole_quadrant. */
void yard_scan_further(yard_scan *scan, const yard_corner_graph *graph, yard_point from,
                       unsigned direction, double radius, yard_cone_list *rest);
yard_cone yard_whole_quadrant(const yard_nav_grid *nav, yard_point from, unsigned direction);

/* The first in a straight direction, if the point is on a line of the lattice. */
void yard_scan_ray(yard_scan *scan, const yard_nav_grid *nav, yard_point from, unsigned direction);

/* The same from an offset corner. */
void yard_scan_offset_ray(yard_scan *scan, const yard_nav_grid *nav, yard_corner from,
                          unsigned direction);
