/* Two passes over the components' cells: one finds how near each component comes, and the next
 * takes the cells that are that near. Distances are gaps, as base/grid.h has them. */
#include "maps/query/field/partial.h"

#include "maps/query/component_map.h"

enum { TILE_NS = 2000, COMPONENT_NS = 200, GAP_NS = 3 };

#define HAS_A_GOAL (-1)

typedef struct {
    yard_cell_set *goals;
    const yard_nav_grid *nav;
    const yard_cell *wanted;
    size_t wanted_count;
    yard_component_map nearest; /* for each component, its gap so far, or HAS_A_GOAL */
    yard_cell *close_by; /* those of `wanted` that can be nearest to a cell of the tile in hand */
    size_t close_count;
    yard_stop stop;
} scan;

static bool note_goal(void *context, yard_cell goal)
{
    scan *work = context;
    return yard_component_value(&work->nearest, yard_nav_component(work->nav, goal), HAS_A_GOAL);
}

/* Returns how near any cell of the tile can be. */
static int32_t find_close_by(scan *work, yard_rect cells)
{
    yard_grid grid = work->nav->layout;
    int32_t enough = INT32_MAX;
    for (const yard_cell *at = work->wanted; at < work->wanted + work->wanted_count; at++)
        enough = yard_min(enough, (int32_t)yard_gap_across_box(grid, *at, cells));
    int32_t min = INT32_MAX;
    work->close_count = 0;
    for (const yard_cell *at = work->wanted; at < work->wanted + work->wanted_count; at++) {
        int32_t gap = (int32_t)yard_gap_to_box(grid, *at, cells);
        min = yard_min(min, gap);
        if (gap <= enough)
            work->close_by[work->close_count++] = *at;
    }
    return min;
}

static int32_t distance_from(const scan *work, yard_cell cell)
{
    int32_t min = INT32_MAX;
    for (const yard_cell *at = work->close_by; at < work->close_by + work->close_count; at++)
        min = yard_min(min, (int32_t)yard_gap(work->nav->layout, *at, cell));
    return min;
}

static bool scan_tile(scan *work, yard_cell tile, bool takes_cells)
{
    const yard_nav_grid *nav = work->nav;
    const yard_nav_tile *own = yard_nav_tile_at(nav, tile);
    int32_t *nearest[YARD_NAV_TILE_CELLS]; /* by local component */
    int32_t farthest = HAS_A_GOAL;
    for (uint16_t local = 0; local < own->local_component_count; local++) {
        uint64_t component = yard_nav_component_in(nav, tile, local);
        nearest[local] = yard_component_value(&work->nearest, component, INT32_MAX);
        if (!nearest[local])
            return false;
        farthest = yard_max(farthest, *nearest[local]);
    }
    yard_rect cells = yard_tile_cells(tile);
    if (!yard_meter(work->stop, TILE_NS + (size_t)own->local_component_count * COMPONENT_NS +
                                    4 * work->wanted_count * GAP_NS))
        return false;
    if (farthest == HAS_A_GOAL || find_close_by(work, cells) > farthest)
        return true;
    for (int i = 0; i < YARD_TILE_CELLS; i++) {
        yard_cell cell = {cells.x + i % YARD_TILE, cells.y + i / YARD_TILE};
        uint16_t local = own->local_component[yard_cell_index_of(cell)];
        if (local >= own->local_component_count || *nearest[local] == HAS_A_GOAL)
            continue;
        if (!yard_meter(work->stop, (2 + work->close_count) * GAP_NS))
            return false;
        int32_t distance = distance_from(work, cell);
        *nearest[local] = yard_min(*nearest[local], distance);
        if (takes_cells && distance == *nearest[local] && !yard_cell_set_add(work->goals, cell))
            return false;
    }
    return true;
}

static yard_status scan_world(scan *work, bool takes_cells)
{
    for (yard_cell tile = {0, 0}; tile.y < work->nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < work->nav->world.width; tile.x++)
            if (!scan_tile(work, tile, takes_cells))
                return yard_failure(work->stop);
    }
    return YARD_OK;
}

/* A component whose links lead somewhere nearer needs no goal of its own. */
static bool follow_links(scan *work)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    int32_t *gaps = calloc(edges->component_count + 1, sizeof *gaps);
    bool ok = gaps != NULL;
    for (uint32_t i = 0; ok && i < edges->component_count; i++) {
        const int32_t *own = yard_component_value(&work->nearest, edges->components[i], INT32_MAX);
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

yard_status yard_goals_add_partial(yard_cell_set *goals, const yard_nav_grid *nav,
                                   const yard_cell *wanted, size_t wanted_count, yard_stop stop)
{
    scan work = {
        goals,       nav, wanted, wanted_count, .close_by = calloc(wanted_count, sizeof *wanted),
        .stop = stop};
    yard_status status =
        work.close_by && yard_cell_set_each(goals, nav->world, note_goal, &work, stop)
            ? scan_world(&work, false)
            : yard_failure(stop);
    if (status == YARD_OK)
        status = follow_links(&work) ? scan_world(&work, true) : yard_failure(stop);
    yard_component_map_clear(&work.nearest);
    free(work.close_by);
    return status;
}
