/* A gate's passage is the cells that are free with every gate open, but not with every gate shut.
 * Gates that touch share one, so each of them leads to all the courtyards that it does. */
#include "maps/query/probes/courtyards.h"

#include "maps/base/order.h"
#include "maps/nav/ramps_near.h"
#include "maps/query/searcher.h"

enum { TILE_NS = 5000, COMPONENT_NS = 300, CELL_NS = 50 };

typedef struct {
    yard_courtyards *found;
    const yard_nav_grid *nav, *open;
    yard_cell_set passage;  /* so far */
    yard_cell_list waiting; /* its cells to go on from */
    yard_stop stop;
    const yard_feature *gate;
    yard_status status;
} gate_search;

void yard_courtyards_clear(yard_courtyards *found)
{
    free(found->yards.items);
    free(found->gates.items);
    free(found->sides.items);
    yard_nav_close(found->shut);
    yard_component_map_clear(&found->by_component);
    *found = (yard_courtyards){0};
}

/* Equal for two free cells exactly if a unit can go both ways between them. */
static uint64_t strong_component(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_link_edges_circuit(&nav->link_edges, yard_nav_component(nav, cell));
}

uint32_t yard_courtyard_at(const yard_courtyards *found, yard_absolute_cell cell)
{
    const yard_nav_grid *shut = found->shut->grid;
    if (!yard_nav_holds(shut, cell))
        return YARD_NO_COURTYARD;
    uint64_t component = strong_component(shut, yard_nav_local(shut, cell));
    const int32_t *known = yard_component_find(&found->by_component, component);
    return known ? (uint32_t)*known : YARD_NO_COURTYARD;
}

static bool count_tile(yard_courtyards *found, yard_cell tile)
{
    const yard_nav_grid *shut = found->shut->grid;
    const yard_nav_tile *nav_tile = yard_nav_tile_at(shut, tile);
    uint32_t yard_of[YARD_NAV_TILE_CELLS];
    memset(yard_of, 0xFF, nav_tile->local_component_count * sizeof *yard_of);
    for (int i = 0; nav_tile->local_component_count > 0 && i < YARD_TILE_CELLS; i++) {
        yard_cell cell = {tile.x * YARD_TILE + i % YARD_TILE, tile.y * YARD_TILE + i / YARD_TILE};
        uint16_t local = nav_tile->local_component[yard_cell_index_of(cell)];
        if (local >= nav_tile->local_component_count)
            continue;
        if (yard_of[local] == YARD_NO_COURTYARD) {
            int32_t next = (int32_t)found->yards.count;
            const int32_t *own =
                yard_component_value(&found->by_component, strong_component(shut, cell), next);
            yard_courtyard added = {.cell = yard_nav_absolute(shut, cell)};
            if (!own || (*own == next && !YARD_PUSH(found->yards, added)))
                return false;
            yard_of[local] = (uint32_t)*own;
        }
        found->yards.items[yard_of[local]].size++;
    }
    return true;
}

static yard_status find_yards(yard_courtyards *found, const yard_nav_grid *nav, yard_stop stop)
{
    bool ok = true;
    for (yard_cell tile = {0, 0}; ok && tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; ok && tile.x < nav->world.width; tile.x++)
            ok = count_tile(found, tile) &&
                 yard_meter(
                     stop,
                     TILE_NS +
                         (size_t)yard_nav_tile_at(found->shut->grid, tile)->local_component_count *
                             COMPONENT_NS);
    }
    yard_component_map groups = {0};
    for (size_t i = 0; ok && i < found->yards.count; i++) {
        yard_cell cell = yard_nav_local(nav, found->yards.items[i].cell);
        const int32_t *first =
            yard_component_value(&groups, strong_component(nav, cell), (int32_t)i);
        ok = first && yard_meter(stop, COMPONENT_NS);
        found->yards.items[i].group = ok ? (uint32_t)*first : 0;
    }
    yard_component_map_clear(&groups);
    return ok ? YARD_OK : yard_failure(stop);
}

/* A cell that the unit can come to in the passage or from it. */
static bool visit(gate_search *work, yard_cell cell)
{
    yard_courtyards *found = work->found;
    if (!yard_meter(work->stop, CELL_NS))
        return false;
    if (!yard_nav_cost(work->open, cell) || yard_cell_set_holds(&work->passage, cell))
        return true;
    if (!yard_cell_set_add(&work->passage, cell))
        return false;
    return yard_nav_cost(found->shut->grid, cell)
               ? YARD_PUSH(found->sides,
                           yard_courtyard_at(found, yard_nav_absolute(found->shut->grid, cell)))
               : YARD_PUSH(work->waiting, cell);
}

static bool visit_cells(void *context, yard_rect cells)
{
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (!visit(context, (yard_cell){x, y}))
                return false;
    return true;
}

static void start_from_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    gate_search *work = context;
    const yard_nav_grid *nav = work->nav;
    for (int y = 0; yard_hash_equal(mask->feature->hash, work->gate->hash) && y < YARD_TILE; y++) {
        for (uint32_t rest = mask->rows[y]; rest && work->status == YARD_OK; rest &= rest - 1) {
            const yard_cell cell = {corner.x + __builtin_ctz(rest), corner.y + y};
            if (!yard_draw_places_over(nav, cell, visit_cells, work))
                work->status = yard_failure(work->stop);
        }
    }
}

static bool expand(gate_search *work, yard_cell cell)
{
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (yard_step_cost_sum(work->open, cell, direction) &&
            !visit(work, yard_nav_neighbour(work->open, cell, direction)))
            return false;
    const yard_link_edges *edges = &work->open->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(edges, cell);
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (!visit(work, edges->items[i].to))
            return false;
    yard_link_edge_span arriving = yard_link_edges_to(edges, cell);
    for (uint32_t i = arriving.first; i < arriving.end; i++)
        if (!visit(work, edges->items[edges->by_end[i]].from))
            return false;
    return true;
}

static void keep_distinct_sides(yard_courtyards *found, yard_gate *gate)
{
    size_t count = found->sides.count - gate->first_side;
    if (count == 0)
        return;
    uint32_t *sides = found->sides.items + gate->first_side;
    qsort(sides, count, sizeof *sides, yard_ascending_uint32);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sides[i] != sides[gate->side_count - 1])
            sides[gate->side_count++] = sides[i];
    found->sides.count = gate->first_side + gate->side_count;
}

/* A gate that blocks is open while idle. One that lays a cost, a drawbridge, is the reverse. */
static bool is_open(const yard_nav_grid *nav, const yard_feature *gate)
{
    yard_area_state state = yard_area_state_for(gate, &nav->rules);
    return gate->traits.area.cost && !gate->traits.area.blocks ? state == YARD_AREA_ACTS
                                                               : state < YARD_AREA_BREACHED;
}

/* Flood-fills the gate's passage from its own cells, and lists the courtyards that it meets. */
static bool add_gate(void *context, const yard_feature *area)
{
    gate_search *work = context;
    if (!area->traits.area.is_gate)
        return true;
    yard_gate gate = {area->name, is_open(work->nav, area), work->found->sides.count, 0};
    work->gate = area;
    work->waiting.count = 0;
    bool ok = yard_cell_set_begin(&work->passage, work->nav);
    if (ok)
        yard_overlay_each(work->nav->layers->overlay, work->nav->world, area->traits.box,
                          start_from_mask, work);
    ok = ok && work->status == YARD_OK;
    while (ok && work->waiting.count > 0)
        ok = expand(work, work->waiting.items[--work->waiting.count]);
    keep_distinct_sides(work->found, &gate);
    if (!ok || !YARD_PUSH(work->found->gates, gate))
        work->status = yard_failure(work->stop);
    else if (yard_stop_asked(work->stop))
        work->status = YARD_STOPPED;
    return work->status == YARD_OK;
}

yard_status yard_courtyards_find(yard_courtyards *found, yard_cache *cache, yard_snapshot *snapshot,
                                 const yard_feature *profile, const yard_nav_data *data,
                                 yard_searcher *searcher)
{
    yard_nav_spec spec = {.profile = profile, .gates = YARD_GATES_SHUT, .stop = searcher->stop};
    yard_nav_data *open = NULL;
    gate_search work = {.found = found, .nav = data->grid, .stop = searcher->stop};
    work.status = yard_nav_open(cache, snapshot, spec, &found->shut);
    spec.gates = YARD_GATES_OPEN;
    if (work.status == YARD_OK)
        work.status = yard_nav_open(cache, snapshot, spec, &open);
    if (work.status == YARD_OK)
        work.status = find_yards(found, data->grid, searcher->stop);
    work.open = open ? open->grid : NULL;
    if (work.status == YARD_OK)
        yard_snapshot_each(snapshot, YARD_AREA, add_gate, &work);
    yard_nav_close(open);
    yard_cell_set_clear(&work.passage);
    free(work.waiting.items);
    return work.status;
}
