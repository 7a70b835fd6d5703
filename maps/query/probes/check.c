/* Checks a path that was found earlier against the world as it is now. */
#include "maps/cache/nav_data_internal.h"
#include "maps/nav/fixed_cost.h"
#include "maps/query/probes/probes.h"
#include "maps/query/probes/zone_watch.h"

enum { LEG_NS = 100 };

/* These give a fixed-point cost, or INT64_MAX for no way. */

static int64_t walk_cost(const yard_nav_grid *nav, yard_cell from, yard_cell to)
{
    const yard_cell level = yard_cell_on_floor(nav->floors, to, yard_floor_of(nav->floors, from));
    yard_cell offset = yard_grid_offset(nav->layout, from, level);
    yard_run run = {yard_direction_of(offset), yard_max(abs(offset.x), abs(offset.y))};
    if (run.length == 0)
        return yard_cell_equal(from, to) ? 0 : INT64_MAX;
    bool is_bearing = !yard_nav_is_hex(nav) || run.direction % YARD_AXES != YARD_SOUTH_EAST;
    if (!is_bearing ||
        !yard_cell_equal(yard_grid_moved(nav->layout, from, run.direction, run.length), level) ||
        !yard_cell_equal(yard_run_end(nav, from, run), to) ||
        yard_run_cost_sum(nav, from, run) == YARD_NO_WAY)
        return INT64_MAX;
    return yard_run_path_add_up(nav, from, &(yard_run_path){.runs = {&run, 1, 1}}).cost.fixed;
}

static int64_t leg_cost(const yard_nav_grid *nav, yard_zone_watch *zones, yard_cell from,
                        yard_cell to)
{
    const yard_link_edges *edges = &nav->link_edges;
    int64_t min = walk_cost(nav, from, to);
    bool is_walkable = min != INT64_MAX;
    const yard_segment line = {yard_plane_centre(nav->layout, from),
                               yard_plane_centre(nav->layout, to)};
    if (!yard_zone_watch_leg(zones, line, &is_walkable))
        return INT64_MAX;
    min = is_walkable ? min : INT64_MAX;
    yard_link_edge_span leaving = yard_link_edges_from(edges, from);
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (yard_cell_equal(edges->items[i].to, to) &&
            yard_link_edge_fixed_cost(&edges->items[i]) < min)
            min = yard_link_edge_fixed_cost(&edges->items[i]);
    return min;
}

yard_verdict yard_check_cells(const yard_nav_data *data, const yard_absolute_cell *cells,
                              size_t count, bool one_turn, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    yard_verdict verdict = {0};
    if (count > 0 && yard_nav_grid_reach(nav, cells[0], cells[0]) != YARD_OK)
        return verdict;
    yard_zone_watch zones = {0};
    if (one_turn && count > 0)
        zones = (yard_zone_watch){nav, .at = yard_nav_local(nav, cells[0])};
    for (; verdict.broken_at + 1 < count; verdict.broken_at++) {
        const yard_absolute_cell *leg = cells + verdict.broken_at;
        int64_t fixed =
            yard_nav_holds(nav, leg[1])
                ? leg_cost(nav, &zones, yard_nav_local(nav, leg[0]), yard_nav_local(nav, leg[1]))
                : INT64_MAX;
        if (fixed == INT64_MAX || !yard_meter(stop, LEG_NS + (size_t)(abs(leg[1].x - leg[0].x) +
                                                                      abs(leg[1].y - leg[0].y))))
            return verdict;
        verdict.cost += yard_fixed_to_real((yard_fixed_cost){fixed});
    }
    verdict.is_valid = true;
    return verdict;
}
