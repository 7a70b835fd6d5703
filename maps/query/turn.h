/* Which places a move of one turn can end on, with no search. It may leave a zone of control that
 * it starts in, and may end in one. So it is a step, a path on the grid whose zones are closed, and
 * another step, any of which may be missing. */
#pragma once
#include "maps/nav/grid.h"

/* A zeroed one is ready for yard_turn_begin. */
typedef struct {
    const yard_nav_grid *open, *closed;
    yard_cell start;
    YARD_ARRAY(uint64_t) components; /* of `closed`, that the first step can end in */
    /* Neighbours mostly share a local component, so the last answer is kept. */
    size_t last_tile;
    uint16_t last_local;
    bool last_was_reached;
} yard_turn;

/* Call it once `open` and `closed` are set. The start is free. False if memory ran out. */
bool yard_turn_begin(yard_turn *turn, yard_cell start);

/* `turn` is a yard_turn, and the place is free. */
bool yard_turn_reaches(void *turn, yard_cell place);
