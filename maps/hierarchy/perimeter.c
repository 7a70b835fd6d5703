#include "maps/hierarchy/perimeter.h"

#include <stdlib.h>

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

/* Whether a tile of squares has one cost, and allows every step of the kinds that it allows. */
static bool is_open(const yard_ground *ground, bool has_diagonals)
{
    if (ground->is_hex || ground->cheapest != ground->dearest)
        return false;
    int straight = 0;
    int diagonal = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++) {
        unsigned moves = ground->moves[spot];
        straight += (int)((moves >> YARD_EAST & 1) + (moves >> YARD_SOUTH & 1));
        diagonal += (int)((moves >> YARD_SOUTH_EAST & 1) + (moves >> YARD_SOUTH_WEST & 1));
    }
    return straight == 2 * YARD_SPAN * YARD_TILE &&
           diagonal == (has_diagonals ? 2 * YARD_TILE * YARD_TILE : 0);
}

static void measure_open(yard_perimeter *perimeter, int32_t cost, bool has_diagonals)
{
    const yard_bank top = yard_bank_of(NULL, YARD_TOP); /* all four sides are alike */
    int32_t aside = has_diagonals ? YARD_DIAGONAL_UNITS - YARD_STRAIGHT_UNITS : YARD_STRAIGHT_UNITS;
    for (int place = 0; place < YARD_PERIMETER; place++) {
        int spot = yard_perimeter_spot(&top, place);
        for (int position = 0; position < YARD_SPAN; position++) {
            yard_cell apart = {abs(spot % YARD_SPAN - position), spot / YARD_SPAN};
            perimeter->distances[position][place] =
                (uint32_t)(cost * (yard_max(apart.x, apart.y) * YARD_STRAIGHT_UNITS +
                                   yard_min(apart.x, apart.y) * aside));
        }
    }
}

void yard_perimeter_measure(yard_perimeter *perimeter, const yard_bank *bank,
                            const yard_kernels *kernels, yard_sweep *sweep)
{
    bool has_diagonals = yard_ground_allows(bank->ground, 0, YARD_SOUTH_EAST);
    if (is_open(bank->ground, has_diagonals)) {
        measure_open(perimeter, bank->ground->cheapest, has_diagonals);
        return;
    }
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
        /* The first sweep leads away from the border. */
        bool backwards = bank->side == YARD_RIGHT || bank->side == YARD_BOTTOM;
        kernels->sweep(sweep, backwards);
        do
            backwards = !backwards;
        while (kernels->sweep(sweep, backwards));
        for (int lane = 0; lane < lanes; lane++)
            for (int place = 0; place < YARD_PERIMETER; place++)
                perimeter->distances[sources[first + lane]][place] =
                    yard_mark_distance(yard_sweep_at(sweep, spots[place])[lane]);
    }
}
