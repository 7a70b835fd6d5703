/* The solver's main loop, with its goals, links and windows. */
#include "maps/search/eikonal/internal.h"

enum {
    /* A cell that is earlier than this in a full window has passed its time to every neighbour. */
    WINDOW_STEP = YARD_NEVER - YARD_MAX_WAVE_STEP,
    VISIT_NS = 3000,
    PASS_NS = 1000,
    HEADINGS_NS = 10000,
    OFFER_NS = 100,
};

/* What offers a time: a goal, as its packed cell, or a link edge, as its number and this. */
#define BY_LINK (UINT64_C(1) << 63)

static bool offer(yard_wave *wave, uint64_t source, int64_t time)
{
    if (time - wave->base >= YARD_NEVER)
        return yard_heap_push(&wave->scratch->later, (yard_heap_item){(uint64_t)time, source});
    const uint32_t edge = (uint32_t)source;
    const yard_cell cell =
        source & BY_LINK ? wave->nav->link_edges.items[edge].from : yard_wave_unpack(source);
    yard_eikonal_tile *tile = yard_wave_reach(wave, yard_tile_of(cell));
    if (!tile || time - wave->base >= *yard_wave_time(tile, cell))
        return tile != NULL;
    if (source & BY_LINK)
        wave->scratch->links.items[edge].lowered_to = time;
    return yard_wave_lower(wave, tile, cell, (uint32_t)(time - wave->base));
}

static bool add_goal(void *wave, yard_cell goal)
{
    return offer(wave, yard_wave_pack(goal), yard_wave_goal_time(wave, goal));
}

static bool list_links(yard_wave *wave)
{
    const yard_link_edges *edges = &wave->nav->link_edges;
    if (!YARD_RESERVE(wave->scratch->links, edges->count))
        return false;
    wave->scratch->links.count = edges->count;
    for (uint32_t edge = 0; edge < edges->count; edge++) {
        yard_eikonal_tile *exit = yard_wave_reach(wave, yard_tile_of(edges->items[edge].to));
        yard_eikonal_tile *entry = yard_wave_reach(wave, yard_tile_of(edges->items[edge].from));
        if (!exit || !entry || !yard_meter(wave->request.stop, VISIT_NS))
            return false;
        wave->scratch->links.items[edge] =
            (yard_eikonal_link){exit->first_exit, entry->first_entry, INT64_MAX, -1, false};
        exit->first_exit = entry->first_entry = edge + 1;
    }
    return true;
}

static bool pass_links(yard_wave *wave, yard_eikonal_tile *tile)
{
    yard_eikonal_link *links = wave->scratch->links.items;
    for (uint32_t next = tile->first_exit; next; next = links[next - 1].next_exit) {
        const yard_link_edge *edge = &wave->nav->link_edges.items[next - 1];
        const uint32_t exit = *yard_wave_time(tile, edge->to);
        /* Even a free link takes some time, or units could circle through such links. */
        const int64_t cost = yard_wave_time_of_cost(wave, edge->cost);
        const int64_t time = wave->base + exit + (cost > 0 ? cost : 1);
        if (!yard_meter(wave->request.stop, OFFER_NS))
            return false;
        if (exit == YARD_NEVER || time >= links[next - 1].offered)
            continue;
        links[next - 1].offered = time;
        if (!offer(wave, BY_LINK | (next - 1), time))
            return false;
    }
    return true;
}

static void find_taken_links(const yard_wave *wave, yard_eikonal_tile *tile)
{
    yard_eikonal_link *links = wave->scratch->links.items;
    for (uint32_t next = tile->first_entry; next; next = links[next - 1].next_entry) {
        const uint32_t time = *yard_wave_time(tile, wave->nav->link_edges.items[next - 1].from);
        if (time >= wave->fresh && time < YARD_NEVER)
            links[next - 1].is_taken = wave->base + time == links[next - 1].lowered_to;
    }
}

static bool visit(yard_wave *wave, yard_eikonal_tile *tile)
{
    if (!tile->is_visited && !YARD_PUSH(wave->scratch->visited, tile))
        return false;
    tile->is_visited = true;
    yard_wave_read_halos(wave, tile);
    yard_wave_tile before;
    if (tile->has_ramps)
        before = tile->times;
    const size_t passes = yard_wave_settle(wave, tile);
    if (tile->is_awaited)
        yard_wave_review(wave, tile);
    return (!tile->has_ramps || yard_wave_pass_ramps(wave, tile, &before)) &&
           yard_wave_pass_edges(wave, tile) && pass_links(wave, tile) &&
           yard_meter(wave->request.stop, VISIT_NS + passes * PASS_NS);
}

static bool fill_window(yard_wave *wave)
{
    yard_eikonal *scratch = wave->scratch;
    while (scratch->later.count > 0 &&
           (int64_t)scratch->later.items[0].key - wave->base < YARD_NEVER) {
        const yard_heap_item next = yard_heap_pop(&scratch->later);
        if (!offer(wave, next.tie, (int64_t)next.key) || !yard_meter(wave->request.stop, OFFER_NS))
            return false;
    }
    while (scratch->queue.count > 0) {
        const yard_heap_item next = yard_heap_pop(&scratch->queue);
        yard_eikonal_tile *tile = scratch->tiles.items[scratch->slots.items[next.tie] - 1];
        if (tile->due != next.key)
            continue;
        tile->due = 0;
        if (!yard_wave_can_skip(wave, tile->min) && !visit(wave, yard_wave_find(wave, tile->place)))
            return false;
    }
    return true;
}

/* Whether a tile has times that may have been too late to pass on. */
static bool is_at_front(const yard_eikonal_tile *tile)
{
    _Static_assert(WINDOW_STEP == 2 * YARD_MAX_WAVE_STEP, "such times begin with the bits 10");
    uint32_t found = 0;
    for (int y = 0; y < YARD_TILE; y++)
        for (int x = 0; x < YARD_TILE; x++)
            found |= tile->times.lines[y][x] & ~(tile->times.lines[y][x] << 1);
    return found & WINDOW_STEP;
}

/* Gives out the window's headings, and queues the tiles from which the wave goes on. */
static bool finish_window(yard_wave *wave)
{
    yard_eikonal *scratch = wave->scratch;
    const bool is_narrow = yard_wave_is_narrow(wave);
    const bool is_last = yard_wave_can_skip(wave, (uint64_t)wave->base + YARD_NEVER);
    size_t at_front = 0;
    for (size_t i = 0; i < scratch->visited.count; i++) {
        yard_eikonal_tile *tile = scratch->visited.items[i];
        const bool is_wanted =
            !is_narrow ||
            !yard_rect_empty(yard_rect_overlap(wave->request.wanted, yard_tile_cells(tile->place)));
        if (is_wanted)
            yard_wave_put_headings(wave, tile);
        find_taken_links(wave, tile);
        tile->is_visited = false;
        if (!is_last && is_at_front(tile))
            scratch->visited.items[at_front++] = tile;
        if (!yard_meter(wave->request.stop, is_wanted ? HEADINGS_NS : OFFER_NS))
            return false;
    }
    scratch->visited.count = 0;
    if (is_last)
        scratch->later.count = 0;
    for (size_t i = 0; i < at_front; i++) {
        yard_eikonal_tile *tile = scratch->visited.items[i];
        for (yard_side side = 0; side < YARD_SIDES; side++)
            for (int place = 0; place < YARD_TILE; place++)
                tile->edges[side][place] = YARD_NEVER; /* so that it passes them on again */
        if (!yard_wave_enqueue(wave, tile, 0, 0))
            return false;
    }
    return true;
}

/* False if the wave has ended. */
static bool move_window(yard_wave *wave)
{
    const yard_eikonal *scratch = wave->scratch;
    if (scratch->queue.count > 0) {
        wave->base += WINDOW_STEP;
        wave->fresh = YARD_NEVER - WINDOW_STEP;
    } else if (scratch->later.count > 0) {
        wave->base = (int64_t)scratch->later.items[0].key - 1;
        wave->fresh = 1;
    }
    return scratch->queue.count > 0 || scratch->later.count > 0;
}

yard_status yard_eikonal_run(yard_eikonal *eikonal, const yard_eikonal_request *request)
{
    const yard_nav_grid *nav = request->nav;
    for (; eikonal->used > 0; eikonal->used--)
        eikonal->slots.items[eikonal->tiles.items[eikonal->used - 1]->number] = 0;
    eikonal->visited.count = eikonal->queue.count = eikonal->later.count = 0;
    const uint32_t scale = YARD_MAX_PLAIN_PACE / (uint32_t)nav->component_tree->cheapest;
    yard_wave wave = {*request, eikonal, nav, yard_nav_is_hex(nav), .scale = scale ? scale : 1};
    bool ok = YARD_EXTEND(eikonal->slots, yard_nav_tile_count(nav)) && yard_wave_aim(&wave) &&
              list_links(&wave) &&
              yard_cell_set_each(request->goals, nav->world, add_goal, &wave, request->stop);
    do
        ok = ok && fill_window(&wave) && finish_window(&wave);
    while (ok && move_window(&wave));
    return ok ? YARD_OK : yard_failure(request->stop);
}
