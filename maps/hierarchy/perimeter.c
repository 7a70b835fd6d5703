#include "maps/hierarchy/perimeter.h"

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

void yard_perimeter_measure(yard_perimeter *perimeter, const yard_border_strip *strip,
                            const yard_kernels *kernels, yard_tile_sweep *sweep)
{
    int cell_indexes[YARD_PERIMETER];
    for (int place = 0; place < YARD_PERIMETER; place++)
        cell_indexes[place] = yard_perimeter_cell_index(strip, place);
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
            yard_tile_sweep_at(sweep, cell_indexes[sources[first + lane]])[lane] = 0;
        yard_tile_sweep_run(sweep, kernels);
        for (int lane = 0; lane < lanes; lane++)
            for (int place = 0; place < YARD_PERIMETER; place++)
                perimeter->distances[sources[first + lane]][place] =
                    yard_label_distance(yard_tile_sweep_at(sweep, cell_indexes[place])[lane]);
    }
}
