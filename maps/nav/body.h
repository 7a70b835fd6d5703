/* A footprint's stencils as a graph: the cells that a unit overlaps, joined by the sides that it
 * overlaps. Beside a ramp, each cell's floor is found by following those sides from the anchor. */
#pragma once
#include "maps/base/array.h"
#include "maps/nav/footprint.h"

typedef struct {
    int8_t x, y;       /* from the unit's place */
    bool is_step_only; /* a step overlaps it, but neither of the step's ends does */
} yard_body_cell;

typedef struct {
    uint16_t from, to; /* among the cells */
    uint8_t direction;
} yard_body_side;

/* The first cell is the anchor, and each side is from a cell that an earlier side leads to, or from
 * the anchor. A zeroed one is yet to be made. */
typedef struct {
    YARD_ARRAY(yard_body_cell) cells;
    YARD_ARRAY(yard_body_side) sides;
} yard_body;

/* These two return false if memory ran out. */
bool yard_body_standing(yard_body *body, const yard_footprint *footprint, int shifted);

/* All that a disc overlaps in one of the steps of `footprint->stepping`, its ends included. Cells
 * are counted from the step's start. */
bool yard_body_stepping(yard_body *body, const yard_footprint *footprint, int shifted,
                        unsigned axis, int bend);

void yard_body_clear(yard_body *body);
