/* What straight runs cost, in integers that compare the same on every machine. */
#pragma once
#include <stdlib.h>

#include "maps/cache/view_internal.h"
#include "maps/search/trail.h"

/* A step's price is the sum of its two cells' costs times one of these. Their ratio is √2 to
 * eleven digits, and the dearest possible path still fits in 60 bits. */
enum { YARD_STRAIGHT_PRICE = 470832, YARD_DIAGONAL_PRICE = 665857 };

#define YARD_NO_WAY INT64_C(-1)

static inline int64_t yard_price_weight(unsigned direction)
{
    return yard_is_diagonal(direction) ? YARD_DIAGONAL_PRICE : YARD_STRAIGHT_PRICE;
}

/* As the protocol counts it. Exact where there are no diagonals. */
static inline double yard_price_as_cost(int64_t price)
{
    return (double)price / (2 * YARD_STRAIGHT_PRICE);
}

/* A price that no path between two cells can beat. */
static inline int64_t yard_price_floor(const yard_view *view, yard_cell from, yard_cell to)
{
    int32_t across = abs(to.x - from.x);
    int32_t down = abs(to.y - from.y);
    int64_t length = (int64_t)yard_max(across, down) * YARD_STRAIGHT_PRICE +
                     (int64_t)yard_min(across, down) * (YARD_DIAGONAL_PRICE - YARD_STRAIGHT_PRICE);
    return length * 2 * view->regions->cheapest;
}

/* The sum over a run's steps of both cells' costs, or YARD_NO_WAY if a step is not allowed.
 * The run must stay inside the world. */
int64_t yard_run_toll(const yard_view *view, yard_cell from, yard_run run);

/* The same for a run that is known to be allowed. */
static inline int64_t yard_legal_run_toll(const yard_view *view, yard_cell from, yard_run run)
{
    const yard_regions *all = view->regions;
    return all->cheapest == all->dearest ? 2 * (int64_t)all->cheapest * run.length
                                         : yard_run_toll(view, from, run);
}

typedef struct {
    int64_t price, steps;
} yard_trail_total;

yard_trail_total yard_trail_add_up(const yard_view *view, yard_cell from, const yard_trail *trail);
