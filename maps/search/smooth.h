/* Paths in the plane, made from paths over square cells by string pulling. Line of sight is tested
 * with a swept disc, and a shortcut may not cost more than the steps that it replaces. These return
 * false if they are stopped or memory ran out. */
#pragma once
#include "maps/nav/clearance.h"
#include "maps/nav/run_path.h"

/* Sets `path` to `run_path` from centre to centre, but straight wherever a disc of radius
 * `clearance` can follow a line that costs no more, and enters no more expensive cell, than the
 * steps there. A step that cuts a wall's corner goes round it first. One between two walls that
 * touch is kept as it is. Single steps are not checked, so they are sure to be clear only up to
 * YARD_UNIT_RADIUS. */
bool yard_smooth(const yard_nav_grid *nav, yard_cell from, const yard_run_path *run_path,
                 double clearance, yard_polyline *path, yard_stop stop);

/* Sets `rounded` to the path with an arc at each bend, as chords of about 11°. An arc is tighter
 * than `radius`, or left out, only where it would come within `clearance` of a wall or a fence, or
 * meet more expensive ground or the next arc. */
bool yard_round_bends(const yard_nav_grid *nav, const yard_polyline *path, double radius,
                      double clearance, yard_polyline *rounded, yard_stop stop);

/* As the profile charges it. */
double yard_polyline_cost(const yard_nav_grid *nav, const yard_polyline *path);
