#include "maps/query/path/trace.h"

#include "maps/nav/fixed_cost.h"
#include "maps/nav/place_walk.h"
#include "maps/nav/ramps_near.h"

enum { PLACE_NS = 20, COVERED_NS = 3, NAME_NS = 10 };

static bool add_place(yard_cell_list *trace, const yard_nav_grid *nav, yard_cell place,
                      yard_stop stop)
{
    if (!yard_rect_holds(yard_nav_cells(nav), place) ||
        (trace->count > 0 && yard_cell_equal(trace->items[trace->count - 1], place)))
        return true;
    return YARD_PUSH(*trace, place) && yard_meter(stop, PLACE_NS);
}

static bool trace_runs(yard_cell_list *trace, const yard_nav_grid *nav, const yard_run_path *path,
                       yard_cell at, yard_stop stop)
{
    for (size_t i = 0; i < path->runs.count; i++) {
        yard_run run = path->runs.items[i];
        yard_run step = run.direction == YARD_LINK_EDGE ? run : (yard_run){run.direction, 1};
        for (int32_t left = yard_run_steps(run); left > 0; left--) {
            at = yard_run_end(nav, at, step);
            if (!add_place(trace, nav, at, stop))
                return false;
        }
    }
    return true;
}

static bool trace_lines(yard_cell_list *trace, const yard_nav_grid *nav, const yard_polyline *path,
                        yard_stop stop)
{
    if (!add_place(trace, nav, yard_place_under(nav, path->items[0].point), stop))
        return false;
    for (size_t i = 1; i < path->count; i++) {
        const yard_bend *to = &path->items[i];
        yard_point from = to->link_edge == YARD_WALKED ? to[-1].point : to->point;
        yard_place_walk walk = yard_place_walk_begin(nav, (yard_segment){from, to->point});
        do {
            if (!add_place(trace, nav, walk.places.cell, stop))
                return false;
        } while (yard_place_walk_next(&walk));
    }
    return true;
}

bool yard_trace_path(yard_path_scratch *scratch, const yard_nav_grid *nav,
                     const yard_path_query *query, yard_cell start, yard_stop stop)
{
    yard_cell_list *trace = &scratch->trace;
    trace->count = 0;
    return yard_path_is_in_plane(query) ? trace_lines(trace, nav, &scratch->lines, stop)
                                        : add_place(trace, nav, start, stop) &&
                                              trace_runs(trace, nav, &scratch->runs, start, stop);
}

typedef struct {
    const yard_mask *mask;
    yard_cell corner;
} placed_mask;

typedef struct {
    const yard_nav_grid *nav;
    yard_path_scratch *scratch;
    yard_stop stop;
    yard_footprint footprint;
    /* Those of breached areas that the unit can cover from this tile, and has not yet. */
    YARD_ARRAY(placed_mask) masks;
    bool has_failed;
} breach_search;

static void note_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    breach_search *work = context;
    yard_meter_only(work->stop, PLACE_NS);
    if (yard_area_state_for(mask->feature, &work->nav->rules) == YARD_AREA_BREACHED)
        work->has_failed |= !YARD_PUSH(work->masks, (placed_mask){mask, corner});
}

/* Those of every floor on which the unit can cover a cell from this tile. */
static void find_masks(breach_search *work, yard_cell tile)
{
    const yard_nav_grid *nav = work->nav;
    const yard_tile_ramps *ramps = yard_nav_tile_at(nav, tile)->ramps;
    const yard_rect cells = yard_footprint_cover(&work->footprint, yard_tile_cells(tile));
    work->masks.count = 0;
    for (int32_t climb = ramps ? ramps->lowest : 0; climb <= (ramps ? ramps->highest : 0); climb++)
        yard_overlay_each(nav->layers->overlay, nav->world,
                          yard_rect_raised(nav->floors, cells, climb), note_mask, work);
}

static bool covers(const breach_search *work, yard_cell place, placed_mask area)
{
    const yard_floors floors = work->nav->floors;
    const int32_t climb = yard_floor_of(floors, area.corner) - yard_floor_of(floors, place);
    const yard_rect tile = yard_tile_cells(yard_tile_of(area.corner));
    for (int number = 0; number < yard_footprint_count(&work->footprint); number++) {
        const yard_cell part = yard_footprint_cell(&work->footprint, place, number);
        const yard_cell cell = yard_cell_raised(floors, part, climb);
        if (yard_rect_holds(tile, cell) &&
            area.mask->rows[cell.y - tile.y] >> (cell.x - tile.x) & 1 &&
            yard_cell_equal(yard_unit_cell(work->nav, place, part), cell))
            return true;
    }
    return false;
}

/* Areas that are entered at once go in order of name. */
static bool add_breach(breach_search *work, yard_breach added)
{
    yard_breach_list *list = &work->scratch->breaches;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, added.name) == 0)
            return true;
    if (!YARD_PUSH(*list, added))
        return false;
    yard_breach *slot = &list->items[list->count - 1];
    for (; slot > list->items && slot[-1].at.x == added.at.x && slot[-1].at.y == added.at.y &&
           slot[-1].at.floor == added.at.floor && strcmp(slot[-1].name, added.name) > 0;
         slot--)
        slot[0] = slot[-1];
    *slot = added;
    return true;
}

static bool breach_at(breach_search *work, yard_cell place)
{
    for (size_t i = work->masks.count; i-- > 0;) {
        placed_mask area = work->masks.items[i];
        if (!yard_meter(work->stop, (size_t)yard_footprint_count(&work->footprint) * COVERED_NS))
            return false;
        if (!covers(work, place, area))
            continue;
        work->masks.items[i] = work->masks.items[--work->masks.count];
        if (!add_breach(work, (yard_breach){area.mask->feature->name,
                                            yard_nav_absolute(work->nav, place)}) ||
            !yard_meter(work->stop, work->scratch->breaches.count * NAME_NS))
            return false;
    }
    return true;
}

bool yard_trace_breaches(yard_path_scratch *scratch, const yard_nav_grid *nav, yard_path *path,
                         yard_stop stop)
{
    breach_search work = {nav, scratch, stop, .has_failed = false};
    yard_footprint_make(&work.footprint, &nav->rules, nav->layout);
    scratch->breaches.count = 0;
    yard_cell tile = {-1, -1};
    for (size_t i = 0; !work.has_failed && i < scratch->trace.count; i++) {
        yard_cell place = scratch->trace.items[i];
        if (!yard_cell_equal(tile, yard_tile_of(place))) {
            tile = yard_tile_of(place);
            find_masks(&work, tile);
        }
        work.has_failed |= !breach_at(&work, place);
    }
    free(work.masks.items);
    path->breaches = scratch->breaches.items;
    path->breach_count = scratch->breaches.count;
    return !work.has_failed;
}
