/* A disc that moves over ramps, and so may overlap cells of several floors. Its cells are found
 * from the one under its centre, across the sides that it overlaps. What stops it is a blocked
 * cell, a fence, a closed side, or two floors for one position, as at the end of a ramp's line.
 *
 * These give what the tests of one floor do, which take a ramp for a fence and are far quicker. */
#pragma once
#include "maps/nav/line.h"

/* The way of a disc's centre. Its radius is at most half of YARD_FLOOR_GAP. */
typedef struct {
    const yard_nav_grid *grid;
    yard_cell first;    /* holds or touches its start */
    yard_segment level; /* from above, on any floor */
} yard_track;

/* As yard_disc_can_sweep, and it must end in or beside `last`. */
bool yard_surface_can_sweep(yard_track track, yard_cell last, double radius);

/* As yard_wall_distance, yard_wall_is_within and yard_disc_meets_breach. */
double yard_surface_wall_distance(yard_track track, double max);
bool yard_surface_wall_is_within(yard_track track, double max);
bool yard_surface_meets_breach(yard_track track, double radius);
