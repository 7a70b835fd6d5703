/* A world's floors are stacked in one tall grid, so that a local cell is still two numbers. Blocked
 * rows lie between floors, and the pitch is even, so hexes have the same parity on each. Cells of
 * different floors must be put on one before a distance between them means anything. */
#pragma once
#include "maps/base/geometry.h"

enum { YARD_MAX_FLOORS = 64, YARD_FLOOR_GAP = 32 /* the fewest rows between two */ };

typedef struct {
    int32_t count;
    int32_t pitch; /* from the first row of a floor to that of the next */
} yard_floors;

/* For a cell of the stack, or one that is less than half of the gap outside a floor. */
static inline int32_t yard_floor_of(yard_floors floors, yard_cell cell)
{
    return floors.count > 1 ? (cell.y + YARD_FLOOR_GAP / 2) / floors.pitch : 0;
}

/* The cell that is this many floors higher, or lower. */
static inline yard_cell yard_cell_raised(yard_floors floors, yard_cell cell, int32_t climb)
{
    return (yard_cell){cell.x, cell.y + climb * floors.pitch};
}

static inline yard_rect yard_rect_raised(yard_floors floors, yard_rect rect, int32_t climb)
{
    return (yard_rect){rect.x, rect.y + climb * floors.pitch, rect.width, rect.height};
}

static inline yard_cell yard_cell_on_floor(yard_floors floors, yard_cell cell, int32_t floor)
{
    return yard_cell_raised(floors, cell, floor - yard_floor_of(floors, cell));
}

/* Some cells of the stack as seen from above, on floor 0. Of several floors it has every row. */
static inline yard_rect yard_rect_from_above(yard_floors floors, yard_rect rect)
{
    const int32_t floor = yard_floor_of(floors, (yard_cell){rect.x, rect.y});
    return floor == yard_floor_of(floors, (yard_cell){rect.x, rect.y + rect.height - 1})
               ? yard_rect_raised(floors, rect, -floor)
               : (yard_rect){rect.x, 0, rect.width, floors.pitch - YARD_FLOOR_GAP};
}

/* All the rows of a stack of floors of this size. */
static inline yard_rect yard_stack_cells(yard_floors floors, yard_rect bounds)
{
    return (yard_rect){0, 0, bounds.width, (floors.count - 1) * floors.pitch + bounds.height};
}
