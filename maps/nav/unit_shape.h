/* The room that a unit takes, and where it is when it is placed on a cell.
 *
 * On squares, a unit lies in the size x size square whose top-left cell is its place. On hexes it
 * lies in the cells within size - 1 of its place. A profile with a `size` fills those cells. One
 * with a `radius` is a disc about their middle, and has the least size that holds it. */
#pragma once
#include "maps/nav/rules.h"

typedef struct {
    int32_t size;
    double radius; /* in cells; 0 unless it is a disc */
    double inset;  /* from the centre of its place to its own, along x and along y */
} yard_unit_shape;

yard_unit_shape yard_unit_shape_of(const yard_feature *profile, yard_grid layout);

/* That which a navigation grid with these rules is made for. */
yard_unit_shape yard_unit_shape_for(const yard_nav_rules *rules, yard_grid layout);

/* Whether it stands and steps wherever a point does, so that its own navigation grid shows the
 * walls as they are. */
static inline bool yard_unit_is_one_cell(yard_unit_shape shape, yard_grid layout)
{
    return shape.size == 1 && (shape.radius == 0 || !yard_grid_is_hex(layout));
}
