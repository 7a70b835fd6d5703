/* Points here are in axial coordinates, in which lines cross just where they do in the plane. They
 * are in sixths of a cell, so that every centre and corner is an integer and the tests are exact.
 * Cells are on the start's floor, wherever the line to them leads, until they become exits. */
#include "maps/search/escape.h"

#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/nav/ramps_near.h"
#include "maps/nav/surface_line.h"

enum { SIXTHS = 6, CELL_NS = 20, FENCE_NS = 3, LISTED_FENCE_NS = 200, WALKED_CELL_NS = 30 };

typedef struct {
    yard_escape *escape;
    const yard_nav_grid *nav;
    yard_cell start;
    int32_t floor;    /* of that */
    yard_point at;    /* the unit's local point */
    yard_point shift; /* of the unit from where it would be if it were placed on `start` */
    yard_rect window; /* the cells whose fences are listed */
    bool is_by_ramp;  /* one may be among those, and so they are listed on every floor */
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

static yard_fence_edge edge_between(const exit_search *search, yard_cell one, yard_cell other,
                                    int32_t floor)
{
    yard_point centre = point_of(search, one);
    yard_point across = yard_point_minus(point_of(search, other), centre);
    yard_point middle = yard_point_plus(centre, across, 0.5);
    yard_point half =
        yard_nav_is_hex(search->nav)
            ? (yard_point){(across.x + 2 * across.y) / 6, -(2 * across.x + across.y) / 6}
            : yard_point_times(yard_point_turned(across), 0.5);
    return (yard_fence_edge){{yard_point_plus(middle, half, 1), yard_point_minus(middle, half)},
                             floor};
}

/* It ends in the real cell that a part of the unit is over. */
static yard_surface_walk walk_to_part(const exit_search *search, yard_cell part)
{
    const yard_nav_grid *nav = search->nav;
    const yard_segment line = {yard_unit_centre_at(nav, search->at),
                               yard_plane_centre(nav->layout, part)};
    yard_surface_walk walk = yard_surface_walk_from(
        nav->walls, yard_cell_under_centre(nav, search->at), yard_line_level(nav, line));
    yard_surface_walk_to(&walk, 1);
    return walk;
}

static bool is_over_floor(const exit_search *search, yard_cell part, int32_t floor)
{
    return !search->is_by_ramp ||
           yard_floor_of(search->nav->floors, walk_to_part(search, part).cell) == floor;
}

static void add_fences(void *context, const yard_mask *mask, yard_cell corner)
{
    exit_search *search = context;
    if (mask->feature->traits.kind != YARD_FENCE || mask->feature->traits.fence.is_ramp ||
        !yard_feature_acts_on(mask->feature, search->nav->rules.profile))
        return;
    const int32_t floor = yard_floor_of(search->nav->floors, corner);
    corner = yard_cell_on_floor(search->nav->floors, corner, search->floor);
    for (int y = 0; y < YARD_TILE; y++) {
        for (uint32_t rest = mask->rows[y]; rest; rest &= rest - 1) {
            yard_cell cell = {corner.x + __builtin_ctz(rest), corner.y + y};
            yard_cell beyond = yard_cell_moved(cell, mask->axis, 1);
            if (!yard_rect_holds(search->window, cell))
                continue;
            search->straddles |=
                covers(search, cell) && covers(search, beyond) &&
                (is_over_floor(search, cell, floor) || is_over_floor(search, beyond, floor));
            search->has_failed |=
                !YARD_PUSH(search->escape->fences, edge_between(search, cell, beyond, floor));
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
    search->is_by_ramp = yard_nav_has_ramp_in(nav->walls, search->window);
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        if (floor == search->floor || search->is_by_ramp)
            yard_overlay_each(nav->layers->overlay, nav->world,
                              yard_rect_raised(nav->floors, search->window, floor - search->floor),
                              add_fences, search);
    search->has_failed |= !yard_meter(search->stop, escape->fences.count * LISTED_FENCE_NS);
    if (escape->fences.count > 1)
        qsort(escape->fences.items, escape->fences.count, sizeof(yard_fence_edge), nearest_first);
}

/* Whether a walk is on a floor just before or just after a share of its way. */
static bool passes_floor(yard_surface_walk walk, double share, int32_t floor)
{
    const double hair = 1e-6;
    yard_surface_walk_to(&walk, share - hair);
    const yard_cell before = walk.cell;
    yard_surface_walk_to(&walk, share + hair);
    return yard_floor_of(walk.nav->floors, before) == floor ||
           yard_floor_of(walk.nav->floors, walk.cell) == floor;
}

/* Touching a fence's end counts, as it does for a diagonal step. Starting on a fence does not. By a
 * ramp, `walk` is at the start of the same line; elsewhere it is NULL. */
static bool crosses_fence(exit_search *search, yard_point from, yard_point way,
                          const yard_surface_walk *walk)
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
        if (side == 0 || yard_cross(way, a) * yard_cross(way, b) > 0 ||
            side * yard_cross(yard_point_minus(a, way), yard_point_minus(b, way)) > 0)
            continue;
        if (!walk || passes_floor(*walk, side / yard_cross(way, yard_point_minus(b, a)),
                                  search->escape->fences.items[i].floor))
            return true;
        yard_meter_only(search->stop, (size_t)walk->level.length * WALKED_CELL_NS);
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
    if (search->is_by_ramp)
        return false;
    for (size_t i = 0; i < 2 * search->escape->fences.count; i++) {
        yard_point end = yard_point_minus(search->escape->fences.items[i / 2].ends[i % 2], centre);
        yard_point past = yard_point_times(yard_unit(end), far);
        for (int side = -1; side <= 1; side += 2)
            if (!crosses_fence(
                    search, centre,
                    yard_point_plus(past, yard_point_turned(yard_unit(end)), side * aside), NULL))
                return false;
    }
    return search->escape->fences.count > 0;
}

static bool part_can_move(exit_search *search, yard_cell part, yard_point way)
{
    if (!search->is_by_ramp)
        return !crosses_fence(search, point_of(search, part), way, NULL);
    const yard_grid grid = search->nav->layout;
    const yard_surface_walk to_part = walk_to_part(search, part);
    const yard_point from = yard_plane_centre(grid, part);
    yard_surface_walk walk = yard_surface_walk_from(
        search->nav->walls, to_part.cell,
        (yard_segment){from,
                       yard_point_plus(from, yard_plane_from_axial(grid, way), 1.0 / SIXTHS)});
    if (to_part.is_closed) /* it has to come back through that */
        return true;
    if (crosses_fence(search, point_of(search, part), way, &walk))
        return false;
    yard_surface_walk_to(&walk, 1);
    return !walk.is_closed;
}

/* No cell of a large unit may cross a fence. If one already runs through the unit, some of its
 * cells have to, so it leaves on the side that its centre is on. */
static bool can_leave_for(exit_search *search, yard_cell exit)
{
    const yard_nav_grid *nav = search->nav;
    int32_t rings = yard_nav_unit_size(nav) - 1;
    yard_point way = yard_point_minus(point_of(search, exit), search->shift);
    yard_surface_walk walk; /* unused away from ramps */
    if (search->is_by_ramp)
        walk = yard_centre_walk_begin(
            nav, (yard_segment){search->at, yard_plane_centre(nav->layout, exit)});
    if (crosses_fence(search, unit_centre(search), way, search->is_by_ramp ? &walk : NULL))
        return false;
    if (rings == 0 || search->straddles ||
        (search->escape->fences.count == 0 && !search->is_by_ramp))
        return true;
    yard_rect box = yard_rect_grown(yard_rect_of(search->start), rings);
    for (yard_cell at = {0, box.y}; at.y < box.y + box.height; at.y++)
        for (at.x = box.x; at.x < box.x + box.width; at.x++)
            if (covers(search, at) && !part_can_move(search, at, way))
                return false;
    return true;
}

/* Moves a place to the floor that the line to it leads to. False unless it is free there. */
static bool leads_to_free_place(exit_search *search, yard_cell *place)
{
    const yard_nav_grid *nav = search->nav;
    if (!search->is_by_ramp)
        return yard_nav_cost(nav, *place);
    bool may_be_free = false;
    for (int32_t floor = 0; !may_be_free && floor < nav->floors.count; floor++)
        may_be_free = yard_nav_cost(nav, yard_cell_on_floor(nav->floors, *place, floor));
    const double length =
        may_be_free ? yard_distance(search->at, yard_plane_centre(nav->layout, *place)) : 0;
    search->has_failed |=
        !yard_meter(search->stop, (size_t)(nav->floors.count + 2 * length) * WALKED_CELL_NS);
    return may_be_free && !search->has_failed && yard_line_reaches_place(nav, search->at, place);
}

/* Adds the cell to the exits if it is one, and no further than *min, which it updates. */
static void offer(exit_search *search, yard_cell cell, double gap, double *min)
{
    yard_cell exit = cell;
    if (gap > *min || !leads_to_free_place(search, &exit) || !can_leave_for(search, cell))
        return;
    if (gap < *min)
        search->escape->exits.count = 0;
    *min = gap;
    search->has_failed |= !YARD_PUSH(search->escape->exits, exit);
}

static void offer_nearest(exit_search *search)
{
    const yard_cell_list *cells = &search->escape->nearest.cells;
    for (size_t i = 0; i < cells->count; i++)
        cells->items[i] = yard_cell_on_floor(search->nav->floors, cells->items[i], search->floor);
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
                             yard_nav_floor_cells(search->nav, search->floor));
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
    return find_exits(&(exit_search){.escape = escape,
                                     .nav = nav,
                                     .start = start,
                                     .floor = yard_floor_of(nav->floors, start),
                                     .at = yard_plane_centre(nav->layout, start),
                                     .stop = stop});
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
    const int32_t floor =
        yard_min(yard_max(yard_point_floor(nav, start), 0), nav->floors.count - 1);
    const yard_rect cells = yard_nav_floor_cells(nav, floor);
    exit_search search = {
        .escape = escape,
        .floor = floor,
        .at = start,
        .nav = nav,
        .stop = stop,
        .start = {yard_min(yard_max(own.x, 0), nav->bounds.width - 1),
                  yard_min(yard_max(own.y, cells.y), cells.y + cells.height - 1)}};
    search.shift = yard_point_times(
        yard_plane_to_axial(grid, yard_point_minus(inside, yard_plane_centre(grid, search.start))),
        SIXTHS);
    escape->exits.count = 0;
    yard_rect box = yard_rect_overlap(yard_rect_grown(yard_rect_of(own), 1), cells);
    list_fences(&search, cells_around(&search, 1));
    double min = INFINITY;
    for (yard_cell at = {0, box.y}; at.y < box.y + box.height; at.y++)
        for (at.x = box.x; at.x < box.x + box.width; at.x++)
            offer(&search, at, yard_distance(start, yard_plane_centre(grid, at)), &min);
    return escape->exits.count > 0 ? !search.has_failed : find_exits(&search);
}
