#include "maps/hierarchy/near_walks.h"

#include <stdlib.h>

enum {
    MANY_CANDIDATES = 12,
    CANDIDATE_NS = 500,
    KEY_NS = 3000,
    MAX_NEAR_SIDE = 2 * YARD_MAX_NEAR_TILES + 1
};

/* It has no padding, so it can be hashed. */
typedef struct {
    yard_cell cell;
    uint32_t by_tables;
} candidate;

typedef struct {
    yard_link_graph *graph;
    yard_distance_query query;
    YARD_ARRAY(candidate) candidates; /* the walks that need a search */
    YARD_ARRAY(uint32_t) slots;       /* at which they end */
} finder;

typedef struct {
    yard_interned interned;
    uint32_t distances[]; /* for each candidate */
} searched_walks;

/* False if it was stopped or memory ran out. */
static bool add_candidates(finder *work, const yard_link_cluster *part, bool is_backward)
{
    const yard_hierarchy *hierarchy = work->graph->hierarchy;
    const yard_endpoint *from = work->query.from;
    for (uint32_t slot = part->first_slot; slot < part->first_slot + part->node_count; slot++) {
        yard_cell cell = work->graph->cells.items[slot];
        if (!yard_link_graph_has_edges(work->graph, slot, is_backward) ||
            !yard_is_near(hierarchy->grid, from->cell, yard_rect_of(cell)) ||
            yard_cell_equal(cell, from->cell))
            continue;
        const yard_endpoint *to = yard_link_graph_endpoint(work->graph, slot, work->query.stop);
        if (!to || !yard_meter(work->query.stop, CANDIDATE_NS))
            return false;
        if (to->component != from->component)
            continue;
        uint32_t by_tables =
            yard_upward_meet_whole(&from->upward, &to->upward, hierarchy->kernels).distance;
        if (yard_walk_needs_search(hierarchy->grid, from->cell, cell, by_tables) &&
            !(YARD_PUSH(work->candidates, (candidate){cell, by_tables}) &&
              YARD_PUSH(work->slots, slot)))
            return false;
    }
    return true;
}

static yard_hash key_of(const finder *work)
{
    const yard_nav_grid *nav = work->graph->hierarchy->grid;
    yard_cell from = work->query.from->cell;
    yard_block block = yard_near_block(nav, from);
    const int32_t numbers[] = {
        from.x,           from.y, block.x, block.y, block.width, block.height, (int32_t)nav->layout,
        nav->floors.pitch};
    yard_hash key = yard_hash_of(numbers, sizeof numbers);
    for (int32_t floor = 0; floor < nav->floors.count; floor++) {
        yard_hash names[MAX_NEAR_SIDE * MAX_NEAR_SIDE];
        size_t count = 0;
        for (yard_cell at = {0, block.y}; at.y < block.y + block.height; at.y++)
            for (at.x = block.x; at.x < block.x + block.width; at.x++)
                names[count++] =
                    yard_interned_name(yard_nav_tile_at(nav, yard_nav_tile_raised(nav, at, floor)));
        key = yard_hash_extend(key, names, count * sizeof *names);
    }
    return yard_interned_key(
        YARD_INTERNED_NEAR_WALKS,
        yard_hash_extend(key, work->candidates.items, work->candidates.count * sizeof(candidate)));
}

/* A reference. NULL if it was stopped or memory ran out. */
static const searched_walks *search_candidates(finder *work)
{
    yard_interner *interner = work->graph->hierarchy->interner;
    if (!yard_meter(work->query.stop, KEY_NS * (size_t)work->graph->hierarchy->grid->floors.count))
        return NULL;
    yard_hash key = key_of(work);
    const searched_walks *known = yard_interned_find(interner, key);
    if (known)
        return known;
    size_t count = work->candidates.count;
    work->query.has_many_near = count >= MANY_CANDIDATES;
    searched_walks *fresh = yard_interned_allocate(key, sizeof *fresh + count * sizeof(uint32_t));
    for (size_t i = 0; fresh && i < count && yard_distance_query_meter(&work->query); i++) {
        candidate walk = work->candidates.items[i];
        fresh->distances[i] = yard_distance_query_refine(&work->query, walk.cell, walk.by_tables);
    }
    if (fresh && !work->query.has_failed)
        return yard_interned_publish(interner, fresh);
    free(fresh);
    return NULL;
}

static const yard_link_walks *keep(const finder *work, const searched_walks *searched,
                                   _Atomic(yard_link_walks *) *kept)
{
    size_t count = 0;
    for (size_t i = 0; searched && i < work->candidates.count; i++)
        count += searched->distances[i] < work->candidates.items[i].by_tables;
    size_t bytes = sizeof(yard_link_walks) + count * sizeof(yard_link_walk);
    yard_link_walks *walks = malloc(bytes);
    if (walks)
        *walks = (yard_link_walks){searched, 0};
    for (size_t i = 0; walks && walks->count < count; i++)
        if (searched->distances[i] < work->candidates.items[i].by_tables)
            walks->items[walks->count++] =
                (yard_link_walk){work->slots.items[i], searched->distances[i]};
    yard_link_walks *known = NULL;
    if (!walks || !atomic_compare_exchange_strong(kept, &known, walks)) {
        yard_interned_release(work->graph->hierarchy->interner, searched);
        free(walks);
        return known;
    }
    yard_link_graph_count_bytes(work->graph, bytes);
    return walks;
}

const yard_link_walks *yard_near_walks_find(yard_link_graph *graph, uint32_t slot, bool is_backward,
                                            yard_sweeping *sweeping, yard_stop stop)
{
    _Atomic(yard_link_walks *) *kept = &graph->caches[slot].near_walks[is_backward];
    const yard_link_walks *walks = atomic_load(kept);
    if (walks)
        return walks;
    const yard_endpoint *from = yard_link_graph_endpoint(graph, slot, stop);
    finder work = {graph, .query = {graph->hierarchy, sweeping, from, .stop = stop}};
    bool ok = from != NULL;
    for (size_t i = 0; ok && i < graph->clusters.count; i++) {
        const yard_link_cluster *part = &graph->clusters.items[i];
        ok = !yard_link_cluster_is_near(part, graph->hierarchy->grid, from->cell) ||
             add_candidates(&work, part, is_backward);
    }
    const searched_walks *searched = NULL;
    if (ok && (work.candidates.count == 0 || (searched = search_candidates(&work))))
        walks = keep(&work, searched, kept);
    free(work.candidates.items);
    free(work.slots.items);
    return walks;
}
