/* The room that a unit takes, and where it is when it is placed on a cell.
 *
 * On squares, a unit lies in the size x size square whose top-left cell is its place. On hexes it
 * lies in the cells within size - 1 of its place. A profile with a `size` fills those cells. One
 * with a `radius` is a disc about their middle, and has the least size that holds it. */
#pragma once
#include "maps/base/plane.h"
#include "maps/nav/rules.h"

typedef struct {
    int32_t size;
    double radius; /* in cells; 0 unless it is a disc */
    double inset;  /* from the centre of its place to its own, along x and along y */
    /* From its place to the cell that gives the place its floor, likewise. A disc need not cover
     * the top-left cell of its square, so has one in the middle. */
    int32_t anchor;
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

/* A step between hexes crosses their edge in the middle or, if a disc has no room there, at either
 * end. Otherwise a disc that fits a hex could not go along a row of walls. */
enum { YARD_HEX_BENDS = 3 };

static inline yard_point yard_step_bend(yard_segment step, int bend)
{
    static const double aside[YARD_HEX_BENDS] = {0, YARD_HEX_HALF_EDGE, -YARD_HEX_HALF_EDGE};
    return yard_point_plus(yard_segment_at(step, 0.5),
                           yard_point_turned(yard_point_minus(step.to, step.from)), aside[bend]);
}
