#include "maps/fields/wave.h"

#include <stdlib.h>

enum { BUCKETS_PER_CHEAPEST_STEP = 2, CELLS_PER_STOP_CHECK = 1 << 15, STRAIGHT_MOVES = 0x55 };

/* An improvement smaller than this part of a step is not worth spreading. */
static const double negligible = 1e-3;

void yard_wave_clear(yard_wave *wave)
{
    free(wave->times);
    free(wave->link_edge_times);
    free(wave->is_waiting);
}

void yard_wave_around_hex(const yard_wave *wave, uint32_t index, double times[YARD_HEX_SIDES])
{
    yard_grid grid = wave->nav->grid;
    int shifted = yard_hex_is_shifted(grid, yard_plot_cell_at(wave->plot, index));
    for (unsigned side = 0; side < YARD_HEX_SIDES; side++)
        times[side] = yard_wave_beside(wave, index,
                                       yard_hex_directions(grid, yard_hex_bearing(side))[shifted]);
}

static double arrival_at_hex(const yard_wave *wave, uint32_t index)
{
    double times[YARD_HEX_SIDES];
    yard_wave_around_hex(wave, index, times);
    double cost = wave->plot->cells.items[index].cost;
    double first = INFINITY;
    for (int side = 0; side < YARD_HEX_SIDES; side++) {
        double other = times[(side + 1) % YARD_HEX_SIDES];
        double gap = fabs(times[side] - other);
        first = yard_earlier(
            first, gap < cost / 2 ? (times[side] + other + sqrt(3 * (cost * cost - gap * gap))) / 2
                                  : yard_earlier(times[side], other) + cost);
    }
    return first;
}

static inline double arrival_at_square(const yard_wave *wave, uint32_t index)
{
    double across = yard_earlier(yard_wave_beside(wave, index, YARD_EAST),
                                 yard_wave_beside(wave, index, YARD_WEST));
    double down = yard_earlier(yard_wave_beside(wave, index, YARD_SOUTH),
                               yard_wave_beside(wave, index, YARD_NORTH));
    double cost = wave->plot->cells.items[index].cost;
    double gap = fabs(across - down);
    return gap >= cost ? yard_earlier(across, down) + cost
                       : (across + down + sqrt(2 * cost * cost - gap * gap)) / 2;
}

/* Buckets only order the work roughly, so a cell that improves later is spread from again. */
static inline bool offer(yard_wave *wave, uint32_t index, double time, bool even_if_waiting)
{
    if (time >= wave->times[index] - negligible)
        return true;
    wave->times[index] = time;
    if (wave->is_waiting[index] && !even_if_waiting)
        return true;
    wave->is_waiting[index] = true;
    uint64_t due = (uint64_t)(int64_t)(time * wave->buckets_per_time);
    return yard_buckets_put(wave->buckets, due > wave->buckets->now ? due : wave->buckets->now,
                            index);
}

static bool spread_by_link_edges(yard_wave *wave, uint32_t index)
{
    const yard_link_edges *link_edges = &wave->nav->link_edges;
    yard_cell cell = yard_plot_cell_at(wave->plot, index);
    yard_link_edge_span arriving = yard_link_edges_to(link_edges, cell);
    for (uint32_t i = arriving.first; i < arriving.end; i++) {
        const yard_link_edge *link_edge = &link_edges->items[link_edges->by_end[i]];
        uint32_t entry = yard_plot_index(wave->plot, link_edge->from);
        double time = wave->times[index] + fmax(link_edge->cost, negligible);
        if (!offer(wave, entry, time, true))
            return false;
        if (wave->times[entry] == time)
            wave->link_edge_times[link_edges->by_end[i]] = time;
    }
    return true;
}

/* The moves that the wave takes: on squares the straight ones, and those that squeeze between two
 * walls. */
static unsigned moves_of(const yard_wave *wave, unsigned moves)
{
    unsigned straight = moves & STRAIGHT_MOVES;
    return yard_nav_is_hex(wave->nav) ? moves
                                      : moves & ~(straight << 1 | straight >> 1 | straight << 7);
}

static bool spread_from(yard_wave *wave, uint32_t index)
{
    if (!wave->is_waiting[index])
        return true;
    wave->is_waiting[index] = false;
    const yard_plot_cell *cell = &wave->plot->cells.items[index];
    bool is_hex = yard_nav_is_hex(wave->nav);
    unsigned moves = moves_of(wave, cell->moves);
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        uint32_t next = index + (uint32_t)yard_plot_offset(wave->plot, direction);
        if (!(moves >> direction & 1) || wave->times[next] <= wave->times[index])
            continue;
        double time = is_hex ? arrival_at_hex(wave, next)
                      : yard_is_diagonal(direction)
                          ? wave->times[index] + M_SQRT2 * wave->plot->cells.items[next].cost
                          : arrival_at_square(wave, next);
        if (!offer(wave, next, time, wave->plot->cells.items[next].ends_a_link_edge))
            return false;
    }
    return !cell->ends_a_link_edge || spread_by_link_edges(wave, index);
}

static yard_status spread(yard_wave *wave, yard_stop stop)
{
    size_t spread_count = 0;
    for (const yard_bucket *bucket; yard_buckets_advance(wave->buckets, &bucket);) {
        if (!bucket)
            return YARD_OK;
        for (size_t i = 0; i < bucket->count; i++) {
            if (!spread_from(wave, bucket->items[i]))
                return YARD_ERR_NOMEM;
            if (++spread_count % CELLS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
                return YARD_STOPPED;
        }
    }
    return YARD_ERR_NOMEM;
}

static bool add_source(void *context, yard_cell goal)
{
    yard_wave *wave = context;
    return offer(wave, yard_plot_index(wave->plot, goal), 0, false);
}

yard_status yard_wave_run(yard_wave *wave, const yard_nav_data *nav, yard_searcher *searcher,
                          const yard_cell_set *goals)
{
    yard_plot *plot = &searcher->flood.plot;
    *wave = (yard_wave){.nav = nav, .plot = plot, .buckets = &searcher->flood.buckets};
    yard_buckets_begin(wave->buckets);
    if (!yard_plot_lay_out(plot, nav))
        return YARD_ERR_NOMEM;
    wave->buckets_per_time = (double)BUCKETS_PER_CHEAPEST_STEP / plot->cheapest;
    wave->times = calloc(plot->cells.count, sizeof *wave->times);
    wave->link_edge_times = calloc(nav->link_edges.count + 1, sizeof *wave->link_edge_times);
    wave->is_waiting = calloc(plot->cells.count, sizeof *wave->is_waiting);
    if (!wave->times || !wave->link_edge_times || !wave->is_waiting)
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < plot->cells.count; i++)
        wave->times[i] = INFINITY;
    return yard_cell_set_each(goals, nav->world, add_source, wave) ? spread(wave, searcher->stop)
                                                                   : YARD_ERR_NOMEM;
}
