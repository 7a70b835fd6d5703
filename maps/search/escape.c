/* Points here are in axial coordinates, in which lines cross just where they do in the plane. They
 * are in sixths of a cell, so that every centre and corner is an integer and the tests are exact.
 */
#include "maps/search/escape.h"

#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/base/plane.h"

enum { SIXTHS = 6, CELL_NS = 20, FENCE_NS = 3, LISTED_FENCE_NS = 200 };

typedef struct {
    yard_escape *escape;
    const yard_nav_grid *nav;
    yard_cell start;
    yard_point shift; /* of the unit from where it would be if it were placed on `start` */
    yard_rect window; /* the cells whose fences are listed */
    bool straddles;   /* a fence runs through the unit */
    yard_stop stop;
    bool has_failed; /* it was stopped, or memory ran out */
} exit_search;

void yard_escape_clear(yard_escape *escape)
{
    free(escape->exits.items);
    free(escape->fences.items);
    yard_nearest_clear(&escape->nearest);
    *escape = (yard_escape){0};
}

static yard_point point_of(const exit_search *search, yard_cell cell)
{
    yard_cell offset = yard_grid_offset(search->nav->layout, search->start, cell);
    return (yard_point){SIXTHS * offset.x, SIXTHS * offset.y};
}

static bool covers(const exit_search *search, yard_cell cell)
{
    return yard_unit_covers(search->nav, search->start, cell);
}

static yard_fence_edge edge_between(const exit_search *search, yard_cell one, yard_cell other)
{
    yard_point centre = point_of(search, one);
    yard_point across = yard_point_minus(point_of(search, other), centre);
    yard_point middle = yard_point_plus(centre, across, 0.5);
    yard_point half =
        yard_nav_is_hex(search->nav)
            ? (yard_point){(across.x + 2 * across.y) / 6, -(2 * across.x + across.y) / 6}
            : yard_point_times(yard_point_turned(across), 0.5);
    return (yard_fence_edge){{yard_point_plus(middle, half, 1), yard_point_minus(middle, half)}};
}

static void add_fences(void *context, const yard_mask *mask, yard_cell corner)
{
    exit_search *search = context;
    if (mask->feature->traits.kind != YARD_FENCE || mask->feature->traits.fence.is_ramp ||
        !yard_feature_acts_on(mask->feature, search->nav->rules.profile))
        return;
    for (int y = 0; y < YARD_TILE; y++) {
        for (uint32_t rest = mask->rows[y]; rest; rest &= rest - 1) {
            yard_cell cell = {corner.x + __builtin_ctz(rest), corner.y + y};
            yard_cell beyond = yard_cell_moved(cell, mask->axis, 1);
            if (!yard_rect_holds(search->window, cell))
                continue;
            search->straddles |= covers(search, cell) && covers(search, beyond);
            search->has_failed |=
                !YARD_PUSH(search->escape->fences, edge_between(search, cell, beyond));
        }
    }
}

static int nearest_first(const void *first, const void *second)
{
    yard_point a = ((const yard_fence_edge *)first)->ends[0];
    yard_point b = ((const yard_fence_edge *)second)->ends[0];
    return (yard_dot(a, a) > yard_dot(b, b)) - (yard_dot(a, a) < yard_dot(b, b));
}

/* Lists those that the unit could meet on its way to any of some cells. The nearest come first, as
 * they hide the most. */
static void list_fences(exit_search *search, yard_rect exits)
{
    const yard_nav_grid *nav = search->nav;
    yard_escape *escape = search->escape;
    search->window = yard_rect_grown(yard_rect_around(exits, yard_rect_of(search->start)),
                                     yard_nav_unit_size(nav) + 1);
    escape->fences.count = 0;
    yard_overlay_each(nav->layers->overlay, nav->world, search->window, add_fences, search);
    search->has_failed |= !yard_meter(search->stop, escape->fences.count * LISTED_FENCE_NS);
    if (escape->fences.count > 1)
        qsort(escape->fences.items, escape->fences.count, sizeof(yard_fence_edge), nearest_first);
}

/* Touching a fence's end counts, as it does for a diagonal step. Starting on a fence does not. */
static bool crosses_fence(exit_search *search, yard_point from, yard_point way)
{
    search->has_failed |=
        !yard_meter(search->stop, CELL_NS + search->escape->fences.count * FENCE_NS);
    if (search->has_failed)
        return true;
    for (size_t i = 0; i < search->escape->fences.count; i++) {
        const yard_point *ends = search->escape->fences.items[i].ends;
        yard_point a = yard_point_minus(ends[0], from);
        yard_point b = yard_point_minus(ends[1], from);
        double side = yard_cross(a, b);
        if (side != 0 && yard_cross(way, a) * yard_cross(way, b) <= 0 &&
            side * yard_cross(yard_point_minus(a, way), yard_point_minus(b, way)) <= 0)
            return true;
    }
    return false;
}

static yard_point unit_centre(const exit_search *search)
{
    int32_t rings = yard_nav_is_hex(search->nav) ? 0 : yard_nav_unit_size(search->nav) - 1;
    return yard_point_plus(search->shift, (yard_point){1, 1}, rings * SIXTHS / 2.0);
}

/* Whether the listed fences bar every direction. Any that is open has one just past a fence's end.
 */
static bool is_fenced_in(exit_search *search)
{
    const double far = 1e4;
    const double aside = 1e-3;
    yard_point centre = unit_centre(search);
    for (size_t i = 0; i < 2 * search->escape->fences.count; i++) {
        yard_point end = yard_point_minus(search->escape->fences.items[i / 2].ends[i % 2], centre);
        yard_point past = yard_point_times(yard_unit(end), far);
        for (int side = -1; side <= 1; side += 2)
            if (!crosses_fence(
                    search, centre,
                    yard_point_plus(past, yard_point_turned(yard_unit(end)), side * aside)))
                return false;
    }
    return search->escape->fences.count > 0;
}

/* No cell of a large unit may cross a fence. If one already runs through the unit, some of its
 * cells have to, so it leaves on the side that its centre is on. */
static bool can_leave_for(exit_search *search, yard_cell exit)
{
    int32_t rings = yard_nav_unit_size(search->nav) - 1;
    yard_point way = yard_point_minus(point_of(search, exit), search->shift);
    if (crosses_fence(search, unit_centre(search), way))
        return false;
    if (rings == 0 || search->straddles || search->escape->fences.count == 0)
        return true;
    yard_rect box = yard_rect_grown(yard_rect_of(search->start), rings);
    for (yard_cell at = {0, box.y}; at.y < box.y + box.height; at.y++)
        for (at.x = box.x; at.x < box.x + box.width; at.x++)
            if (covers(search, at) && crosses_fence(search, point_of(search, at), way))
                return false;
    return true;
}

/* Adds the cell to the exits if it is one, and no further than *min, which it updates. */
static void offer(exit_search *search, yard_cell cell, double gap, double *min)
{
    if (gap > *min || !yard_nav_cost(search->nav, cell) || !can_leave_for(search, cell))
        return;
    if (gap < *min)
        search->escape->exits.count = 0;
    *min = gap;
    search->has_failed |= !YARD_PUSH(search->escape->exits, cell);
}

static void offer_nearest(exit_search *search)
{
    const yard_cell_list *cells = &search->escape->nearest.cells;
    qsort(cells->items, cells->count, sizeof(yard_cell), yard_in_reading_order);
    yard_rect box = {0};
    for (size_t i = 0; i < cells->count; i++)
        box = yard_rect_around(box, yard_rect_of(cells->items[i]));
    list_fences(search, box);
    double min = INFINITY;
    for (size_t i = 0; i < cells->count; i++)
        offer(search, cells->items[i], 0, &min);
}

static yard_rect cells_around(const exit_search *search, int32_t distance)
{
    return yard_rect_overlap(yard_rect_grown(yard_rect_of(search->start), distance),
                             yard_nav_cells(search->nav));
}

static void offer_within(exit_search *search, int32_t distance)
{
    yard_rect box = cells_around(search, distance);
    list_fences(search, box);
    double min = (double)distance * distance;
    for (yard_cell at = {0, box.y}; at.y < box.y + box.height; at.y++)
        for (at.x = box.x; at.x < box.x + box.width; at.x++)
            offer(search, at, (double)yard_gap(search->nav->layout, search->start, at), &min);
}

static bool find_exits(exit_search *search)
{
    yard_escape *escape = search->escape;
    if (!yard_nearest_find(&escape->nearest, search->nav,
                           &(yard_nearest_query){
                               .centres = &search->start, .centre_count = 1, .stop = search->stop}))
        return false;
    if (escape->nearest.cells.count == 0)
        return true;
    offer_nearest(search);
    for (int32_t distance = 2;
         !search->has_failed && escape->exits.count == 0 && distance <= YARD_MAX_ESCAPE_DISTANCE;
         distance *= 2) {
        offer_within(search, distance);
        if (escape->exits.count == 0 && is_fenced_in(search)) {
            /* No cell within those fences is further than this. */
            int32_t farthest = 2 * (distance + yard_nav_unit_size(search->nav) + 2);
            offer_within(search, yard_min(farthest, YARD_MAX_ESCAPE_DISTANCE));
            break;
        }
    }
    return !search->has_failed;
}

bool yard_escape_from_cell(yard_escape *escape, const yard_nav_grid *nav, yard_cell start,
                           yard_stop stop)
{
    escape->exits.count = 0;
    return find_exits(&(exit_search){.escape = escape, .nav = nav, .start = start, .stop = stop});
}

bool yard_escape_from_point(yard_escape *escape, const yard_nav_grid *nav, yard_point start,
                            yard_stop stop)
{
    /* A point on its cell's border is taken to be just inside, so that it has a side to keep to. */
    const double hair = 1e-9;
    const yard_grid grid = nav->layout;
    yard_cell own = yard_plane_cell(grid, start);
    yard_point inside =
        yard_point_plus(start, yard_point_minus(yard_plane_centre(grid, own), start), 2 * hair);
    exit_search search = {.escape = escape,
                          .nav = nav,
                          .stop = stop,
                          .start = {yard_min(yard_max(own.x, 0), nav->bounds.width - 1),
                                    yard_min(yard_max(own.y, 0), nav->bounds.height - 1)}};
    search.shift = yard_point_times(
        yard_plane_to_axial(grid, yard_point_minus(inside, yard_plane_centre(grid, search.start))),
        SIXTHS);
    escape->exits.count = 0;
    yard_rect box = yard_rect_overlap(yard_rect_grown(yard_rect_of(own), 1), yard_nav_cells(nav));
    list_fences(&search, cells_around(&search, 1));
    double min = INFINITY;
    for (yard_cell at = {0, box.y}; at.y < box.y + box.height; at.y++)
        for (at.x = box.x; at.x < box.x + box.width; at.x++)
            offer(&search, at, yard_distance(start, yard_plane_centre(grid, at)), &min);
    return escape->exits.count > 0 ? !search.has_failed : find_exits(&search);
}
