/* The true ends of a path whose query has positions. The searches go from cell to cell, and these
 * calls join their results to where the unit stands and where it is sent. For a query in cells they
 * change nothing. */
#pragma once
#include "maps/query/goal/places.h"
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* If the unit need not move at all, sets scratch->lines and the path's `goal`. Otherwise it returns
 * YARD_GAVE_UP. `places` has been begun. */
YARD_MUST_USE yard_status yard_ends_try_standing(yard_path_scratch *scratch, yard_places *places,
                                                 const yard_path_query *query, yard_path *path,
                                                 yard_stop stop);

/* Set scratch->ends for a path from and to these cells. An end that cannot be got to, such as a
 * start inside a wall, is left out. `path` has its `goal` and `is_partial`. */
YARD_MUST_USE yard_status yard_ends_find_start(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                               const yard_path_query *query, yard_cell first,
                                               yard_stop stop);
YARD_MUST_USE yard_status yard_ends_find_goal(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                              const yard_path_query *query, const yard_path *path,
                                              yard_cell last, yard_stop stop);

/* Whether the unit stays where it is, in place of a path to `end`. What is judged cell by cell is
 * no different at the centre of the cell that it is placed on. */
bool yard_ends_stay(const yard_nav_grid *nav, const yard_path_query *query, const yard_path *path,
                    yard_point end);

/* Ends scratch->lines as soon as the unit is near enough or far enough. False if memory ran out. */
bool yard_ends_stop_short(yard_path_scratch *scratch, const yard_collider *collider,
                          const yard_path_query *query, const yard_path *path, yard_stop stop);

/* How much less a path between true ends can cost than that between their cells. */
double yard_ends_max_saving(const yard_nav_grid *nav, const yard_path_query *query);

/* Sets the path's `starts_at_position` and `ends_at_position` for its points. */
void yard_ends_note(const yard_nav_grid *nav, const yard_path_query *query,
                    const yard_polyline *lines, yard_path *path);
