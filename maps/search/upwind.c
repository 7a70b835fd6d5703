#include "maps/search/upwind.h"

#include "maps/kernels/wavefront.h"

static void list_clockwise(yard_grid grid, yard_cell hex, const double *around,
                           double times[YARD_HEX_SIDES])
{
    int shifted = yard_hex_is_shifted(grid, hex);
    for (unsigned side = 0; side < YARD_HEX_SIDES; side++)
        times[side] = around[yard_hex_directions(grid, yard_hex_bearing(side))[shifted]];
}

double yard_arrival_at_hex(yard_grid grid, yard_cell cell, const double around[YARD_DIRECTIONS],
                           double cost)
{
    double times[YARD_HEX_SIDES];
    list_clockwise(grid, cell, around, times);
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

static int headings_of_slope(float slope)
{
    return (int)YARD_HEADINGS_OF_SLOPE(slope);
}

/* The upwind difference on one axis, or 0. Turns *direction to the earlier neighbour. */
static double lead_along(double time, const double *around, unsigned *direction)
{
    if (around[yard_opposite(*direction)] < around[*direction])
        *direction = yard_opposite(*direction);
    double lead = time - around[*direction];
    return lead > 0 ? lead : 0;
}

/* For a cell whose only earlier neighbours are diagonal. */
static int earliest_diagonal(const double *around)
{
    unsigned best = YARD_SOUTH_EAST;
    for (unsigned direction = best; direction < YARD_DIRECTIONS; direction += 2)
        if (around[direction] < around[best])
            best = direction;
    return (int)best * (YARD_HEADINGS / YARD_DIRECTIONS);
}

static int square_heading(double time, const double *around)
{
    unsigned ways[2] = {YARD_EAST, YARD_SOUTH};
    double leads[2] = {lead_along(time, around, &ways[0]), lead_along(time, around, &ways[1])};
    int main = leads[1] > leads[0];
    if (leads[main] == 0)
        return earliest_diagonal(around);
    int turn = (ways[!main] + YARD_DIRECTIONS - ways[main]) % YARD_DIRECTIONS == 2 ? 1 : -1;
    /* Between the two lies a diagonal neighbour, whose corner a unit could cross. */
    unsigned between = (ways[main] + (unsigned)(YARD_DIRECTIONS + turn)) % YARD_DIRECTIONS;
    int swerve =
        around[between] < time ? headings_of_slope((float)leads[!main] / (float)leads[main]) : 0;
    return (int)ways[main] * (YARD_HEADINGS / YARD_DIRECTIONS) + turn * swerve;
}

/* In the plane of regular hexes: with shifted columns, the first side faces 30° south of east. */
static int hex_heading(yard_grid grid, yard_cell cell, double time, const double *around)
{
    enum { PER_SIDE = YARD_HEADINGS / YARD_HEX_SIDES };
    double times[YARD_HEX_SIDES];
    list_clockwise(grid, cell, around, times);
    int main = 0;
    for (int side = 1; side < YARD_HEX_SIDES; side++)
        main = times[side] < times[main] ? side : main;
    double before = times[(main + YARD_HEX_SIDES - 1) % YARD_HEX_SIDES];
    double after = times[(main + 1) % YARD_HEX_SIDES];
    double share = (time - yard_earlier(before, after)) / (time - times[main]);
    int swerve =
        share > 0.5
            ? yard_min(headings_of_slope((float)((2 * yard_earlier(share, 1) - 1) / sqrt(3))),
                       PER_SIDE / 2 - 1)
            : 0;
    return main * PER_SIDE + (after < before ? swerve : -swerve) +
           (yard_grid_shifts_columns(grid) ? PER_SIDE / 2 : 0);
}

uint8_t yard_upwind_heading(yard_grid grid, yard_cell cell, double time,
                            const double around[YARD_DIRECTIONS])
{
    int heading = yard_grid_is_hex(grid) ? hex_heading(grid, cell, time, around)
                                         : square_heading(time, around);
    return (uint8_t)((heading + YARD_HEADINGS) % YARD_HEADINGS);
}
