#include "maps/search/nearest.h"

#include <stdlib.h>

#include "maps/search/detour.h"
#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum { TILE_NS = 8000, GAP_NS = 10, LINE_NS = 30, FIRST_RAMP_GAP = 32 * 32 };

typedef struct {
    yard_nearest_cells *found;
    const yard_nav_grid *nav;
    const yard_nearest_query *query;
    int32_t floor; /* whose cells it looks at */
} descent;

/* The centres that can be the nearest to a cell of some box: a stretch of `rivals`. Those of a box
 * inside it follow them. A search for the nearest cells takes one centre at a time. */
typedef struct {
    size_t first, end;
} rivals;

void yard_nearest_clear(yard_nearest_cells *found)
{
    free(found->cells.items);
    yard_reached_clear(&found->reached);
    free(found->rivals.items);
    *found = (yard_nearest_cells){0};
}

static yard_rect cells_of(const descent *work, yard_block columns)
{
    return yard_rect_raised(work->nav->floors, yard_block_cells(columns), work->floor);
}

/* Lowers the greatest gap of a box by a centre of another floor, which bounds only one cell. */
static int64_t gap_across_floors(const descent *work, yard_nearest_rival rival, yard_rect box,
                                 int64_t min)
{
    const yard_cell cell = {box.x, box.y};
    const int64_t gap = yard_gap_from_above(work->nav, rival.centre, cell);
    if (yard_rect_area(box) > 1 || gap >= min || !yard_is_free(work->nav, cell.x, cell.y))
        return min;
    yard_meter_only(work->query->stop, (size_t)sqrt((double)gap) * LINE_NS);
    return yard_line_leads_to_place(work->nav, rival.eye, cell) ? gap : min;
}

/* Lower is better. No cell of the box scores less. */
static inline int64_t score_of(const descent *work, rivals centres, yard_rect box)
{
    yard_grid grid = work->nav->layout;
    const yard_nearest_rival *items = work->found->rivals.items;
    if (!work->query->farthest)
        return yard_gap_to_box(grid, items[centres.first].centre, box);
    int64_t min = INT64_MAX;
    for (size_t i = centres.first; i < centres.end; i++) {
        int64_t gap = yard_floor_of(work->nav->floors, items[i].centre) == work->floor
                          ? yard_gap_across_box(grid, items[i].centre, box)
                          : gap_across_floors(work, items[i], box, min);
        min = gap < min ? gap : min;
    }
    return -min;
}

/* Keeps those that matter to a box of this score. False if it was stopped or memory ran out. */
static bool narrow(const descent *work, rivals *centres, yard_rect box, int64_t score)
{
    size_t count = centres->end - centres->first;
    yard_nearest_cells *found = work->found;
    if (count == 1)
        return true;
    if (!yard_meter(work->query->stop, 3 * count * GAP_NS) ||
        !YARD_RESERVE(found->rivals, centres->end + count))
        return false;
    yard_nearest_rival *items = found->rivals.items;
    rivals kept = {centres->end, centres->end};
    for (size_t i = centres->first; i < centres->end; i++)
        if (yard_gap_to_box(work->nav->layout,
                            yard_cell_on_floor(work->nav->floors, items[i].centre, work->floor),
                            box) <= -score)
            items[kept.end++] = items[i];
    *centres = kept;
    return true;
}

/* For a cell that can be reached, and whose score is no worse than the best so far. */
static bool offer(const descent *work, yard_cell cell, int64_t score)
{
    yard_nearest_cells *found = work->found;
    if (work->query->accepts && !work->query->accepts(work->query->context, cell))
        return true;
    if (score < found->gap || found->is_by_detour) {
        found->gap = score;
        found->cells.count = 0;
        found->is_by_detour = false;
    }
    return YARD_PUSH(found->cells, cell);
}

/* `wanted` is by local component, of the tile that holds the box. */
static bool search_box(const descent *work, const bool *wanted, rivals centres, yard_rect box,
                       int64_t score)
{
    yard_nearest_cells *found = work->found;
    if (yard_rect_area(box) == 1) {
        yard_cell cell = {box.x, box.y};
        uint16_t component = yard_nav_tile_at(work->nav, yard_tile_of(cell))
                                 ->local_component[yard_cell_index_of(cell)];
        return component == YARD_NO_LOCAL_COMPONENT || !wanted[component] ||
               offer(work, cell, score);
    }
    if (!narrow(work, &centres, box, score))
        return false;
    const int64_t scores[2] = {score_of(work, centres, yard_block_half(box, 0)),
                               score_of(work, centres, yard_block_half(box, 1))};
    for (int turn = 0, half = scores[1] < scores[0]; turn < 2 && scores[half] <= found->gap;
         turn++, half = !half)
        if (!search_box(work, wanted, centres, yard_block_half(box, half), scores[half]))
            return false;
    return true;
}

static bool search_tile(const descent *work, const yard_reached_block *at, rivals centres)
{
    const yard_rect box = cells_of(work, at->columns);
    const yard_nav_tile *tile =
        yard_nav_tile_at(work->nav, yard_tile_of((yard_cell){box.x, box.y}));
    bool wanted[YARD_NAV_TILE_CELLS];
    bool has_any = false;
    for (uint16_t component = 0; component < tile->local_component_count; component++)
        has_any |= wanted[component] =
            yard_reached_holds(&work->found->reached, at, work->floor, component);
    return !has_any || (yard_meter(work->query->stop, TILE_NS) &&
                        search_box(work, wanted, centres, box, score_of(work, centres, box)));
}

static bool search_block(const descent *work, const yard_reached_block *at, rivals centres)
{
    if (yard_block_is_tile(at->columns))
        return search_tile(work, at, centres);
    yard_nearest_cells *found = work->found;
    int64_t scores[2];
    for (int half = 0; half < 2; half++)
        scores[half] = score_of(work, centres, cells_of(work, yard_block_half(at->columns, half)));
    for (int turn = 0, half = scores[1] < scores[0]; turn < 2 && scores[half] <= found->gap;
         turn++, half = !half) {
        yard_reached_block next;
        if (!yard_reached_half(&found->reached, at, half, work->query->stop, &next))
            return false;
        rivals kept = centres;
        if (next.has_any && !(narrow(work, &kept, cells_of(work, next.columns), scores[half]) &&
                              search_block(work, &next, kept)))
            return false;
    }
    return true;
}

static bool search_floor(descent work, int32_t floor, const yard_cell *centres, size_t count)
{
    if (!YARD_RESERVE(work.found->rivals, count))
        return false;
    const yard_cell *eyes = work.query->farthest ? work.query->eyes : centres;
    for (size_t i = 0; i < count; i++)
        work.found->rivals.items[i] = (yard_nearest_rival){centres[i], eyes[i]};
    work.floor = floor;
    const yard_reached_block root = yard_reached_root(&work.found->reached);
    return search_block(&work, &root, (rivals){0, count});
}

/* From each centre, on the floor that is so many above its own. `empty` has a bit for each floor
 * that is known to have nothing. */
static bool search_level(descent work, int32_t climb, uint64_t *empty)
{
    const yard_floors floors = work.nav->floors;
    for (size_t i = 0; i < work.query->centre_count; i++) {
        const yard_cell centre = yard_cell_raised(floors, work.query->centres[i], climb);
        const int32_t floor = yard_floor_of(floors, work.query->centres[i]) + climb;
        if (floor < 0 || floor >= floors.count || *empty >> floor & 1)
            continue;
        if (!search_floor(work, floor, &centre, 1))
            return false;
        *empty |= (uint64_t)(work.found->cells.count == 0) << floor;
    }
    return true;
}

typedef struct {
    descent work;
    yard_cell centre;
} ramp_search;

static bool offer_if_reached(void *context, yard_cell cell)
{
    const ramp_search *search = context;
    const descent *work = &search->work;
    const int64_t gap = yard_gap_from_above(work->nav, search->centre, cell);
    const uint64_t component = gap <= work->found->gap ? yard_nav_component(work->nav, cell) : 0;
    const uint64_t from = work->query->from_component;
    return !component || (from && !yard_link_edges_join(&work->nav->link_edges, from, component)) ||
           offer(work, cell, gap);
}

/* Looks ever further, since what is near may end it. */
static bool search_across_ramps(descent work)
{
    const int64_t width = work.nav->bounds.width + work.nav->bounds.height;
    for (int64_t gap = FIRST_RAMP_GAP;; gap *= 4) {
        for (size_t i = 0; i < work.query->centre_count; i++) {
            ramp_search search = {work, work.query->centres[i]};
            if (!yard_meter(work.query->stop, TILE_NS) ||
                !yard_each_across_ramps(work.nav, (yard_viewpoint){.cell = search.centre},
                                        gap < work.found->gap ? gap : work.found->gap,
                                        offer_if_reached, &search, work.query->stop))
                return false;
        }
        if (gap >= work.found->gap || gap >= width * width)
            return true;
    }
}

typedef struct {
    descent work; /* its `found` is only for the floor beyond the ramp in hand */
    yard_nearest_cells *best;
    uint64_t empty;
} detour_search;

static bool look_beyond(void *context, yard_detour detour, double *best)
{
    const double rounding = 1e-9;
    detour_search *search = context;
    yard_nearest_cells *beyond = search->work.found;
    const int32_t floor = yard_floor_of(search->work.nav->floors, detour.end);
    const double rest = fmin(*best - detour.length, 2 * YARD_MAX_SIDE);
    beyond->cells.count = 0;
    beyond->gap = (int64_t)(rest * rest);
    if (!(search->empty >> floor & 1) && !search_floor(search->work, floor, &detour.end, 1))
        return false;
    search->empty |= (uint64_t)(beyond->cells.count == 0 && isinf(*best)) << floor;
    const double length = detour.length + sqrt((double)beyond->gap);
    if (beyond->cells.count == 0 || length > *best - rounding)
        return true;
    const yard_cell_list beaten = search->best->cells;
    search->best->cells = beyond->cells;
    beyond->cells = beaten;
    search->best->gap = (int64_t)(length * length + rounding);
    search->best->is_by_detour = true;
    search->best->detour_centre = detour.centre;
    *best = length;
    return true;
}

static bool search_by_detours(descent work, uint64_t *empty)
{
    const yard_nearest_query *query = work.query;
    yard_nearest_cells beyond = {0};
    detour_search search = {{&beyond, work.nav, .query = query}, work.found, *empty};
    const double best = work.found->cells.count > 0 ? sqrt((double)work.found->gap) : INFINITY;
    const bool ok =
        yard_reached_begin(&beyond.reached, work.nav, query->from_component) &&
        yard_detours_each(work.nav, &(yard_detour_query){query->centres, query->centre_count, best,
                                                         look_beyond, &search, query->stop});
    *empty = search.empty;
    yard_nearest_clear(&beyond);
    return ok;
}

static bool search_from_above(descent work, uint64_t *empty)
{
    yard_nearest_cells *found = work.found;
    for (int32_t turn = 2; turn < 2 * work.nav->floors.count; turn++) {
        const int64_t gap = found->gap;
        const size_t count = found->cells.count;
        if (!search_level(work, turn % 2 ? turn / 2 : -turn / 2, empty))
            return false;
        if (found->gap == gap)
            found->cells.count = count;
    }
    return true;
}

static bool find_nearest(descent work)
{
    const yard_nearest_cells *found = work.found;
    uint64_t empty = 0;
    bool ok = search_level(work, 0, &empty);
    if (ok && yard_nav_has_ramps(work.nav) && found->gap > 0) {
        ok = !work.query->is_partial || search_by_detours(work, &empty);
        /* Where no detour leads, no straight line does. */
        if (ok && (!work.query->is_partial || found->cells.count > 0))
            ok = search_across_ramps(work);
    }
    return ok && (found->cells.count > 0 || search_from_above(work, &empty));
}

bool yard_nearest_find(yard_nearest_cells *found, const yard_nav_grid *nav,
                       const yard_nearest_query *query)
{
    const descent work = {found, nav, .query = query};
    found->cells.count = 0;
    found->gap = INT64_MAX;
    found->is_by_detour = false;
    bool ok = yard_reached_begin(&found->reached, nav, query->from_component);
    if (!query->farthest)
        return ok && find_nearest(work);
    for (int32_t floor = 0; ok && query->centre_count > 0 && floor < nav->floors.count; floor++)
        ok = search_floor(work, floor, query->centres, query->centre_count);
    found->gap = llabs(found->gap);
    return ok;
}

yard_cell yard_nearest_first(const yard_nearest_cells *found)
{
    yard_cell first = found->cells.items[0];
    for (size_t i = 1; i < found->cells.count; i++)
        if (yard_cell_compare(found->cells.items[i], first) < 0)
            first = found->cells.items[i];
    return first;
}
