#include "tests/support/turning.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/compass.h"

double add_turns(const rig *engine, yard_path path, double turn_cost)
{
    const yard_nav_grid *nav = engine->nav->grid;
    unsigned before = YARD_DIRECTIONS;
    for (size_t i = 1, link = 0; i < path.point_count; i++) {
        const bool is_link = link < path.link_count && path.links[link].at == i - 1;
        const yard_cell offset =
            yard_grid_offset(nav->layout, yard_nav_local(nav, path.points[i - 1]),
                             yard_nav_local(nav, path.points[i]));
        const unsigned bearing = is_link ? YARD_DIRECTIONS : yard_direction_of(offset);
        path.cost += turn_cost * yard_compass_turns(yard_compass_of(nav), before, bearing);
        before = bearing;
        link += is_link;
    }
    return path.cost;
}

grid scattered_walls(int32_t side, int percent, rng *random)
{
    grid map = grid_create((yard_rect){0, 0, side, side}, 1);
    for (size_t i = 0; i < grid_area(&map); i++)
        map.terrain[i] = !rng_percent(random, percent);
    return map;
}
