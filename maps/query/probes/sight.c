#include "maps/nav/line.h"
#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/search/line_of_sight.h"

static bool is_clear_between(yard_obstacles *obstacles, yard_cell from, yard_cell to,
                             const yard_absolute_point *points, yard_cell *hit)
{
    const yard_nav_grid *nav = obstacles->nav;
    if (points) {
        yard_point start = yard_point_local(nav, points[0], false);
        yard_point end = yard_point_local(nav, points[1], false);
        /* A line between centres often runs along hexes' edges, where only integers are exact. */
        if (yard_distance(start, yard_plane_centre(nav->layout, from)) > 0 ||
            yard_distance(end, yard_plane_centre(nav->layout, to)) > 0)
            return yard_line_of_sight_between(obstacles, start, end, hit);
    }
    return yard_line_of_sight(obstacles, from, to, hit);
}

yard_status yard_sight_line(const yard_nav_data *data, yard_searcher *searcher,
                            yard_absolute_cell from, yard_absolute_cell to,
                            const yard_absolute_point *points, yard_absolute_cell *hit)
{
    const yard_nav_grid *nav = data->grid;
    yard_status status = yard_nav_grid_reach(nav, from, to);
    *hit = from;
    if (status == YARD_OUT_OF_BOUNDS || status == YARD_START_BLOCKED)
        return status;
    yard_obstacles *obstacles = &searcher->places.obstacles;
    if (!yard_obstacles_begin(obstacles, nav, YARD_OPAQUE_FENCES, NULL))
        return YARD_ERR_NOMEM;
    yard_cell blocked;
    bool is_clear = is_clear_between(obstacles, yard_nav_local(nav, from), yard_nav_local(nav, to),
                                     points, &blocked);
    *hit = yard_nav_absolute(nav, blocked);
    if (obstacles->out_of_memory)
        return YARD_ERR_NOMEM;
    return is_clear ? YARD_OK : status == YARD_OK ? YARD_UNREACHABLE : status;
}
