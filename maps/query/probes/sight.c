#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/search/line_of_sight.h"

yard_status yard_sight_line(const yard_nav_data *data, yard_searcher *searcher,
                            yard_absolute_cell from, yard_absolute_cell to, yard_absolute_cell *hit)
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
    bool is_clear =
        yard_line_of_sight(obstacles, yard_nav_local(nav, from), yard_nav_local(nav, to), &blocked);
    *hit = yard_nav_absolute(nav, blocked);
    if (obstacles->out_of_memory)
        return YARD_ERR_NOMEM;
    return is_clear ? YARD_OK : status == YARD_OK ? YARD_UNREACHABLE : status;
}
