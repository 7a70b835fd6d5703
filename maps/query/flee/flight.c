#include "maps/query/flee/flight.h"

#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/nav/ramp_moves.h"
#include "maps/query/component_map.h"
#include "maps/search/upwind.h"

enum { NODE_NS = 5, EXPANSION_NS = 200 };

/* A heading needs a time that falls along every link. */
static const double min_link_time = 1e-3;

typedef struct {
    yard_flight *flight;
    yard_stop stop;
    yard_heap open; /* by cost, and then by place */
    uint32_t round;
    yard_cell_list deferred; /* the avoided places that this round has settled */
} search;

/* The steps that are allowed from a place, a bit for each direction. */
typedef struct {
    unsigned all, over_ramps;
} moves;

static moves moves_from(const yard_nav_grid *nav, yard_cell place)
{
    yard_cell_in_tile tiles[4];
    moves found = {0};
    for (int i = yard_tiles_with(place, tiles); i-- > 0;)
        found.all |= yard_nav_tile_at(nav, tiles[i].tile)->moves[tiles[i].cell_index];
    found.over_ramps = yard_nav_has_ramps(nav) ? yard_nav_ramp_moves(nav, place) : 0;
    found.all |= found.over_ramps;
    return found;
}

static yard_cell end_of(const yard_nav_grid *nav, yard_cell place, moves own, unsigned direction)
{
    return own.over_ramps >> direction & 1 ? yard_nav_neighbour(nav, place, direction)
                                           : yard_cell_moved(place, direction, 1);
}

/* The costs of the neighbours by which a way of this round can go on, as upwind.h has them. */
static void look_around(const yard_flight *flight, yard_cell place, uint32_t round,
                        double around[YARD_DIRECTIONS])
{
    const moves own = moves_from(flight->nav, place);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        around[direction] = INFINITY;
        if (!(own.all >> direction & 1))
            continue;
        const yard_flight_node *next =
            yard_flight_node_at(flight, end_of(flight->nav, place, own, direction));
        if (!next)
            around[direction] = 0;
        else if (next->is_settled && next->round + next->is_avoided == round)
            around[direction] = next->cost;
    }
}

uint8_t yard_flight_heading(const yard_flight *flight, yard_cell place)
{
    const yard_flight_node *node = yard_flight_node_at(flight, place);
    double around[YARD_DIRECTIONS];
    look_around(flight, place, node->round, around);
    return yard_upwind_heading(flight->nav->layout, place, node->cost, around);
}

/* The wave takes a diagonal only if it cannot go round by either side. */
static bool is_squeeze(const yard_flight *flight, yard_cell place, unsigned diagonal)
{
    for (unsigned side = diagonal - 1; side <= diagonal + 1; side += 2) {
        if (!yard_step_cost_sum(flight->nav, place, side % YARD_DIRECTIONS))
            continue;
        const yard_flight_node *next = yard_flight_node_at(
            flight, yard_nav_neighbour(flight->nav, place, side % YARD_DIRECTIONS));
        if (!next || !next->is_avoided)
            return false;
    }
    return true;
}

/* At a place, now that its neighbour in this direction is settled at `time`. */
static double arrival_at(const search *work, yard_cell place, unsigned direction, double time)
{
    const yard_nav_grid *nav = work->flight->nav;
    double cost = yard_nav_cost(nav, place);
    if (!yard_nav_is_hex(nav) && yard_is_diagonal(direction))
        return is_squeeze(work->flight, place, direction) ? time + M_SQRT2 * cost : INFINITY;
    double around[YARD_DIRECTIONS];
    look_around(work->flight, place, work->round, around);
    return yard_nav_is_hex(nav)
               ? yard_arrival_at_hex(nav->layout, place, around, cost)
               : yard_arrival_at_square(yard_earlier(around[YARD_EAST], around[YARD_WEST]),
                                        yard_earlier(around[YARD_SOUTH], around[YARD_NORTH]), cost);
}

static double step_cost(const yard_nav_grid *nav, yard_cell from, unsigned direction,
                        double entered)
{
    double rate = yard_nav_charges_entry(nav) ? entered : (entered + yard_nav_cost(nav, from)) / 2;
    return yard_is_diagonal(direction) && !yard_nav_is_hex(nav) ? rate * M_SQRT2 : rate;
}

static bool offer(search *work, yard_flight_node *node, yard_cell place, double cost, uint32_t way)
{
    if (cost >= node->cost)
        return true;
    node->cost = cost;
    node->way = (uint16_t)way;
    yard_heap_item item = {.tie = (uint64_t)place.y << 32 | (uint64_t)place.x};
    memcpy(&item.key, &cost, sizeof cost); /* doubles of 0 or more are in the order of their bits */
    return yard_heap_push(&work->open, item);
}

static bool spread_by_link_edges(search *work, yard_cell place, double cost)
{
    const yard_link_edges *edges = &work->flight->nav->link_edges;
    yard_link_edge_span arriving = yard_link_edges_to(edges, place);
    for (uint32_t i = arriving.first; i < arriving.end; i++) {
        const yard_link_edge *edge = &edges->items[edges->by_end[i]];
        yard_flight_node *entry = yard_flight_node_at(work->flight, edge->from);
        double own = work->flight->is_for_headings ? fmax(edge->cost, min_link_time) : edge->cost;
        if (entry && !entry->is_settled &&
            !offer(work, entry, edge->from, cost + own,
                   YARD_FLIGHT_FIRST_LINK_EDGE + edges->by_end[i]))
            return false;
    }
    return true;
}

static bool spread_from(search *work, yard_cell place, double cost)
{
    const yard_nav_grid *nav = work->flight->nav;
    const moves allowed = moves_from(nav, place);
    double own = yard_nav_cost(nav, place);
    for (unsigned rest = allowed.all; rest; rest &= rest - 1) {
        unsigned direction = (unsigned)__builtin_ctz(rest);
        yard_cell before = end_of(nav, place, allowed, direction);
        yard_flight_node *node = yard_flight_node_at(work->flight, before);
        if (!node || node->is_settled)
            continue;
        unsigned back = yard_opposite(direction);
        double offered = work->flight->is_for_headings ? arrival_at(work, before, back, cost)
                                                       : cost + step_cost(nav, before, back, own);
        if (!offer(work, node, before, offered, back))
            return false;
    }
    return (!nav->link_edges.count || spread_by_link_edges(work, place, cost)) &&
           yard_meter(work->stop, EXPANSION_NS);
}

/* Settles all that the open places lead to. */
static bool run_rounds(search *work)
{
    while (work->open.count > 0) {
        while (work->open.count > 0) {
            uint64_t tie = yard_heap_pop(&work->open).tie;
            yard_cell place = {(int32_t)(uint32_t)tie, (int32_t)(tie >> 32)};
            yard_flight_node *node = yard_flight_node_at(work->flight, place);
            if (node->is_settled)
                continue;
            node->is_settled = true;
            node->round = work->round;
            if (node->is_avoided ? !YARD_PUSH(work->deferred, place)
                                 : !spread_from(work, place, node->cost))
                return false;
        }
        work->round++;
        while (work->deferred.count > 0) {
            yard_cell place = work->deferred.items[--work->deferred.count];
            if (!spread_from(work, place, yard_flight_node_at(work->flight, place)->cost))
                return false;
        }
    }
    work->round = 0;
    return true;
}

static bool start_from_rim(void *work, yard_cell place)
{
    return spread_from(work, place, 0);
}

typedef struct {
    int64_t gap;
    yard_cell place;
} refuge;

typedef YARD_ARRAY(refuge) refuge_list;

static int farthest_first(const void *first, const void *second)
{
    const refuge *a = first;
    const refuge *b = second;
    return (a->gap < b->gap) - (a->gap > b->gap);
}

/* Lists the farthest places that can be reached from each of a tile's components that has no way,
 * unless it has been `seen`. */
static bool list_refuges(const search *work, yard_cell tile, yard_component_map *seen,
                         yard_nearest_cells *farthest, refuge_list *refuges)
{
    const yard_nav_grid *nav = work->flight->nav;
    const yard_cell_list *centres = &work->flight->threats->centres;
    bool is_done[YARD_NAV_TILE_CELLS] = {false}; /* by local component */
    for (int i = 0; i < YARD_TILE_CELLS; i++) {
        yard_cell place = {tile.x * YARD_TILE + i % YARD_TILE, tile.y * YARD_TILE + i / YARD_TILE};
        uint16_t local = yard_nav_tile_at(nav, tile)->local_component[yard_cell_index_of(place)];
        if (local == YARD_NO_LOCAL_COMPONENT || is_done[local])
            continue;
        is_done[local] = true;
        const yard_flight_node *node = yard_flight_node_at(work->flight, place);
        if (!node || node->is_settled)
            continue;
        uint64_t component = yard_nav_component(nav, place);
        if (yard_component_find(seen, component))
            continue;
        const yard_nearest_query query = {
            centres->items, centres->count,     component,
            true,           .stop = work->stop, .eyes = work->flight->threats->cells.items};
        if (!yard_component_value(seen, component, 0) || !yard_nearest_find(farthest, nav, &query))
            return false;
        for (size_t k = 0; k < farthest->cells.count; k++)
            if (!YARD_PUSH(*refuges, (refuge){farthest->gap, farthest->cells.items[k]}))
                return false;
    }
    return yard_meter(work->stop, YARD_TILE_CELLS * NODE_NS);
}

/* A link may lead from one refuge to a farther one, so the farthest are settled first. */
static bool settle_the_cut_off(search *work)
{
    const yard_cell_set *near = &work->flight->threats->near;
    yard_component_map seen = {0};
    yard_nearest_cells farthest = {0};
    refuge_list refuges = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < near->groups.count; i++)
        ok = list_refuges(work, near->groups.items[i].tile, &seen, &farthest, &refuges);
    if (ok && refuges.count > 0)
        qsort(refuges.items, refuges.count, sizeof *refuges.items, farthest_first);
    for (size_t i = 0; ok && i < refuges.count; i++) {
        const refuge *next = &refuges.items[i];
        yard_flight_node *node = yard_flight_node_at(work->flight, next->place);
        node->is_avoided = false;
        ok = offer(work, node, next->place, 0, YARD_DIRECTION_AT_GOAL) &&
             ((i + 1 < refuges.count && next[1].gap == next->gap) || run_rounds(work));
    }
    yard_component_map_clear(&seen);
    yard_nearest_clear(&farthest);
    free(refuges.items);
    return ok;
}

static bool mark_avoided(void *flight, yard_cell place)
{
    yard_flight_node *node = yard_flight_node_at(flight, place);
    if (node)
        node->is_avoided = true;
    return true;
}

static bool begin(yard_flight *flight, yard_stop stop)
{
    const yard_threats *threats = flight->threats;
    size_t count = threats->near.groups.count * YARD_TILE_CELLS;
    flight->nodes = malloc((count + 1) * sizeof *flight->nodes);
    for (size_t first = 0; flight->nodes && first < count; first += YARD_TILE_CELLS) {
        for (size_t i = first; i < first + YARD_TILE_CELLS; i++)
            flight->nodes[i] = (yard_flight_node){INFINITY, .way = YARD_FIELD_NO_WAY};
        if (!yard_meter(stop, YARD_TILE_CELLS * NODE_NS))
            return false;
    }
    return flight->nodes &&
           yard_cell_set_each(&threats->avoided, yard_block_touching(threats->avoided.box),
                              mark_avoided, flight, stop);
}

bool yard_flight_solve(yard_flight *flight, yard_stop stop)
{
    search work = {flight, stop, .round = 0};
    bool ok = begin(flight, stop) &&
              yard_threats_each_on_rim(flight->threats, flight->nav, start_from_rim, &work, stop) &&
              run_rounds(&work) && (!flight->partial || settle_the_cut_off(&work));
    free(work.open.items);
    free(work.deferred.items);
    return ok;
}
