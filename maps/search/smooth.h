/* Paths in the plane, made from paths over cells by string pulling. Line of sight is tested with
 * the unit's collider, and a shortcut may not cost more than the steps that it replaces. These
 * return false if they are stopped or memory ran out. */
#pragma once
#include "maps/nav/run_path.h"
#include "maps/search/access.h"

/* What leads from a path's true start to its first cell, and from its true end to its last. */
typedef struct {
    yard_access start, goal;
} yard_path_ends;

/* Sets `path` to `run_path` between its ends, but straight wherever the collider can follow a line
 * that costs no more, and enters no more expensive cell, than the steps there. A step that cuts a
 * wall's corner goes round it first. One between two walls that touch is kept as it is. */
bool yard_smooth(const yard_collider *collider, yard_cell from, const yard_run_path *run_path,
                 const yard_path_ends *ends, yard_polyline *path, yard_stop stop);

/* Adds the ends to a path in the plane, and straightens it likewise. */
bool yard_smooth_ends(const yard_collider *collider, const yard_path_ends *ends,
                      yard_polyline *path, yard_stop stop);

/* The nearest point that an arc can have. They are far enough apart to be told from each other
 * after a reply's rounding. */
static inline yard_point yard_arc_point(yard_point near)
{
    const double per_cell = 1e4;
    return (yard_point){round(near.x * per_cell) / per_cell, round(near.y * per_cell) / per_cell};
}

/* Sets `rounded` to the path with an arc at each bend, as chords of about 11°. An arc is tighter
 * than `radius`, or left out, only where the collider has no room for it, or it would meet more
 * expensive ground or the next arc. */
bool yard_round_bends(const yard_collider *collider, const yard_polyline *path, double radius,
                      yard_polyline *rounded, yard_stop stop);
