#include "tests/bench/tcod.h"

#include <libtcod/fov.h>
#include <libtcod/path.h>
#include <math.h>

#include "tests/bench/bench.h"

static TCOD_map_t convert(const grid *map)
{
    TCOD_map_t converted = TCOD_map_new(map->bounds.width, map->bounds.height);
    for (size_t i = 0; i < grid_area(map); i++)
        TCOD_map_set_properties(converted, grid_cell(map, i).x, grid_cell(map, i).y, true,
                                map->terrain[i] != 0);
    return converted;
}

double tcod_astar_seconds(const scenario *loaded, size_t stride)
{
    TCOD_map_t map = convert(&loaded->map);
    TCOD_path_t search = TCOD_path_new_using_map(map, (float)M_SQRT2);
    size_t count = 0;
    double began = cpu_now();
    for (size_t i = 0; i < loaded->step_count; i += stride, count++) {
        const scenario_step *step = &loaded->steps[i];
        TCOD_path_compute(search, step->from.x, step->from.y, step->to.x, step->to.y);
    }
    double seconds = cpu_now() - began;
    TCOD_path_delete(search);
    TCOD_map_delete(map);
    return seconds / (double)count;
}

double tcod_dijkstra_seconds(const grid *map, const yard_absolute_cell *goals, size_t count)
{
    TCOD_map_t converted = convert(map);
    TCOD_dijkstra_t search = TCOD_dijkstra_new(converted, (float)M_SQRT2);
    double began = cpu_now();
    for (size_t i = 0; i < count; i++)
        TCOD_dijkstra_compute(search, goals[i].x, goals[i].y);
    double seconds = cpu_now() - began;
    TCOD_dijkstra_delete(search);
    TCOD_map_delete(converted);
    return seconds / (double)count;
}
