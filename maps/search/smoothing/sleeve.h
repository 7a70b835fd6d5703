/* The sleeve of a walk over squares: the ground of one cost, with no wall or fence in it, within
 * which the walk can be pulled taut. It is cut along the lines between rows. Each time that the
 * walk crosses such a line, the sleeve notes how far to either side it could as well have crossed.
 *
 * A corner is *open* if its four cells are free, cost the same and have no fence between them. A
 * unit has room anywhere between the centres of those four, so it has room for any line in the
 * sleeve.
 *
 * A sleeve follows ramps, and may pass over itself. Each part of it keeps its own floor. */
#pragma once
#include "maps/nav/grid.h"
#include "maps/nav/run_path.h"

typedef enum { YARD_ABOVE, YARD_BELOW } yard_crossing_row;

/* The last column in which a line between rows can be crossed. */
typedef struct {
    int32_t x;
    int32_t rows[2]; /* of its cells above and below the line */
    uint8_t goes_on; /* a bit for each of those from which the ground goes on, round a corner */
    bool is_cut_off; /* the corner is open, but too far from the walk to look further */
} yard_crossing_end;

typedef struct {
    int32_t row;               /* above the line, on the floor of the first cell */
    int32_t heading;           /* 1 downwards, or -1 */
    yard_crossing_end ends[2]; /* west and east */
} yard_crossing;

/* A zeroed one can be begun. Free `crossings.items` when done. */
typedef struct {
    const yard_nav_grid *nav;
    yard_cell first, last;
    int32_t row;                         /* of the last cell, on the floor of the first */
    double length;                       /* of its steps */
    YARD_ARRAY(yard_crossing) crossings; /* less those that the walk took back */
} yard_sleeve;

void yard_sleeve_begin(yard_sleeve *sleeve, const yard_nav_grid *nav, yard_cell first);

/* Adds a run's steps, up to the first that changes cost or passes a corner that is not open.
 * Returns how many it added, or -1 if memory ran out. */
int32_t yard_sleeve_extend(yard_sleeve *sleeve, yard_run run);
