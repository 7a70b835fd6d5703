/* The points of a path as a job gives them: in its coordinates, with its ends as they were asked
 * for and, if the world has heights, on the ground. */
#pragma once
#include "maps/query/path/path.h"
#include "maps/world/drape.h"
#include "workers/jobs/op.h"

typedef struct {
    size_t count;
    const yard_path *path;
    const yard_world_units *world;
    const yard_world_position *start, *goal; /* NULL unless it ends there */
    yard_draped_path draped;                 /* empty unless it has points of its own */
    size_t *link_starts;                     /* then among those */
} yard_route;

/* For a path that was found for one of the job's queries, and which it borrows. False after failing
 * the job. Close it either way. */
bool yard_route_open(yard_route *route, yard_job *job, size_t item, const yard_path_query *query,
                     const yard_path *path);
void yard_route_close(yard_route *route);

/* In cell coordinates, a cell is its own numbers. */
yard_world_position yard_route_point(const yard_route *route, size_t index);

/* If a point is the query's start or goal, that as it was given: the way through the plane would
 * change its last digits. Otherwise NULL. */
static inline const yard_world_position *yard_route_given(const yard_route *route, size_t index)
{
    return index == 0 && route->start  ? route->start
           : index + 1 == route->count ? route->goal
                                       : NULL;
}

/* The index of the point at which one of the path's links is taken. */
static inline size_t yard_route_link_start(const yard_route *route, size_t link)
{
    return route->link_starts ? route->link_starts[link] : route->path->links[link].at;
}
