/* From each point the line is stretched along the trail, by doubling and then halving, as far as it
 * will go. Then the points that a longer line can do without are dropped. */
#include "maps/motion/smooth.h"

#include <stdlib.h>

#include "maps/search/price.h"

enum { FARTHEST_SKIP = 16 };

typedef struct {
    yard_point point;
    double cost;      /* from the start of the walk */
    uint32_t dearest; /* of the cells since the point before, both included */
} station;

typedef YARD_ARRAY(station) walk;

/* Whether a line can stand for the walk between two of its points. */
static bool can_join(const yard_view *view, const station *from, const station *to, yard_line *line)
{
    uint32_t dearest = 0;
    for (const station *at = from + 1; at <= to; at++)
        dearest = at->dearest > dearest ? at->dearest : dearest;
    *line = yard_line_measure(view, from->point, to->point, dearest);
    return line->cost <= (to->cost - from->cost) * (1 + 1e-9);
}

static size_t stretch_from(const yard_view *view, const walk *points, size_t first, yard_line *line)
{
    const station *from = &points->items[first];
    size_t reached = 1;
    size_t failed = points->count - first;
    *line = (yard_line){from[1].cost - from->cost, from[1].dearest};
    for (size_t steps = failed - 1; steps > reached;
         steps = 2 * reached < failed ? 2 * reached : (reached + failed) / 2) {
        yard_line tried;
        if (can_join(view, from, from + steps, &tried)) {
            reached = steps;
            *line = tried;
        } else {
            failed = steps;
        }
    }
    return first + reached;
}

static size_t skip_from(const yard_view *view, const walk *points, size_t first, yard_line *line)
{
    const station *from = &points->items[first];
    for (size_t last = first + FARTHEST_SKIP < points->count ? first + FARTHEST_SKIP
                                                             : points->count - 1;
         last > first + 1; last--)
        if (can_join(view, from, &points->items[last], line))
            return last;
    *line = (yard_line){from[1].cost - from->cost, from[1].dearest};
    return first + 1;
}

/* Keeps only the points that `next` leads to. Returns whether any went. */
static bool thin(const yard_view *view, walk *points,
                 size_t (*next)(const yard_view *, const walk *, size_t, yard_line *))
{
    size_t kept = 0;
    station last = points->items[0];
    for (size_t at = 0; at + 1 < points->count;) {
        yard_line line;
        at = next(view, points, at, &line);
        points->items[kept++] = last;
        last = (station){points->items[at].point, last.cost + line.cost, line.dearest};
    }
    points->items[kept++] = last;
    bool has_shrunk = kept < points->count;
    points->count = kept;
    return has_shrunk;
}

static bool add_walk(const yard_view *view, walk *points, uint32_t hop, yard_polyline *path)
{
    thin(view, points, stretch_from);
    while (thin(view, points, skip_from))
        continue;
    for (size_t i = 0; i < points->count; i++)
        if (!YARD_PUSH(*path, (yard_bend){points->items[i].point, i == 0 ? hop : YARD_WALKED}))
            return false;
    return true;
}

static bool add_steps(const yard_view *view, walk *points, yard_cell at, yard_run run)
{
    for (int32_t i = 0; i < run.length; i++) {
        uint32_t costs[2] = {yard_view_cost(view, at)};
        at = yard_cell_moved(at, run.direction, 1);
        costs[1] = yard_view_cost(view, at);
        double cost = points->items[points->count - 1].cost +
                      (costs[0] + costs[1]) * (yard_is_diagonal(run.direction) ? M_SQRT2 : 1) / 2;
        if (!YARD_PUSH(*points, (station){yard_centre_of(at), cost, costs[costs[1] > costs[0]]}))
            return false;
    }
    return true;
}

bool yard_smooth(const yard_view *view, yard_cell from, const yard_trail *trail,
                 yard_polyline *path)
{
    walk points = {0};
    uint32_t hop = YARD_WALKED;
    path->count = 0;
    bool ok = YARD_PUSH(points, (station){.point = yard_centre_of(from)});
    for (size_t i = 0; ok && i < trail->runs.count; i++) {
        yard_run run = trail->runs.items[i];
        ok = run.direction == YARD_HOP ? add_walk(view, &points, hop, path)
                                       : add_steps(view, &points, from, run);
        from = yard_run_end(view, from, run);
        if (run.direction == YARD_HOP) {
            hop = (uint32_t)run.length;
            points.items[0] = (station){.point = yard_centre_of(from)};
            points.count = 1;
        }
    }
    ok = ok && add_walk(view, &points, hop, path);
    free(points.items);
    return ok;
}

static double walk_cost(const yard_view *view, yard_point from, yard_point to)
{
    if (yard_view_is_even(view))
        return yard_distance(from, to) * view->regions->cheapest;
    double cost = yard_line_measure(view, from, to, UINT32_MAX).cost;
    if (yard_view_charges_entry(view))
        cost += ((double)yard_view_cost(view, yard_cell_under(to)) -
                 yard_view_cost(view, yard_cell_under(from))) /
                2;
    return cost;
}

double yard_polyline_cost(const yard_view *view, const yard_polyline *path)
{
    double cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        const yard_bend *to = &path->items[i];
        cost += to->hop == YARD_WALKED ? walk_cost(view, to[-1].point, to->point)
                                       : view->hops.items[to->hop].cost;
    }
    return cost;
}
