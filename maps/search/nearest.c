#include "maps/search/nearest.h"

#include <stdlib.h>

enum { TILE_NS = 2000, REGION_NS = 20 };

typedef struct {
    yard_nearest_cells *found;
    const yard_nav_grid *nav;
    const yard_nearest_query *query;
    yard_cell centre;
} descent;

/* A block on the way down. */
typedef struct {
    const yard_component_tree *component_tree;
    yard_block block;
    uint32_t place;    /* as in a component's number */
    size_t first_flag; /* each of its open regions has a flag: whether it is wanted */
} subtree;

void yard_nearest_clear(yard_nearest_cells *found)
{
    free(found->cells.items);
    free(found->flags.items);
    free(found->places.items);
    *found = (yard_nearest_cells){0};
}

/* Lower is better. No cell of the box scores less. */
static int64_t score_of(const descent *work, yard_rect box)
{
    yard_grid grid = work->nav->layout;
    if (!work->query->farthest)
        return yard_gap_to_box(grid, work->centre, box);
    return box.width == 1 ? -yard_gap_to_box(grid, work->centre, box)
                          : -yard_gap_across_box(grid, work->centre, box);
}

static bool is_wanted(const descent *work, const subtree *at, uint32_t region)
{
    if (!work->query->from_component)
        return true;
    if (at->place > 1 && region < at->component_tree->open_count)
        return work->found->flags.items[at->first_flag + region];
    return yard_link_edges_join(&work->nav->link_edges, work->query->from_component,
                                (uint64_t)at->place << 32 | region);
}

static bool encloses_wanted_component(const descent *work, uint32_t place)
{
    for (size_t i = 0; i < work->found->places.count; i++) {
        uint32_t other = work->found->places.items[i];
        if (other >= place && other >> (__builtin_clz(place) - __builtin_clz(other)) == place)
            return true;
    }
    return false;
}

static bool search_tile(const descent *work, const subtree *at)
{
    yard_nearest_cells *found = work->found;
    yard_cell tile = {at->block.x, at->block.y};
    const yard_nav_tile *nav_tile = yard_nav_tile_at(work->nav, tile);
    bool wanted[YARD_NAV_TILE_CELLS];
    for (int component = 0; component < nav_tile->local_component_count; component++)
        wanted[component] = is_wanted(work, at, at->component_tree->region_from[0][component]);
    for (int y = 0; y < YARD_TILE; y++) {
        yard_rect row = {tile.x * YARD_TILE, tile.y * YARD_TILE + y, YARD_TILE, 1};
        if (score_of(work, row) > found->gap)
            continue;
        for (int x = 0; x < YARD_TILE; x++) {
            uint16_t component = nav_tile->local_component[yard_cell_index(x, y)];
            if (component >= nav_tile->local_component_count || !wanted[component])
                continue;
            yard_cell cell = {row.x + x, row.y};
            int64_t score = score_of(work, yard_rect_of(cell));
            if (score < found->gap) {
                found->gap = score;
                found->cells.count = 0;
            }
            if (score == found->gap && !YARD_PUSH(found->cells, cell))
                return false;
        }
    }
    return true;
}

static bool search_block(const descent *work, const subtree *at)
{
    if (yard_block_is_tile(at->block))
        return yard_meter(work->query->stop, TILE_NS) && search_tile(work, at);
    yard_nearest_cells *found = work->found;
    int64_t scores[2];
    for (int half = 0; half < 2; half++)
        scores[half] = score_of(work, yard_block_cells(yard_block_half(at->block, half)));
    for (int turn = 0, half = scores[1] < scores[0]; turn < 2 && scores[half] <= found->gap;
         turn++, half = !half) {
        subtree next = {at->component_tree->halves[half], yard_block_half(at->block, half),
                        at->place << 1 | (uint32_t)half,
                        at->first_flag + at->component_tree->open_count};
        size_t regions = next.component_tree->open_count;
        if (!yard_meter(work->query->stop, (1 + regions) * REGION_NS + found->places.count) ||
            !YARD_RESERVE(found->flags, next.first_flag + regions))
            return false;
        bool has_any = !work->query->from_component || encloses_wanted_component(work, next.place);
        for (uint32_t region = 0; region < next.component_tree->open_count; region++)
            has_any |= found->flags.items[next.first_flag + region] =
                is_wanted(work, at, at->component_tree->region_from[half][region]);
        if (has_any && next.component_tree->highest_cost > 0 && !search_block(work, &next))
            return false;
    }
    return true;
}

/* Of the blocks that close off the components that can be reached. */
static bool list_places(yard_nearest_cells *found, const yard_link_edges *edges, uint64_t component)
{
    found->places.count = 0;
    uint32_t own = yard_link_edges_place(edges, component);
    for (uint32_t other = 0; own < edges->component_count && other < edges->component_count;
         other++)
        if (yard_link_edges_lead(edges, own, other) &&
            !YARD_PUSH(found->places, (uint32_t)(edges->components[other] >> 32)))
            return false;
    return YARD_PUSH(found->places, (uint32_t)(component >> 32));
}

bool yard_nearest_find(yard_nearest_cells *found, const yard_nav_grid *nav,
                       const yard_nearest_query *query)
{
    found->cells.count = 0;
    found->gap = INT64_MAX;
    bool ok = list_places(found, &nav->link_edges, query->from_component);
    for (size_t i = 0; ok && i < query->centre_count; i++)
        ok = search_block(&(descent){found, nav, query, query->centres[i]},
                          &(subtree){nav->component_tree, nav->world, 1, 0});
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
