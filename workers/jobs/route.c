#include "workers/jobs/route.h"

#include <stdlib.h>

#include "maps/base/meter.h"

/* The position that one of a query's cells was read from. Only queries have positions, so they are
 * listed in the order of the queries. */
static const yard_world_position *position_of(const yard_job *job, size_t item,
                                              const yard_path_query *query,
                                              const yard_absolute_cell *cell)
{
    const yard_unplaced *positions = job->units.unplaced.items;
    /* Most queries have two. */
    for (size_t i = 2 * item; i < 2 * item + 2 && i < job->units.unplaced.count; i++)
        if (positions[i].member == cell)
            return &positions[i].as_given;
    size_t first = 0;
    for (size_t end = job->units.unplaced.count; first < end;) {
        size_t middle = (first + end) / 2;
        if ((const char *)positions[middle].target < (const char *)query)
            first = middle + 1;
        else
            end = middle;
    }
    while (positions[first].member != cell)
        first++;
    return &positions[first].as_given;
}

/* Each walk between links by itself. */
static bool drape(yard_route *route, const yard_job *job)
{
    const yard_path *path = route->path;
    if (path->link_count > 0 && !(route->link_starts = calloc(path->link_count, sizeof(size_t))))
        return false;
    for (size_t link = 0, first = 0; link <= path->link_count; link++) {
        const size_t end = link < path->link_count ? path->links[link].at + 1 : path->point_count;
        const yard_absolute_point *points = path->plane_points + first;
        /* A large unit's centre may be on the corner of cells that have different ground. */
        const double start_height = first == 0 && route->start ? route->start->level
                                    : route->world->tie != 0
                                        ? yard_position_to_world(route->world, points[0]).level
                                        : NAN;
        if (!yard_drape(&route->draped, job->world.snapshot, points, end - first, start_height,
                        job->spec.stop))
            return false;
        if (link < path->link_count)
            route->link_starts[link] = route->draped.points.count - 1;
        first = end;
    }
    route->count = route->draped.points.count;
    return true;
}

bool yard_route_open(yard_route *route, yard_job *job, size_t item, const yard_path_query *query,
                     const yard_path *path)
{
    const yard_goal *goal = &query->goal;
    *route = (yard_route){path->point_count, path, .world = yard_job_units(job)};
    if (path->starts_at_position)
        route->start = position_of(job, item, query, &query->from);
    if (path->ends_at_position)
        route->goal =
            position_of(job, item, query, goal->cells ? &goal->cells[path->goal] : &goal->to);
    return !route->world || !route->world->up || !yard_path_is_in_plane(query) ||
           path->point_count == 0 || drape(route, job) ||
           yard_job_check(job, yard_failure(job->spec.stop));
}

void yard_route_close(yard_route *route)
{
    yard_draped_path_free(&route->draped);
    free(route->link_starts);
}

static yard_world_position point_found(const yard_route *route, size_t index)
{
    const yard_world_units *world = route->world;
    if (route->draped.points.count > 0) {
        const yard_draped_point *draped = &route->draped.points.items[index];
        return (yard_world_position){yard_point_to_world(world, draped->point), draped->height};
    }
    if (route->path->plane_points)
        return yard_position_to_world(world, route->path->plane_points[index]);
    const yard_absolute_cell cell = route->path->points[index];
    return world ? yard_cell_to_world(world, cell)
                 : (yard_world_position){{cell.x, cell.y}, cell.floor};
}

yard_world_position yard_route_point(const yard_route *route, size_t index)
{
    const yard_world_position *given = yard_route_given(route, index);
    if (given && !route->world->up)
        return *given;
    yard_world_position position = point_found(route, index);
    position.point = given ? given->point : position.point;
    return position;
}
