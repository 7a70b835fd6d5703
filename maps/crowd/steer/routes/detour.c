#include "maps/crowd/steer/routes/detour.h"

enum { REACH_NS = 2000 };

/* Sets *place to that of a node, and returns whether it is open on the grid. */
static bool find_open_place(const search *work, const yard_nav_grid *grid, uint32_t number,
                            yard_cell *place)
{
    *place = yard_lattice_place_of(work->lattice, node_at(work, number)->cell);
    return !node_at(work, number)->is_fine && yard_nav_cost_anywhere(grid, *place);
}

/* The first flooded place that can be reached from where the search has last been. */
static bool find_goal(const search *work, const yard_nav_grid *grid, yard_cell *goal)
{
    const yard_route_search *shared = work->shared;
    yard_cell from;
    size_t left = shared->expanded.count;
    while (left > 0 && !find_open_place(work, grid, shared->expanded.items[left - 1], &from))
        left--;
    uint64_t tried = 0;
    for (size_t i = 0; left > 0 && i < shared->flooded.count && may_go_on(work, STEP_NS); i++) {
        if (!find_open_place(work, grid, shared->flooded.items[i], goal) ||
            yard_nav_component(grid, *goal) == tried)
            continue;
        tried = yard_nav_component(grid, *goal);
        yard_meter_only(work->space->crowd->stop, REACH_NS);
        if (yard_nav_grid_reach(grid, yard_nav_absolute(grid, from),
                                yard_nav_absolute(grid, *goal)) == YARD_OK)
            return true;
    }
    return false;
}

yard_status yard_detour_aim(const search *work, yard_guide *detour)
{
    yard_lattice_regions *regions = &work->shared->regions;
    /* With zones, the first guide is for the least radius that they leave. */
    const yard_nav_data *data =
        regions->is_found ? &regions->coarse.data : work->space->kind->routes;
    yard_cell goal;
    if (data == work->query->guide->data || !find_goal(work, data->grid, &goal))
        return YARD_OK;
    const yard_status status =
        regions->is_found ? yard_regions_open_routes(regions, work->lattice, &data) : YARD_OK;
    if (status == YARD_OK)
        yard_guide_aim(detour, data, (yard_goal){.to = yard_nav_absolute(data->grid, goal)});
    return status;
}
