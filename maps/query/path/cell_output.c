#include "maps/query/path/cell_output.h"

#include "maps/nav/fixed_cost.h"

/* How many steps of a run can go by before a waypoint may be due. */
static int32_t stride_of(const yard_nav_grid *nav, yard_cell at, yard_run run)
{
    if (!yard_nav_has_ramps(nav))
        return run.length;
    return yard_nav_is_hex(nav) ? 1
                                : 1 + yard_nav_level_steps(nav, at, run.direction, run.length - 1);
}

/* Adds a run's points, and moves `at` to its end. */
static bool add_run(yard_path_scratch *scratch, const yard_nav_grid *nav, bool every_cell,
                    yard_cell *at, yard_run run)
{
    while (run.length > 0) {
        const int32_t stride = every_cell ? 1 : stride_of(nav, *at, run);
        *at = yard_nav_moved(nav, *at, run.direction, stride);
        run.length -= stride;
        const yard_absolute_cell point = yard_nav_absolute(nav, *at);
        if ((every_cell || run.length == 0 ||
             point.floor != scratch->points.items[scratch->points.count - 1].floor) &&
            !YARD_PUSH(scratch->points, point))
            return false;
    }
    return true;
}

static bool add_link(yard_path_scratch *scratch, const yard_nav_grid *nav, yard_cell *at,
                     const yard_link_edge *edge)
{
    *at = edge->to;
    return YARD_PUSH(scratch->links, (yard_path_link){edge->name, scratch->points.count - 1}) &&
           YARD_PUSH(scratch->points, yard_nav_absolute(nav, *at));
}

bool yard_output_cells(yard_path_scratch *scratch, const yard_nav_grid *nav, bool every_cell,
                       yard_cell start, yard_path *path)
{
    yard_cell at = start;
    scratch->points.count = scratch->links.count = 0;
    bool ok = YARD_PUSH(scratch->points, yard_nav_absolute(nav, at));
    for (size_t i = 0; ok && i < scratch->runs.runs.count; i++) {
        const yard_run run = scratch->runs.runs.items[i];
        ok = run.direction == YARD_LINK_EDGE
                 ? add_link(scratch, nav, &at, &nav->link_edges.items[run.length])
                 : add_run(scratch, nav, every_cell, &at, run);
    }
    path->points = scratch->points.items;
    path->point_count = scratch->points.count;
    path->links = scratch->links.items;
    path->link_count = scratch->links.count;
    return ok;
}
