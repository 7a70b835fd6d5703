/* The shortest way through a sleeve, by the funnel algorithm of Lee and Preparata. For a disc it is
 * Demyen's version, with a circle about each corner of a wall. */
#pragma once
#include "maps/nav/line.h"
#include "maps/search/smoothing/sleeve.h"

/* What the path may bend round, on the floor where the sleeve begins. */
typedef struct {
    yard_point centre;
    double radius;      /* positive for a turn clockwise; 0 if it bends at the centre itself */
    yard_point in;      /* the heading, of any length, on which the path comes to it */
    yard_cell outwards; /* the diagonal that points away from the wall */
    yard_cell place;    /* beside the corner, on its own floor */
} yard_pivot;

typedef YARD_ARRAY(yard_pivot) yard_pivot_list;

/* A zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_point) bends; /* the result, without the ends */
    yard_pivot_list passed, sides[2];
} yard_funnel;

/* With no `radius` the bends are centres of cells. If the ends are those of the sleeve's first and
 * last cells too, the unit has room for every leg. Otherwise it nearly always has, and the caller
 * must test that. False if memory ran out. */
bool yard_funnel_pull(yard_funnel *funnel, const yard_sleeve *sleeve, yard_segment ends,
                      double radius);

void yard_funnel_clear(yard_funnel *funnel);
