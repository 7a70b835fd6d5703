/* One window of cells on each of a world's floors, and the ways between them: which floor a side or
 * a corner leads to, and what a unit overlaps when it stands across a ramp. A floor is read when a
 * ramp first leads to it. */
#pragma once
#include "maps/nav/body.h"
#include "maps/nav/cell_window.h"

enum { YARD_NO_FLOOR = -1 };

/* A cell of the window, or the place that it is. */
typedef struct {
    int32_t floor;
    int index;
} yard_window_cell;

typedef struct {
    uint16_t cost; /* the highest that it covers, or YARD_WALL */
    uint8_t flags; /* those of what it covers; YARD_STRADDLES stands for all fences */
    bool is_known;
    /* A bit for each number of steps: whether it is known to be within that of a wall, and if it
     * is. */
    uint16_t margin_known, in_margin;
} yard_window_place;

typedef struct {
    /* By direction: 0 for the same floor, 1 + the floor that a ramp leads to, or UINT8_MAX if
     * closed. */
    uint8_t sides[YARD_DIRECTIONS];
    yard_window_place place;
} yard_unfolded_cell;

typedef struct {
    yard_cell_window window;
    yard_unfolded_cell cells[];
} yard_unfolded_floor;

/* Set the first four members and zero the rest. Clear it after its use. */
typedef struct {
    const yard_layers *layers;
    const yard_nav_rules *rules;
    const yard_footprint *footprint;
    yard_rect area; /* on floor 0 */
    yard_unfolded_floor *floors[YARD_MAX_FLOORS];
    yard_body standing[2], stepping[2][4][YARD_HEX_BENDS]; /* as in the footprint */
    bool out_of_memory; /* no answer since then has any meaning */
} yard_unfolding;

void yard_unfolding_clear(yard_unfolding *work);

/* NULL if memory ran out. */
yard_unfolded_floor *yard_unfolding_floor(yard_unfolding *work, int32_t floor);

/* On floor 0. */
static inline yard_cell yard_unfolding_cell(const yard_unfolding *work, int index)
{
    return (yard_cell){work->area.x + index % work->area.width,
                       work->area.y + index / work->area.width};
}

/* A place's neighbour. Its floor is YARD_NO_FLOOR if there is none. */
typedef struct {
    yard_window_cell to;
    bool is_fenced;             /* the anchor would cross a fence, or pass a corner that has one */
    yard_window_cell beside[2]; /* of a diagonal on squares */
} yard_window_step;

/* These three are for places whose floors have been read, and whose unit stays in the window. */

yard_window_step yard_unfolding_step(yard_unfolding *work, yard_window_cell place,
                                     unsigned direction);

yard_window_place *yard_unfolding_place(yard_unfolding *work, yard_window_cell place);

/* Whether a disc has room for one of the footprint's steps. `walls` has the flags that make a cell
 * as bad as blocked, if only the step overlaps it. */
bool yard_unfolding_has_room(yard_unfolding *work, yard_window_cell place, unsigned axis, int bend,
                             uint8_t walls);
