#include "maps/search/nearest.h"

#include <stdlib.h>

enum { TILE_NS = 8000, REGION_NS = 20, GAP_NS = 10 };

typedef struct {
    yard_nearest_cells *found;
    const yard_nav_grid *nav;
    const yard_nearest_query *query;
} descent;

/* The centres that can be the nearest to a cell of some box: a stretch of `rivals`. Those of a box
 * inside it follow them. A search for the nearest cells takes one centre at a time. */
typedef struct {
    size_t first, end;
} rivals;

/* A block on the way down. */
typedef struct {
    const yard_component_tree *component_tree;
    yard_block block;
    uint32_t place;    /* as in a component's number */
    size_t first_flag; /* each of its open regions has a flag: whether it is wanted */
    rivals centres;
} subtree;

void yard_nearest_clear(yard_nearest_cells *found)
{
    free(found->cells.items);
    free(found->flags.items);
    free(found->places.items);
    free(found->rivals.items);
    *found = (yard_nearest_cells){0};
}

/* Lower is better. No cell of the box scores less. */
static inline int64_t score_of(const descent *work, rivals centres, yard_rect box)
{
    yard_grid grid = work->nav->layout;
    const yard_cell *items = work->found->rivals.items;
    if (!work->query->farthest)
        return yard_gap_to_box(grid, items[centres.first], box);
    int64_t min = INT64_MAX;
    for (size_t i = centres.first; i < centres.end; i++) {
        int64_t gap = yard_gap_across_box(grid, items[i], box);
        min = gap < min ? gap : min;
    }
    return -min;
}

/* Keeps those that matter to a box of this score. False if it was stopped or memory ran out. */
static bool narrow(const descent *work, rivals *centres, yard_rect box, int64_t score)
{
    size_t count = centres->end - centres->first;
    yard_cell_list *list = &work->found->rivals;
    if (count == 1)
        return true;
    if (!yard_meter(work->query->stop, 3 * count * GAP_NS) ||
        !YARD_RESERVE(*list, centres->end + count))
        return false;
    rivals kept = {centres->end, centres->end};
    for (size_t i = centres->first; i < centres->end; i++)
        if (yard_gap_to_box(work->nav->layout, list->items[i], box) <= -score)
            list->items[kept.end++] = list->items[i];
    *centres = kept;
    return true;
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

/* `wanted` is by local component, of the tile that holds the box. */
static bool search_box(const descent *work, const bool *wanted, rivals centres, yard_rect box,
                       int64_t score)
{
    yard_nearest_cells *found = work->found;
    if (yard_rect_area(box) == 1) {
        const yard_nearest_query *query = work->query;
        yard_cell cell = {box.x, box.y};
        uint16_t component = yard_nav_tile_at(work->nav, yard_tile_of(cell))
                                 ->local_component[yard_cell_index_of(cell)];
        if (component == YARD_NO_LOCAL_COMPONENT || !wanted[component] ||
            (query->accepts && !query->accepts(query->context, cell)))
            return true;
        if (score < found->gap) {
            found->gap = score;
            found->cells.count = 0;
        }
        return YARD_PUSH(found->cells, cell);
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

static bool search_tile(const descent *work, const subtree *at)
{
    const yard_nav_tile *tile = yard_nav_tile_at(work->nav, (yard_cell){at->block.x, at->block.y});
    bool wanted[YARD_NAV_TILE_CELLS];
    for (int component = 0; component < tile->local_component_count; component++)
        wanted[component] = is_wanted(work, at, at->component_tree->region_from[0][component]);
    yard_rect box = yard_block_cells(at->block);
    return search_box(work, wanted, at->centres, box, score_of(work, at->centres, box));
}

static bool search_block(const descent *work, const subtree *at)
{
    if (yard_block_is_tile(at->block))
        return yard_meter(work->query->stop, TILE_NS) && search_tile(work, at);
    yard_nearest_cells *found = work->found;
    int64_t scores[2];
    for (int half = 0; half < 2; half++)
        scores[half] =
            score_of(work, at->centres, yard_block_cells(yard_block_half(at->block, half)));
    for (int turn = 0, half = scores[1] < scores[0]; turn < 2 && scores[half] <= found->gap;
         turn++, half = !half) {
        subtree next = {at->component_tree->halves[half], yard_block_half(at->block, half),
                        at->place << 1 | (uint32_t)half,
                        at->first_flag + at->component_tree->open_count, at->centres};
        size_t regions = next.component_tree->open_count;
        if (!yard_meter(work->query->stop, (1 + regions) * REGION_NS + found->places.count) ||
            !YARD_RESERVE(found->flags, next.first_flag + regions))
            return false;
        bool has_any = !work->query->from_component || encloses_wanted_component(work, next.place);
        for (uint32_t region = 0; region < next.component_tree->open_count; region++)
            has_any |= found->flags.items[next.first_flag + region] =
                is_wanted(work, at, at->component_tree->region_from[half][region]);
        if (has_any && next.component_tree->highest_cost > 0 &&
            !(narrow(work, &next.centres, yard_block_cells(next.block), scores[half]) &&
              search_block(work, &next)))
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
    size_t at_once = query->farthest ? query->centre_count : 1;
    ok = ok && YARD_RESERVE(found->rivals, at_once);
    for (size_t i = 0; ok && i < query->centre_count; i += at_once) {
        memcpy(found->rivals.items, query->centres + i, at_once * sizeof *query->centres);
        ok = search_block(&(descent){found, nav, query},
                          &(subtree){nav->component_tree, nav->world, 1, 0, {0, at_once}});
    }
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
