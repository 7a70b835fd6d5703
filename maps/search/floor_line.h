/* The floors of a line that is being walked from cell to cell. It may pass a corner by either way
 * round, so after the end of a ramp it can be on several. Cells are given on floor 0. */
#pragma once
#include "maps/nav/obstacles.h"

/* Set the first two members, and begin it. */
typedef struct {
    const yard_nav_grid *nav;
    yard_obstacles *obstacles; /* NULL if only closed sides stop it */
    yard_cell at;
    uint64_t floors; /* a bit for each; none once it has been stopped */
    yard_cell hit;   /* in the stack: what stopped it, or else `at` on the lowest of those */
} yard_floor_line;

/* This cell is in the stack, as is that of yard_floor_line_ends_on. */
void yard_floor_line_begin(yard_floor_line *line, yard_cell from);

/* These three are for a line that has not been stopped. The second passes between two cells. */
void yard_floor_line_cross(yard_floor_line *line, yard_cell next);
void yard_floor_line_squeeze(yard_floor_line *line, yard_cell next, const yard_cell between[2]);
/* For an end that lies on the border of two cells, which nothing stops. */
void yard_floor_line_shift(yard_floor_line *line, yard_cell next);

static inline bool yard_floor_line_ends_on(const yard_floor_line *line, yard_cell end,
                                           yard_cell *hit)
{
    const bool is_there = line->floors >> yard_floor_of(line->nav->floors, end) & 1;
    *hit = is_there ? end : line->hit;
    return is_there;
}
