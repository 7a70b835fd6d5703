/* Shortest lengths in the plane by brute force: what any-angle paths are checked against. */
#pragma once
#include "maps/cache/nav_data.h"
#include "maps/search/visibility/any_angle.h"
#include "tests/support/grid.h"

/* Whether a line enters no blocked cell, and unless it `squeezes` passes between no two that touch.
 */
bool plane_is_clear(const grid *map, bool squeezes, yard_point from, yard_point to);

/* Dijkstra over every corner, with every line tested. Infinite if there is no path. */
double plane_shortest(const grid *map, bool squeezes, yard_point from, yard_point to);

/* The engine's length between two points, counted from the world's top-left corner; infinite if it
 * finds no path. `path` is scratch, and is left with the points. */
double plane_engine_length(yard_any_angle *search, const yard_nav_data *nav, yard_point from,
                           yard_point to, yard_polyline *path);

typedef struct {
    yard_point from, to;
    double length;
} plane_query;

/* From a .tsv of "x y x y length" or a Moving AI scenario. The caller frees them. */
plane_query *plane_queries_read(const char *path, size_t *count);

/* The map of such a file in FOLDER/anyangle, from FOLDER/movingai. */
grid plane_map_for(const char *path, char name[128]);
