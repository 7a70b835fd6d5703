/* The scales on which ways are measured, and every conversion between them.
 *
 *   scale            a step at cost 1   used by
 *   real cost        1 or √2            requests and replies, as a double
 *   table distance   12 or 17           the hierarchy, whose tables mostly fit 16 bits
 *   fine distance    816 or 1154        fast sweeping, whose labels must fit 32 bits
 *   fixed cost       2 × those below    A*, JPS+, the bucket Dijkstra and the costs of paths
 *
 * The integer scales are structs, so that one cannot be passed for another or for a real cost.
 * Kernels, labels, tables and a search's own nodes hold the plain integers. */
#pragma once
#include <math.h>
#include <stdint.h>

typedef struct {
    uint32_t units;
} yard_table_distance;

typedef struct {
    int64_t fine;
} yard_fine_distance;

typedef struct {
    int64_t fixed;
} yard_fixed_cost;

enum {
    /* The ratio is just over √2, so that a distance is never less than the cost of its path. */
    YARD_STRAIGHT_UNITS = 12,
    YARD_DIAGONAL_UNITS = 17,
    /* The ratio is √2 to two parts in a million. */
    YARD_FINE_STRAIGHT = 816,
    YARD_FINE_DIAGONAL = 1154,
    YARD_FINE_FIXED_COST = 1154, /* one fine unit is worth this fixed cost, or a shade less */
    /* A step's fixed cost is the sum of its two cells' costs times one of these. The ratio is √2
     * to eleven digits, and the most expensive possible path still fits in 60 bits. */
    YARD_STRAIGHT_FIXED_COST = 470832,
    YARD_DIAGONAL_FIXED_COST = 665857,
    YARD_FIXED_ONE = 2 * YARD_STRAIGHT_FIXED_COST,
};

/* Exact where there are no diagonals. */
static inline double yard_fixed_to_real(yard_fixed_cost cost)
{
    return (double)cost.fixed / YARD_FIXED_ONE;
}

/* `rounding` is 0 to round down, or 0.5 for the nearest. */
static inline yard_fixed_cost yard_real_to_fixed(double cost, double rounding)
{
    return (yard_fixed_cost){(int64_t)(cost * YARD_FIXED_ONE + rounding)};
}

/* Rounds up. */
static inline yard_table_distance yard_real_to_table(double cost)
{
    return (yard_table_distance){(uint32_t)ceil(cost * YARD_STRAIGHT_UNITS)};
}

static inline double yard_table_to_real(yard_table_distance distance)
{
    return (double)distance.units / YARD_STRAIGHT_UNITS;
}

/* These two never overrate a way. */
static inline yard_fine_distance yard_fixed_to_fine(yard_fixed_cost cost)
{
    return (yard_fine_distance){cost.fixed / YARD_FINE_FIXED_COST};
}

static inline yard_fixed_cost yard_fine_to_fixed(yard_fine_distance distance)
{
    return (yard_fixed_cost){distance.fine * (YARD_FINE_FIXED_COST - 1)};
}

/* For inner loops, which may work in either table or fine units: `straight` is a step's. */
static inline int64_t yard_fixed_to_units(yard_fixed_cost cost, uint32_t straight)
{
    return cost.fixed * straight / YARD_FIXED_ONE;
}

/* Never underrates a cost, which must fit. */
static inline uint32_t yard_fixed_to_units_up(yard_fixed_cost cost, uint32_t straight)
{
    return (uint32_t)((cost.fixed * straight + YARD_FIXED_ONE - 1) / YARD_FIXED_ONE);
}
