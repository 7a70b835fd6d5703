/* Dijkstra over the ramp steps near the goal, each of which is joined to all that start on the
 * floor where it ends. */
#include "maps/search/detour.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"

enum { MAX_STEPS = 2048, FIRST_REACH = 16, GAP_NS = 10, STEP_NS = 150 };

typedef struct {
    yard_cell from, to;
    int32_t floor; /* of `from` */
    int64_t gap;   /* from the box of the centres, as seen from above */
    double length; /* of the shortest way to `from` so far, and where that starts: */
    yard_cell centre;
} ramp;

typedef struct {
    const yard_nav_grid *nav;
    const yard_detour_query *query;
    yard_rect centres; /* on floor 0 */
    double best;
    YARD_ARRAY(ramp) ramps; /* those that are yet to be taken */
} search;

static bool add_ramp(void *context, yard_cell from, const yard_ramp_step *step)
{
    search *work = context;
    const yard_nav_grid *nav = work->nav;
    if (step->climb == YARD_CLOSED_SIDE ||
        (yard_is_diagonal(step->direction) && !yard_nav_is_hex(nav)))
        return true;
    const int64_t gap =
        yard_gap_to_box(nav->layout, yard_cell_on_floor(nav->floors, from, 0), work->centres);
    return yard_meter(work->query->stop, STEP_NS) &&
           YARD_PUSH(work->ramps,
                     (ramp){from, yard_ramp_step_end(nav, from, step),
                            yard_floor_of(nav->floors, from), gap, .length = INFINITY});
}

static int by_gap(const void *left, const void *right)
{
    const ramp *a = left;
    const ramp *b = right;
    if (a->gap != b->gap)
        return a->gap < b->gap ? -1 : 1;
    return yard_cell_equal(a->from, b->from) ? yard_cell_compare(a->to, b->to)
                                             : yard_cell_compare(a->from, b->from);
}

static bool list_ramps(search *work, int32_t reach)
{
    const yard_nav_grid *nav = work->nav;
    const yard_rect near =
        yard_rect_overlap(yard_rect_grown(work->centres, reach), yard_nav_floor_cells(nav, 0));
    work->ramps.count = 0;
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        if (!yard_nav_each_ramp(nav, yard_rect_raised(nav->floors, near, floor), add_ramp, work))
            return false;
    if (work->ramps.count > MAX_STEPS) {
        qsort(work->ramps.items, work->ramps.count, sizeof(ramp), by_gap);
        work->ramps.count = MAX_STEPS;
    }
    return true;
}

/* Goes on to the ramps of a cell's floor, from a way to that cell. */
static bool relax(search *work, yard_cell cell, double length, yard_cell centre)
{
    const int32_t floor = yard_floor_of(work->nav->floors, cell);
    for (size_t i = 0; i < work->ramps.count; i++) {
        ramp *next = &work->ramps.items[i];
        if (next->floor != floor)
            continue;
        const double offered = length + sqrt((double)yard_gap(work->nav->layout, cell, next->from));
        if (offered < next->length) {
            next->length = offered;
            next->centre = centre;
        }
    }
    return yard_meter(work->query->stop, work->ramps.count * GAP_NS);
}

static ramp take_nearest(search *work)
{
    ramp *best = work->ramps.items;
    for (size_t i = 1; i < work->ramps.count; i++)
        best = work->ramps.items[i].length < best->length ? &work->ramps.items[i] : best;
    const ramp taken = *best;
    *best = work->ramps.items[--work->ramps.count];
    return taken;
}

static bool take_ramps(search *work)
{
    bool ok = true;
    for (size_t i = 0; ok && i < work->query->centre_count; i++)
        ok = relax(work, work->query->centres[i], 0, work->query->centres[i]);
    while (ok && work->ramps.count > 0) {
        const ramp taken = take_nearest(work);
        if (taken.length + 1 >= work->best)
            break;
        const yard_detour detour = {taken.centre, taken.to, taken.length + 1};
        ok = work->query->visit(work->query->context, detour, &work->best) &&
             relax(work, detour.end, detour.length, detour.centre);
    }
    return ok;
}

bool yard_detours_each(const yard_nav_grid *nav, const yard_detour_query *query)
{
    search work = {nav, query, .best = query->best};
    for (size_t i = 0; i < query->centre_count; i++)
        work.centres = yard_rect_around(
            work.centres, yard_rect_of(yard_cell_on_floor(nav->floors, query->centres[i], 0)));
    bool ok = true;
    for (int32_t reach = FIRST_REACH, is_last = false; ok && !is_last; reach *= 2) {
        ok = list_ramps(&work, reach);
        is_last = work.ramps.count == MAX_STEPS ||
                  reach >= yard_max(nav->bounds.width, nav->bounds.height);
        ok = ok && take_ramps(&work);
        is_last |= work.best <= reach;
    }
    free(work.ramps.items);
    return ok;
}
