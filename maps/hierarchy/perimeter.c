#include "maps/hierarchy/perimeter.h"

#include <stdlib.h>

#include "maps/hierarchy/row.h"
#include "maps/kernels/tile_sweep.h"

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

void yard_perimeter_measure(yard_perimeter *perimeter, const yard_border_strip *strip,
                            const yard_kernels *kernels, yard_tile_sweep *sweep)
{
    bool has_diagonals = yard_nav_tile_allows(strip->nav_tile, 0, YARD_SOUTH_EAST);
    if (is_open(strip->nav_tile, has_diagonals)) {
        measure_open(perimeter, strip->nav_tile->cheapest, has_diagonals);
        return;
    }
    int indexes[YARD_PERIMETER];
    for (int place = 0; place < YARD_PERIMETER; place++)
        indexes[place] = yard_perimeter_cell_index(strip, place);
    int sources[YARD_SPAN];
    int count = 0;
    for (int position = 0; position < YARD_SPAN; position++) {
        yard_row_clear(perimeter->distances[position], YARD_PERIMETER);
        if (yard_strip_cost(strip, position, 0))
            sources[count++] = position;
    }
    yard_tile_sweep_load(sweep, strip->nav_tile);
    for (int first = 0; first < count; first += YARD_LANES) {
        int lanes = yard_min(YARD_LANES, count - first);
        yard_tile_sweep_clear(sweep);
        for (int lane = 0; lane < lanes; lane++)
            yard_tile_sweep_at(sweep, indexes[sources[first + lane]])[lane] = 0;
        /* The first sweep leads away from the border. */
        yard_tile_sweep_run(sweep, kernels,
                            strip->side == YARD_RIGHT || strip->side == YARD_BOTTOM);
        for (int lane = 0; lane < lanes; lane++)
            for (int place = 0; place < YARD_PERIMETER; place++)
                perimeter->distances[sources[first + lane]][place] =
                    yard_label_distance(yard_tile_sweep_at(sweep, indexes[place])[lane]);
    }
}
