#include "maps/hierarchy/perimeter.h"

#include "maps/hierarchy/row.h"
#include "maps/kernels/marks.h"

int yard_perimeter_spot(const yard_bank *bank, int place)
{
    int along = place % YARD_TILE;
    switch (place / YARD_TILE % YARD_SIDES) {
    case 0:
        return yard_bank_spot(bank, along, 0);
    case 1:
        return yard_bank_spot(bank, YARD_TILE, along);
    case 2:
        return yard_bank_spot(bank, YARD_TILE - along, YARD_TILE);
    default:
        return yard_bank_spot(bank, 0, YARD_TILE - along);
    }
}

void yard_perimeter_measure(yard_perimeter *perimeter, const yard_bank *bank,
                            const yard_kernels *kernels, yard_sweep *sweep)
{
    int spots[YARD_PERIMETER];
    for (int place = 0; place < YARD_PERIMETER; place++)
        spots[place] = yard_perimeter_spot(bank, place);
    int sources[YARD_SPAN];
    int count = 0;
    for (int position = 0; position < YARD_SPAN; position++) {
        yard_row_clear(perimeter->distances[position], YARD_PERIMETER);
        if (yard_bank_cost(bank, position, 0))
            sources[count++] = position;
    }
    yard_sweep_set_ground(sweep, bank->ground);
    for (int first = 0; first < count; first += YARD_LANES) {
        int lanes = yard_min(YARD_LANES, count - first);
        yard_sweep_clear(sweep);
        for (int lane = 0; lane < lanes; lane++)
            yard_sweep_at(sweep, spots[sources[first + lane]])[lane] = 0;
        yard_sweep_run(sweep, kernels);
        for (int lane = 0; lane < lanes; lane++)
            for (int place = 0; place < YARD_PERIMETER; place++)
                perimeter->distances[sources[first + lane]][place] =
                    yard_mark_distance(yard_sweep_at(sweep, spots[place])[lane]);
    }
}
