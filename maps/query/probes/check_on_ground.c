/* Checks a path whose points have heights in place of floors. */
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/world/ground.h"

enum { NS_PER_CELL = 10 };

typedef struct {
    const yard_nav_grid *nav;
    const yard_snapshot *world;
    yard_absolute_point *points;
    bool *is_followed; /* the leg to it arrives on its floor, and is no link */
} path_on_ground;

/* A height alone is not enough where floors meet, or over cells that have none. */
static void follow_leg(const path_on_ground *path, size_t end, double height)
{
    const yard_nav_grid *nav = path->nav;
    yard_absolute_point *point = &path->points[end];
    const yard_segment leg = {yard_point_local(nav, point[-1], true),
                              yard_point_local(nav, *point, true)};
    if (yard_cheapest_way(nav, leg, false) != YARD_WALKED)
        return;
    const yard_point arrival = yard_line_end(nav, leg.from, leg.to);
    const yard_absolute_point followed = {point->x, point->y,
                                          yard_point_absolute(nav, arrival, true).floor};
    if (followed.floor != point->floor) {
        const double slack = yard_snapshot_frame(path->world).cell_size;
        const double own = fabs(yard_ground_height(path->world, *point, height) - height);
        const double there = fabs(yard_ground_height(path->world, followed, height) - height);
        if (isnan(there) ? !yard_nav_cost_anywhere(nav->walls, yard_cell_under_centre(nav, arrival))
                         : there > own + slack)
            return;
        *point = followed;
    }
    path->is_followed[end] = true;
}

/* Those that only follow the ground would pass for bends, and their rounding would move the line.
 */
static size_t keep_bends(const path_on_ground *path, size_t count, yard_absolute_point *bends,
                         size_t *indexes)
{
    const double rounding = 2 * YARD_POINT_ROUNDING;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const yard_absolute_point *point = &path->points[i];
        if (i > 0 && i + 1 < count && path->is_followed[i] && path->is_followed[i + 1] &&
            yard_segment_gap((yard_segment){yard_point_coordinates(bends[kept - 1]),
                                            yard_point_coordinates(point[1])},
                             yard_point_coordinates(*point)) < rounding * rounding)
            continue;
        indexes[kept] = i;
        bends[kept++] = *point;
    }
    return kept;
}

static bool follow_legs(const path_on_ground *path, size_t count, const double *heights,
                        yard_stop stop)
{
    const yard_absolute_point *points = path->points;
    for (size_t i = 1; i < count && yard_nav_touches_point(path->nav, points[i - 1]) &&
                       yard_nav_touches_point(path->nav, points[i]);
         i++) {
        follow_leg(path, i, heights[i]);
        const double length =
            fabs(points[i].x - points[i - 1].x) + fabs(points[i].y - points[i - 1].y);
        if (!yard_meter(stop, (size_t)length * NS_PER_CELL + yard_ground_ns(path->world)))
            return false;
    }
    return true;
}

yard_status yard_check_on_ground(const yard_nav_data *data, yard_searcher *searcher,
                                 const yard_snapshot *world, const yard_points_check *check,
                                 const double *heights, yard_verdict *verdict)
{
    const size_t count = check->count;
    const path_on_ground path = {data->grid, world, calloc(2 * count, sizeof *path.points),
                                 calloc(count, sizeof(bool))};
    size_t *indexes = calloc(count, sizeof *indexes);
    yard_status status = path.points && path.is_followed && indexes ? YARD_OK : YARD_ERR_NOMEM;
    yard_points_check part = *check;
    if (status == YARD_OK) {
        memcpy(path.points, check->points, count * sizeof *path.points);
        status = follow_legs(&path, count, heights, searcher->stop) ? YARD_OK : YARD_STOPPED;
    }
    if (status == YARD_OK) {
        part.points = path.points + count;
        part.count = keep_bends(&path, count, path.points + count, indexes);
        status = yard_check_points(data, searcher, &part, verdict);
    }
    if (status < YARD_STOPPED && !verdict->is_valid && part.count < count) {
        /* With all its points, it may get further along the line that broke. */
        const size_t broken_at = indexes[verdict->broken_at];
        part.points = path.points;
        part.count = count;
        status = yard_check_points(data, searcher, &part, verdict);
        verdict->broken_at = verdict->broken_at > broken_at ? verdict->broken_at : broken_at;
    }
    free(path.points);
    free(path.is_followed);
    free(indexes);
    return status;
}
