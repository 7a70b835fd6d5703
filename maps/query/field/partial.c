/* Passes over the components' cells find how near each component comes, and the last takes the
 * cells that are that near. Distances are gaps, as base/grid.h has them. Between floors they are
 * measured as nearest.h does for a `partial` path, but the work is shared among all the components.
 */
#include "maps/query/field/partial.h"

#include "maps/query/component_map.h"
#include "maps/search/detour.h"
#include "maps/search/floor_distance.h"
#include "maps/search/nearest.h"

enum { TILE_NS = 2000, EMPTY_TILE_NS = 10, COMPONENT_NS = 200, GAP_NS = 3, LINE_CELL_NS = 10 };

/* A detour goes by the centres of cells, so for each ramp it may be this much longer than a line.
 */
enum { RAMP_SLACK = 3 };

#define HAS_A_GOAL (-1)
#define OUT_OF_RANGE INT32_MAX

typedef YARD_ARRAY(yard_detour) detour_list;

typedef struct {
    yard_cell_set *goals;
    const yard_nav_grid *nav;
    const yard_cell *wanted;
    size_t wanted_count;
    yard_stop stop;
    detour_list sources;        /* the wanted cells, and then the ends of detours */
    yard_component_map nearest; /* for each component, its gap so far, or HAS_A_GOAL */
    bool is_from_above;         /* the wanted cells count on every floor */
    bool follows_lines;         /* from those of other floors */
    bool takes_cells;
    bool has_any_out_of_range;
    /* What can be nearest to a cell of the tile in hand: sources that are put on its floor, and
     * wanted cells of other floors. */
    detour_list close_by;
    yard_cell_list across;
} scan;

static bool note_goal(void *context, yard_cell goal)
{
    scan *work = context;
    return yard_component_value(&work->nearest, yard_nav_component(work->nav, goal), HAS_A_GOAL);
}

static int32_t lengthened(int64_t gap, double length)
{
    if (length == 0)
        return (int32_t)gap;
    const double rounding = 1e-9;
    const double total = fmax(length + sqrt((double)gap), 0);
    return (int32_t)fmin(total * total + rounding, OUT_OF_RANGE - 1);
}

/* No cell whose detour has this gap is nearer than that in a straight line. */
static int32_t shortened(const scan *work, int32_t gap)
{
    return gap == OUT_OF_RANGE ? gap : lengthened(gap, -RAMP_SLACK * work->nav->floors.count);
}

/* Returns how near any cell of the tile can be by way of the sources. */
static int32_t find_close_by(scan *work, yard_rect cells)
{
    const yard_nav_grid *nav = work->nav;
    const int32_t floor = yard_floor_of(nav->floors, (yard_cell){cells.x, cells.y});
    yard_detour *kept = work->close_by.items;
    size_t count = 0;
    int32_t enough = OUT_OF_RANGE;
    for (size_t i = 0; i < work->sources.count; i++) {
        yard_detour source = work->sources.items[i];
        if (work->is_from_above)
            source.end = yard_cell_on_floor(nav->floors, source.end, floor);
        else if (yard_floor_of(nav->floors, source.end) != floor)
            continue;
        enough = yard_min(
            enough, lengthened(yard_gap_across_box(nav->layout, source.end, cells), source.length));
        kept[count++] = source;
    }
    int32_t min = OUT_OF_RANGE;
    work->close_by.count = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t gap = lengthened(yard_gap_to_box(nav->layout, kept[i].end, cells), kept[i].length);
        min = yard_min(min, gap);
        if (gap <= enough)
            kept[work->close_by.count++] = kept[i];
    }
    return min;
}

static void find_across(scan *work, yard_rect cells, int32_t max_gap)
{
    const yard_nav_grid *nav = work->nav;
    const int32_t floor = yard_floor_of(nav->floors, (yard_cell){cells.x, cells.y});
    for (const yard_cell *at = work->wanted; at < work->wanted + work->wanted_count; at++)
        if (yard_floor_of(nav->floors, *at) != floor &&
            yard_gap_to_box(nav->layout, yard_cell_on_floor(nav->floors, *at, floor), cells) <=
                max_gap)
            work->across.items[work->across.count++] = *at;
}

/* It may be too high if it is over `max_gap`. */
static int32_t gap_of(const scan *work, yard_cell cell, int32_t max_gap)
{
    const yard_nav_grid *nav = work->nav;
    int32_t min = OUT_OF_RANGE;
    for (size_t i = 0; i < work->close_by.count; i++) {
        const yard_detour *source = &work->close_by.items[i];
        min = yard_min(min, lengthened(yard_gap(nav->layout, source->end, cell), source->length));
    }
    if (work->across.count == 0 || shortened(work, min) > max_gap)
        return min;
    for (size_t i = 0; i < work->across.count; i++) {
        const yard_cell from = work->across.items[i];
        const int32_t gap = (int32_t)yard_gap_from_above(nav, from, cell);
        if (gap < min && gap <= max_gap &&
            yard_meter(work->stop, (size_t)sqrt(gap) * LINE_CELL_NS) &&
            yard_line_leads(nav, from, cell))
            min = gap;
    }
    return min;
}

static bool scan_tile(scan *work, yard_cell tile)
{
    const yard_nav_grid *nav = work->nav;
    const yard_nav_tile *own = yard_nav_tile_at(nav, tile);
    if (own->local_component_count == 0)
        return yard_meter(work->stop, EMPTY_TILE_NS);
    int32_t *nearest[YARD_NAV_TILE_CELLS]; /* by local component */
    int32_t farthest = HAS_A_GOAL;
    for (uint16_t local = 0; local < own->local_component_count; local++) {
        uint64_t component = yard_nav_component_in(nav, tile, local);
        nearest[local] = yard_component_value(&work->nearest, component, OUT_OF_RANGE);
        if (!nearest[local])
            return false;
        farthest = yard_max(farthest, *nearest[local]);
    }
    yard_rect cells = yard_tile_cells(tile);
    if (!yard_meter(work->stop, TILE_NS + (size_t)own->local_component_count * COMPONENT_NS +
                                    4 * work->sources.count * GAP_NS))
        return false;
    if (farthest == HAS_A_GOAL)
        return true;
    work->has_any_out_of_range |= work->takes_cells && farthest == OUT_OF_RANGE;
    const int32_t min = find_close_by(work, cells);
    work->across.count = 0;
    if (work->follows_lines && shortened(work, min) <= farthest)
        find_across(work, cells, farthest);
    if (min == OUT_OF_RANGE || (min > farthest && work->across.count == 0))
        return true;
    for (int i = 0; i < YARD_TILE_CELLS; i++) {
        yard_cell cell = {cells.x + i % YARD_TILE, cells.y + i / YARD_TILE};
        uint16_t local = own->local_component[yard_cell_index_of(cell)];
        if (local >= own->local_component_count || *nearest[local] == HAS_A_GOAL)
            continue;
        int32_t gap = gap_of(work, cell, *nearest[local]);
        if (!yard_meter(work->stop, (2 + work->close_by.count + work->across.count) * GAP_NS))
            return false;
        *nearest[local] = yard_min(*nearest[local], gap);
        if (work->takes_cells && gap == *nearest[local] && !yard_cell_set_add(work->goals, cell))
            return false;
    }
    return true;
}

static bool scan_world(scan *work, bool follows_lines, bool takes_cells)
{
    work->follows_lines = follows_lines;
    work->takes_cells = takes_cells;
    for (yard_cell tile = {0, 0}; tile.y < work->nav->world.height; tile.y++)
        for (tile.x = 0; tile.x < work->nav->world.width; tile.x++)
            if (!scan_tile(work, tile))
                return false;
    return true;
}

/* A component whose links lead somewhere nearer needs no goal of its own. */
static bool follow_links(scan *work)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    int32_t *gaps = calloc(edges->component_count + 1, sizeof *gaps);
    bool ok = gaps != NULL;
    for (uint32_t i = 0; ok && i < edges->component_count; i++) {
        const int32_t *own =
            yard_component_value(&work->nearest, edges->components[i], OUT_OF_RANGE);
        ok = own != NULL;
        gaps[i] = ok ? *own : 0;
    }
    for (uint32_t from = 0; ok && from < edges->component_count; from++) {
        uint32_t to = 0;
        while (to < edges->component_count &&
               !(gaps[to] < gaps[from] && yard_link_edges_lead(edges, from, to)))
            to++;
        int32_t *own = yard_component_find(&work->nearest, edges->components[from]);
        if (own && to < edges->component_count)
            *own = HAS_A_GOAL;
        ok = yard_meter(work->stop, (size_t)to * GAP_NS);
    }
    free(gaps);
    return ok;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a callback */
static bool add_detour(void *context, yard_detour detour, double *best)
{
    (void)best;
    scan *work = context;
    return YARD_PUSH(work->sources, detour);
}

static int by_end_and_length(const void *left, const void *right)
{
    const yard_detour *a = left;
    const yard_detour *b = right;
    return yard_cell_equal(a->end, b->end) ? (a->length > b->length) - (a->length < b->length)
                                           : yard_cell_compare(a->end, b->end);
}

/* Adds to the sources the shortest detour to each cell on which any ends. */
static bool add_detours(scan *work)
{
    const yard_detour_query query = {work->wanted, work->wanted_count, INFINITY, add_detour,
                                     work,         work->stop};
    if (!yard_detours_each(work->nav, &query))
        return false;
    yard_detour *found = work->sources.items + work->wanted_count;
    const size_t count = work->sources.count - work->wanted_count;
    qsort(found, count, sizeof *found, by_end_and_length);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !yard_cell_equal(found[kept - 1].end, found[i].end))
            found[kept++] = found[i];
    work->sources.count = work->wanted_count + kept;
    return true;
}

/* Lines are slow to follow, so a pass without them first leaves few cells in doubt. */
static bool add_nearest(scan *work)
{
    const bool has_lines = yard_nav_has_ramps(work->nav) && !work->is_from_above;
    const bool ok =
        yard_cell_set_each(work->goals, work->nav->world, note_goal, work, work->stop) &&
        scan_world(work, false, false) && (!has_lines || scan_world(work, true, false)) &&
        follow_links(work) && scan_world(work, has_lines, true);
    yard_component_map_clear(&work->nearest);
    work->nearest = (yard_component_map){0};
    return ok;
}

yard_status yard_goals_add_partial(yard_cell_set *goals, const yard_nav_grid *nav,
                                   const yard_cell *wanted, size_t wanted_count, yard_stop stop)
{
    scan work = {goals, nav, wanted, wanted_count, .stop = stop};
    bool ok =
        YARD_RESERVE(work.across, wanted_count + 1) && YARD_RESERVE(work.sources, wanted_count + 1);
    for (size_t i = 0; ok && i < wanted_count; i++)
        ok = YARD_PUSH(work.sources, (yard_detour){.end = wanted[i]});
    ok = ok && (!yard_nav_has_ramps(nav) || add_detours(&work)) &&
         YARD_RESERVE(work.close_by, work.sources.count + 1) && add_nearest(&work);
    if (ok && work.has_any_out_of_range) {
        work.is_from_above = true;
        work.sources.count = wanted_count;
        ok = add_nearest(&work);
    }
    free(work.sources.items);
    free(work.close_by.items);
    free(work.across.items);
    return ok ? YARD_OK : yard_failure(stop);
}
