/* Two passes over the components' cells: one finds how near each component comes, and the next
 * takes the cells that are that near. Distances are gaps, as grid.h has them. */
#include "maps/query/field/stranded.h"

#include <stdlib.h>

#include "maps/base/index.h"

#define HAS_A_GOAL (-1)

typedef struct {
    yard_index_entry entry;
    int32_t nearest; /* or HAS_A_GOAL */
} component;

typedef struct {
    yard_cell_set *goals;
    const yard_nav_grid *nav;
    const yard_cell *wanted;
    size_t wanted_count;
    yard_index components;
    yard_cell *close_by; /* those of `wanted` that can be nearest to a cell of the tile in hand */
    size_t close_count;
} row_computation;

/* NULL if memory ran out. */
static component *component_numbered(row_computation *work, uint64_t number)
{
    yard_hash key = yard_hash_of(&number, sizeof number);
    component *found = yard_index_find(&work->components, key);
    if (found)
        return found;
    found = malloc(sizeof *found);
    if (found) {
        *found = (component){.entry.key = key, .nearest = INT32_MAX};
        yard_index_add(&work->components, &found->entry);
    }
    return found;
}

static component *component_of(row_computation *work, yard_cell tile, uint16_t local_component)
{
    return component_numbered(work,
                              yard_component_tree_find(work->nav->component_tree, work->nav->world,
                                                       tile, local_component));
}

static bool note_goal(void *context, yard_cell goal)
{
    row_computation *work = context;
    yard_cell tile = yard_tile_of(goal);
    component *home = component_of(
        work, tile, yard_nav_tile_at(work->nav, tile)->local_component[yard_cell_index_of(goal)]);
    if (home)
        home->nearest = HAS_A_GOAL;
    return home != NULL;
}

/* Returns how near any cell of the tile can be. */
static int32_t find_close_by(row_computation *work, yard_rect cells)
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

static int32_t distance_from(const row_computation *work, yard_cell cell)
{
    int32_t min = INT32_MAX;
    for (const yard_cell *at = work->close_by; at < work->close_by + work->close_count; at++)
        min = yard_min(min, (int32_t)yard_gap(work->nav->layout, *at, cell));
    return min;
}

static bool row_computation_tile(row_computation *work, yard_cell tile, bool takes_cells)
{
    const yard_nav_tile *nav_tile = yard_nav_tile_at(work->nav, tile);
    component *components[YARD_NAV_TILE_CELLS];
    int32_t farthest = HAS_A_GOAL;
    for (uint16_t local_component = 0; local_component < nav_tile->local_component_count;
         local_component++) {
        components[local_component] = component_of(work, tile, local_component);
        if (!components[local_component])
            return false;
        farthest = yard_max(farthest, components[local_component]->nearest);
    }
    yard_rect cells = yard_tile_cells(tile);
    if (farthest == HAS_A_GOAL || find_close_by(work, cells) > farthest)
        return true;
    for (int i = 0; i < YARD_TILE_CELLS; i++) {
        yard_cell cell = {cells.x + i % YARD_TILE, cells.y + i / YARD_TILE};
        uint16_t local_component = nav_tile->local_component[yard_cell_index_of(cell)];
        if (local_component >= nav_tile->local_component_count ||
            components[local_component]->nearest == HAS_A_GOAL)
            continue;
        int32_t distance = distance_from(work, cell);
        components[local_component]->nearest =
            yard_min(components[local_component]->nearest, distance);
        if (takes_cells && distance == components[local_component]->nearest &&
            !yard_cell_set_add(work->goals, cell))
            return false;
    }
    return true;
}

static yard_status row_computation_world(row_computation *work, bool takes_cells, yard_stop stop)
{
    for (yard_cell tile = {0, 0}; tile.y < work->nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < work->nav->world.width; tile.x++)
            if (!row_computation_tile(work, tile, takes_cells))
                return YARD_ERR_NOMEM;
        if (yard_stop_asked(stop))
            return YARD_STOPPED;
    }
    return YARD_OK;
}

/* A component whose links lead somewhere nearer needs no goal of its own. */
static bool follow_links(row_computation *work)
{
    const yard_link_edges *link_edges = &work->nav->link_edges;
    int32_t *nearest = calloc(link_edges->component_count + 1, sizeof *nearest);
    bool ok = nearest != NULL;
    for (uint32_t i = 0; ok && i < link_edges->component_count; i++) {
        const component *own = component_numbered(work, link_edges->components[i]);
        ok = own != NULL;
        nearest[i] = ok ? own->nearest : 0;
    }
    for (uint32_t from = 0; ok && from < link_edges->component_count; from++) {
        uint32_t to = 0;
        while (to < link_edges->component_count &&
               !(nearest[to] < nearest[from] && yard_link_edges_lead(link_edges, from, to)))
            to++;
        component *own = component_numbered(work, link_edges->components[from]);
        if (own && to < link_edges->component_count)
            own->nearest = HAS_A_GOAL;
    }
    free(nearest);
    return ok;
}

yard_status yard_goals_add_stranded(yard_cell_set *goals, const yard_nav_grid *nav,
                                    const yard_cell *wanted, size_t wanted_count, yard_stop stop)
{
    row_computation work = {goals, nav, wanted, wanted_count,
                            .close_by = calloc(wanted_count, sizeof *wanted)};
    yard_status status = YARD_ERR_NOMEM;
    if (work.close_by && yard_cell_set_each(goals, nav->world, note_goal, &work))
        status = row_computation_world(&work, false, stop);
    if (status == YARD_OK)
        status = follow_links(&work) ? row_computation_world(&work, true, stop) : YARD_ERR_NOMEM;
    yard_index_clear(&work.components, free);
    free(work.close_by);
    return status;
}
