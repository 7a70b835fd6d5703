/* The cells that a unit covers as it stands on a place, numbered as its parts. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    yard_footprint footprint;
} yard_body;

static inline void yard_body_make(yard_body *body, const yard_nav_grid *nav)
{
    yard_footprint *footprint = &body->footprint;
    yard_footprint_make(footprint, &nav->rules, nav->layout);
    for (int shifted = 0; yard_rect_area(footprint->box) == 1 && shifted < 2; shifted++) {
        footprint->standing[shifted].count = 1;
        footprint->standing[shifted].cells[0] = (yard_stencil_cell){.is_covered = true};
    }
}

static inline int yard_body_count(const yard_body *body)
{
    return body->footprint.standing[0].count;
}

/* The cell under a part. It may be outside the world. */
static inline yard_cell yard_body_cell(const yard_body *body, yard_cell place, int part)
{
    yard_grid grid = body->footprint.grid;
    int shifted = yard_grid_is_hex(grid) && yard_hex_is_shifted(grid, place);
    yard_stencil_cell offset = body->footprint.standing[shifted].cells[part];
    return (yard_cell){place.x + offset.x, place.y + offset.y};
}

/* One of the places from which the unit covers a cell. On hexes it is symmetric about its place. */
static inline yard_cell yard_body_place(const yard_body *body, yard_cell cell, int part)
{
    yard_cell under = yard_body_cell(body, cell, part);
    return yard_grid_is_hex(body->footprint.grid)
               ? under
               : (yard_cell){2 * cell.x - under.x, 2 * cell.y - under.y};
}
