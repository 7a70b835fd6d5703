#include "maps/hierarchy/perimeter.h"

#include <stdlib.h>

#include "maps/hierarchy/row.h"
#include "maps/kernels/tile_sweep.h"

/* Where crossing a tile costs more than this for each line, distances seldom fit in 16 bits. */
enum { NARROW_CROSSING_COST = 80 };

int yard_perimeter_cell_index(const yard_border_strip *strip, int place)
{
    int along = place % YARD_TILE;
    switch (place / YARD_TILE % YARD_SIDES) {
    case 0:
        return yard_strip_cell_index(strip, along, 0);
    case 1:
        return yard_strip_cell_index(strip, YARD_TILE, along);
    case 2:
        return yard_strip_cell_index(strip, YARD_TILE - along, YARD_TILE);
    default:
        return yard_strip_cell_index(strip, 0, YARD_TILE - along);
    }
}

/* Whether a tile of squares has one cost, and allows every step of the kinds that it allows. */
static bool is_open(const yard_nav_tile *tile, bool has_diagonals)
{
    if (tile->is_hex || tile->cheapest != tile->highest_cost)
        return false;
    int straight = 0;
    int diagonal = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        unsigned moves = tile->moves[index];
        straight += (int)((moves >> YARD_EAST & 1) + (moves >> YARD_SOUTH & 1));
        diagonal += (int)((moves >> YARD_SOUTH_EAST & 1) + (moves >> YARD_SOUTH_WEST & 1));
    }
    return straight == 2 * YARD_SPAN * YARD_TILE &&
           diagonal == (has_diagonals ? 2 * YARD_TILE * YARD_TILE : 0);
}

static void measure_open(yard_perimeter *perimeter, int32_t cost, bool has_diagonals)
{
    const yard_border_strip top = yard_strip_of(NULL, YARD_TOP); /* all four sides are alike */
    int32_t aside = has_diagonals ? YARD_DIAGONAL_UNITS - YARD_STRAIGHT_UNITS : YARD_STRAIGHT_UNITS;
    for (int place = 0; place < YARD_PERIMETER; place++) {
        int index = yard_perimeter_cell_index(&top, place);
        for (int position = 0; position < YARD_SPAN; position++) {
            yard_cell apart = {abs(index % YARD_SPAN - position), index / YARD_SPAN};
            perimeter->distances[position][place] =
                (uint32_t)(cost * (yard_max(apart.x, apart.y) * YARD_STRAIGHT_UNITS +
                                   yard_min(apart.x, apart.y) * aside));
        }
    }
}

static void read_lane(yard_tile_sweep *sweep, int lane, const int *indexes, uint32_t *distances)
{
    for (int place = 0; !sweep->is_narrow && place < YARD_PERIMETER; place++)
        distances[place] = yard_label_distance(yard_tile_sweep_at(sweep, indexes[place])[lane]);
    for (int place = 0; sweep->is_narrow && place < YARD_PERIMETER; place++)
        distances[place] = yard_row_at(
            (yard_row){yard_tile_sweep_narrow_at(sweep, indexes[place]), true}, (size_t)lane);
}

/* The sweep has the tile. False if it is narrow, and the distances do not fit. */
static bool measure_by_sweeps(yard_perimeter *perimeter, const yard_border_strip *strip,
                              const yard_kernels *kernels, yard_tile_sweep *sweep)
{
    int indexes[YARD_PERIMETER];
    for (int place = 0; place < YARD_PERIMETER; place++)
        indexes[place] = yard_perimeter_cell_index(strip, place);
    int sources[YARD_SPAN];
    int count = 0;
    for (int position = 0; position < YARD_SPAN; position++) {
        if (yard_strip_cost(strip, position, 0))
            sources[count++] = position;
        else
            yard_row_clear(perimeter->distances[position], YARD_PERIMETER);
    }
    for (int first = 0, lanes; first < count; first += lanes) {
        lanes = yard_min(sweep->is_narrow ? YARD_NARROW_LANES : YARD_LANES, count - first);
        yard_tile_sweep_clear(sweep);
        for (int lane = 0; lane < lanes; lane++) {
            if (sweep->is_narrow)
                yard_tile_sweep_narrow_at(sweep, indexes[sources[first + lane]])[lane] = 0;
            else
                yard_tile_sweep_at(sweep, indexes[sources[first + lane]])[lane] = 0;
        }
        /* The first sweep leads away from the border. */
        yard_tile_sweep_run(sweep, kernels,
                            strip->side == YARD_RIGHT || strip->side == YARD_BOTTOM);
        if (sweep->is_narrow && !yard_tile_sweep_fits(sweep, strip->nav_tile))
            return false;
        for (int lane = 0; lane < lanes; lane++)
            read_lane(sweep, lane, indexes, perimeter->distances[sources[first + lane]]);
    }
    return true;
}

void yard_perimeter_measure(yard_perimeter *perimeter, const yard_border_strip *strip,
                            const yard_kernels *kernels, yard_tile_sweep *sweep)
{
    bool has_diagonals = yard_nav_tile_allows(strip->nav_tile, 0, YARD_SOUTH_EAST);
    if (is_open(strip->nav_tile, has_diagonals)) {
        measure_open(perimeter, strip->nav_tile->cheapest, has_diagonals);
        return;
    }
    const yard_nav_tile *tile = strip->nav_tile;
    if (tile->highest_cost <= YARD_MAX_NARROW_COST && tile->crossing_cost <= NARROW_CROSSING_COST) {
        yard_tile_sweep_load_narrow(sweep, tile);
        if (measure_by_sweeps(perimeter, strip, kernels, sweep))
            return;
    }
    yard_tile_sweep_load(sweep, tile);
    measure_by_sweeps(perimeter, strip, kernels, sweep);
}
