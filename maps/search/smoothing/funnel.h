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
    bool is_cut_off;    /* as its crossing's end is */
} yard_pivot;

typedef YARD_ARRAY(yard_pivot) yard_pivot_list;

typedef struct {
    yard_point point;
    yard_point to_corner; /* that the unit touches or passes, or 0 if that is not known */
} yard_taut_bend;

/* A zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_taut_bend) bends; /* the result, without the ends */
    bool has_sure_circles; /* the unit has room for all but the first two legs and the last two */
    yard_pivot_list passed, sides[2];
} yard_funnel;

/* With no `radius` the bends are centres of cells, and the unit has room for every leg but those at
 * ends that are not the sleeve's own centres. With one, it nearly always has. False if memory ran
 * out. */
bool yard_funnel_pull(yard_funnel *funnel, const yard_sleeve *sleeve, yard_segment ends,
                      double radius);

void yard_funnel_clear(yard_funnel *funnel);
