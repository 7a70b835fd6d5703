#include "maps/search/eikonal.h"

#include <stdlib.h>

enum { BUCKETS_PER_CHEAPEST_STEP = 2, STRAIGHT_MOVES = 0x55 };
/* A goal's bias may have put it in a far later bucket than a way from another goal would. */
enum { IDLE, WAITING, WAITING_AS_GOAL };
enum { CELL_NS = 80, METERED_CELLS = 1024 };

/* An improvement smaller than this part of a step is not worth spreading. */
static const double negligible = 1e-3;

void yard_eikonal_clear(yard_eikonal *eikonal)
{
    free(eikonal->times);
    free(eikonal->link_edge_times);
    free(eikonal->waiting);
}

static double arrival_at_hex(const yard_eikonal *eikonal, uint32_t index)
{
    double around[YARD_DIRECTIONS];
    yard_eikonal_around(eikonal, index, around);
    return yard_arrival_at_hex(eikonal->nav->layout,
                               yard_flat_grid_cell_at(eikonal->flat_grid, index), around,
                               eikonal->flat_grid->cells.items[index].cost);
}

static inline __attribute__((always_inline)) double
arrival_at_square(const yard_eikonal *eikonal, uint32_t index, bool is_irregular)
{
    double across = yard_earlier(yard_eikonal_beside(eikonal, index, YARD_EAST, is_irregular),
                                 yard_eikonal_beside(eikonal, index, YARD_WEST, is_irregular));
    double down = yard_earlier(yard_eikonal_beside(eikonal, index, YARD_SOUTH, is_irregular),
                               yard_eikonal_beside(eikonal, index, YARD_NORTH, is_irregular));
    return yard_arrival_at_square(across, down, eikonal->flat_grid->cells.items[index].cost);
}

static double arrival_at_irregular_square(const yard_eikonal *eikonal, uint32_t index)
{
    return arrival_at_square(eikonal, index, true);
}

/* Buckets only order the work roughly, so a cell that improves later is spread from again. */
static inline bool offer(yard_eikonal *eikonal, uint32_t index, double time, bool even_if_waiting)
{
    if (time >= eikonal->times[index] - negligible)
        return true;
    eikonal->times[index] = time;
    if (eikonal->waiting[index] == WAITING && !even_if_waiting)
        return true;
    eikonal->waiting[index] = WAITING;
    uint64_t due = (uint64_t)(int64_t)(time * eikonal->buckets_per_time);
    return yard_buckets_put(eikonal->buckets,
                            due > eikonal->buckets->now ? due : eikonal->buckets->now, index);
}

static bool spread_by_link_edges(yard_eikonal *eikonal, uint32_t index)
{
    const yard_link_edges *edges = &eikonal->nav->link_edges;
    yard_cell cell = yard_flat_grid_cell_at(eikonal->flat_grid, index);
    yard_link_edge_span arriving = yard_link_edges_to(edges, cell);
    for (uint32_t i = arriving.first; i < arriving.end; i++) {
        const yard_link_edge *edge = &edges->items[edges->by_end[i]];
        uint32_t entry = yard_flat_grid_index(eikonal->flat_grid, edge->from);
        double time = eikonal->times[index] + fmax(edge->cost, negligible);
        if (!offer(eikonal, entry, time, true))
            return false;
        if (eikonal->times[entry] == time)
            eikonal->link_edge_times[edges->by_end[i]] = time;
    }
    return true;
}

/* The moves that the wave takes: on squares the straight ones, and those that squeeze between two
 * walls. */
static unsigned moves_of(const yard_eikonal *eikonal, unsigned moves)
{
    unsigned straight = moves & STRAIGHT_MOVES;
    return yard_nav_is_hex(eikonal->nav) ? moves
                                         : moves & ~(straight << 1 | straight >> 1 | straight << 7);
}

/* Only a flat grid that has pages has irregular cells. */
static inline __attribute__((always_inline)) bool spread_from(yard_eikonal *eikonal, uint32_t index,
                                                              bool has_pages)
{
    if (eikonal->waiting[index] == IDLE)
        return true;
    eikonal->waiting[index] = IDLE;
    const yard_flat_grid *grid = eikonal->flat_grid;
    const yard_flat_grid_cell *cell = &grid->cells.items[index];
    bool is_hex = yard_nav_is_hex(eikonal->nav);
    unsigned moves = moves_of(eikonal, cell->moves);
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        uint32_t next = has_pages ? yard_flat_grid_next(grid, index, direction)
                                  : index + (uint32_t)yard_flat_grid_offset(grid, direction);
        if (eikonal->times[next] <= eikonal->times[index])
            continue;
        const yard_flat_grid_cell *beyond = &grid->cells.items[next];
        double time = is_hex                        ? arrival_at_hex(eikonal, next)
                      : yard_is_diagonal(direction) ? eikonal->times[index] + M_SQRT2 * beyond->cost
                      : has_pages && beyond->is_irregular
                          ? arrival_at_irregular_square(eikonal, next)
                          : arrival_at_square(eikonal, next, false);
        if (!offer(eikonal, next, time, beyond->ends_a_link_edge))
            return false;
    }
    return !cell->ends_a_link_edge || spread_by_link_edges(eikonal, index);
}

static yard_status spread(yard_eikonal *eikonal, yard_stop stop)
{
    const bool has_pages = eikonal->flat_grid->page_of_tile.count > 0;
    size_t spread_count = 0;
    for (const yard_bucket *bucket; yard_buckets_advance(eikonal->buckets, &bucket);) {
        if (!bucket)
            return YARD_OK;
        for (size_t i = 0; i < bucket->count; i++) {
            if (!(has_pages ? spread_from(eikonal, bucket->items[i], true)
                            : spread_from(eikonal, bucket->items[i], false)))
                return YARD_ERR_NOMEM;
            if (++spread_count % METERED_CELLS == 0 && !yard_meter(stop, METERED_CELLS * CELL_NS))
                return YARD_STOPPED;
        }
    }
    return YARD_ERR_NOMEM;
}

static bool add_source(void *context, yard_cell goal)
{
    yard_eikonal *eikonal = context;
    uint32_t index = yard_flat_grid_index(eikonal->flat_grid, goal);
    bool ok =
        offer(eikonal, index, yard_fixed_to_real(yard_cell_set_bias(eikonal->goals, goal)), false);
    eikonal->waiting[index] = WAITING_AS_GOAL;
    return ok;
}

yard_status yard_eikonal_run(yard_eikonal *eikonal, const yard_nav_grid *nav,
                             const yard_cell_set *goals, yard_stop stop, yard_flat_grid *grid,
                             yard_buckets *buckets)
{
    *eikonal = (yard_eikonal){.nav = nav, .goals = goals, .flat_grid = grid, .buckets = buckets};
    yard_buckets_begin(eikonal->buckets);
    if (!yard_flat_grid_lay_out(grid, nav, stop))
        return yard_failure(stop);
    eikonal->buckets_per_time = (double)BUCKETS_PER_CHEAPEST_STEP / nav->component_tree->cheapest;
    eikonal->times = calloc(grid->cells.count, sizeof *eikonal->times);
    eikonal->link_edge_times = calloc(nav->link_edges.count + 1, sizeof *eikonal->link_edge_times);
    eikonal->waiting = calloc(grid->cells.count, sizeof *eikonal->waiting);
    if (!eikonal->times || !eikonal->link_edge_times || !eikonal->waiting)
        return YARD_ERR_NOMEM;
    size_t width = (size_t)grid->width;
    for (size_t row = 0; row < grid->cells.count; row += width) {
        for (size_t i = row; i < row + width; i++)
            eikonal->times[i] = INFINITY;
        if (!yard_meter(stop, width * sizeof *eikonal->times))
            return YARD_STOPPED;
    }
    return yard_cell_set_each(goals, nav->world, add_source, eikonal, stop) ? spread(eikonal, stop)
                                                                            : yard_failure(stop);
}
