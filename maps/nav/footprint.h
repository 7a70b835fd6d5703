/* The cells and edges that a unit overlaps, as it stands and as it steps, and with them the places
 * and steps that it has room for. A disc may touch a wall or a fence.
 *
 * On squares, a disc that fits two places has room for a straight step between them, and for a
 * diagonal one if it also fits the two beside it. So only a pinch is tested: a diagonal step with
 * no place on either side, which can still lie in a gap that is wide enough. On hexes every step
 * is tested, and one that is not clear from centre to centre may bend (unit_shape.h). */
#pragma once
#include "maps/nav/cell_flags.h"
#include "maps/nav/unit_shape.h"
#include "maps/world/layout.h"

enum {
    /* The side of a tile's raster, with all that a unit on it covers or keeps a margin from. */
    YARD_WIDEST_WINDOW = YARD_TILE + 1 + 2 * (YARD_MAX_UNIT_SIZE - 1 + YARD_MAX_WALL_MARGIN),
    YARD_MAX_UNIT_LINES = 2 * YARD_MAX_UNIT_SIZE - 1,
    YARD_MAX_COVERED = 1 + 3 * YARD_MAX_UNIT_SIZE * (YARD_MAX_UNIT_SIZE - 1), /* on hexes */
    /* A cost, so that a unit's most expensive cell decides, walls included. */
    YARD_WALL = UINT16_MAX,
};

typedef struct {
    int8_t x, y;   /* from the unit's place */
    uint8_t edges; /* those of YARD_FENCED that it overlaps */
    bool is_covered;
} yard_stencil_cell;

typedef struct {
    int count;
    yard_stencil_cell cells[YARD_MAX_COVERED];
} yard_stencil;

/* A step overlaps no more than a rim of its own: a line of cells along each side. */
typedef struct {
    int count;
    yard_stencil_cell cells[8 * YARD_MAX_UNIT_SIZE];
} yard_step_stencil;

/* Arrays are by whether the place is on a shifted line of hexes. */
typedef struct {
    yard_unit_shape shape;
    yard_grid grid;
    bool passes_pinches;
    yard_rect box; /* around all of the stencils */
    yard_stencil standing[2];
    /* By direction and bend, what a disc's step overlaps that neither of its ends does. On squares,
     * the south-west step is that from the place to the east. */
    yard_step_stencil stepping[2][4][YARD_HEX_BENDS];
} yard_footprint;

void yard_footprint_make(yard_footprint *footprint, const yard_nav_rules *rules, yard_grid grid);

/* How many cells it covers on each row, or on each column if those are shifted. */
void yard_footprint_widths(const yard_footprint *footprint, uint8_t widths[YARD_MAX_UNIT_LINES]);

/* The cells that the unit covers as it stands are numbered from 0 to before this. */
static inline int yard_footprint_count(const yard_footprint *footprint)
{
    return footprint->standing[0].count;
}

/* One of those, which may be outside the world. */
static inline yard_cell yard_footprint_cell(const yard_footprint *footprint, yard_cell place,
                                            int number)
{
    int shifted = yard_grid_is_hex(footprint->grid) && yard_hex_is_shifted(footprint->grid, place);
    yard_stencil_cell offset = footprint->standing[shifted].cells[number];
    return (yard_cell){place.x + offset.x, place.y + offset.y};
}

/* One of the places from which the unit covers a cell. On hexes it is symmetric about its place. */
static inline yard_cell yard_footprint_place(const yard_footprint *footprint, yard_cell cell,
                                             int number)
{
    yard_cell under = yard_footprint_cell(footprint, cell, number);
    return yard_grid_is_hex(footprint->grid)
               ? under
               : (yard_cell){2 * cell.x - under.x, 2 * cell.y - under.y};
}

/* The cells that the unit can overlap from these places. */
static inline yard_rect yard_footprint_cover(const yard_footprint *footprint, yard_rect places)
{
    yard_rect box = footprint->box;
    return (yard_rect){places.x + box.x, places.y + box.y, places.width + box.width - 1,
                       places.height + box.height - 1};
}

/* `cost` and `flags` have the cells that are covered from `places`, row by row. Turns those of the
 * places into what they are to the unit; the rest are left with no meaning. A large unit cannot
 * cross a fence without straddling it, so that is all that is kept of fences. */
void yard_footprint_apply(const yard_footprint *footprint, yard_rect places, uint16_t *cost,
                          uint8_t *flags);
