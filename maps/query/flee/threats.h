/* What a unit flees from: a goal of the kind YARD_GOAL_AWAY, as sets of places. Finding them takes
 * time for the ground near the threats, not for the world. A place on another floor is near only if
 * the line from the threat's cell leads to its anchor (floor_distance.h). */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/query/goal/goal.h"
#include "maps/search/nearest.h"

typedef struct {
    yard_cell cell;
    yard_point point; /* in world coordinates; local, as nav/line.h has it */
} yard_threat;

/* A zeroed one is ready, and can be used again. */
typedef struct {
    yard_cell_list centres;             /* the places from which `partial` goes as far as it can */
    yard_cell_list cells;               /* under each of those threats */
    yard_cell_set near;                 /* not far enough from some threat; some are blocked */
    yard_cell_set avoided;              /* where the unit is on a threat's cell */
    YARD_ARRAY(yard_threat) candidates; /* all of them, and then scratch */
} yard_threats;

void yard_threats_clear(yard_threats *threats);

/* A threat cannot be skipped as a goal can, so all must be in the world. */
bool yard_threats_are_inside(const yard_nav_grid *nav, const yard_goal *goal);

/* True only if all of the places are too near to the same threat. It is exact for one place. */
bool yard_one_threat_covers(const yard_nav_grid *nav, const yard_goal *goal, yard_rect places);

/* These return false if they are stopped or memory ran out. The first leaves `near` empty. Unless
 * `from` is NULL, it may leave out threats that cannot matter to a unit which starts there. */
bool yard_threats_begin(yard_threats *threats, const yard_nav_grid *nav, const yard_goal *goal,
                        const yard_cell *from, yard_stop stop);
bool yard_threats_find_near(yard_threats *threats, const yard_nav_grid *nav, const yard_goal *goal,
                            yard_stop stop);

/* Visits every free place that is far enough and that one step or link from a near one can end on,
 * perhaps several times, until `visit` returns false. */
bool yard_threats_each_on_rim(const yard_threats *threats, const yard_nav_grid *nav,
                              bool (*visit)(void *context, yard_cell place), void *context,
                              yard_stop stop);

/* Numbers the cells of the tiles that have a near place, tile by tile. */
static inline size_t yard_near_index(const yard_cell_set *near, yard_cell cell)
{
    size_t group = (size_t)(yard_cell_set_group(near, yard_tile_of(cell)) - near->groups.items);
    return group * YARD_TILE_CELLS + (size_t)(cell.y % YARD_TILE * YARD_TILE + cell.x % YARD_TILE);
}
