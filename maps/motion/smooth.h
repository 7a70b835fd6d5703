/* Paths in the plane, made from paths over square cells. All return false if memory ran out. */
#pragma once
#include "maps/plane/line.h"
#include "maps/search/trail.h"

/* Sets `path` to the trail from centre to centre, and straight wherever that is allowed, no dearer,
 * and on no dearer cell than the trail has there. */
bool yard_smooth(const yard_view *view, yard_cell from, const yard_trail *trail,
                 yard_polyline *path);

/* Sets `rounded` to the path with an arc at each bend, as chords of about 11°. An arc is tighter
 * than `radius`, or left out, only where it would meet a wall, dearer ground or the next arc. */
bool yard_round_bends(const yard_view *view, const yard_polyline *path, double radius,
                      yard_polyline *rounded);

/* As the profile charges it. */
double yard_polyline_cost(const yard_view *view, const yard_polyline *path);
