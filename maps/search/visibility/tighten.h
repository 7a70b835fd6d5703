/* Any-angle paths for a disc. The search finds the shortest line of a point among the places where
 * the disc fits, which settles the side on which it passes each wall. That line is replaced by the
 * steps that it crosses, all of which the disc can take, and is then pulled taut against the real
 * walls and fences. It rounds a corner on tangents to the disc's circle, 22.5° apart. */
#pragma once
#include "maps/base/stop.h"
#include "maps/nav/collider.h"

/* `path` is from yard_any_angle_find, between the centres of two places, and becomes the centres of
 * all on its way. `draft` is scratch. False if memory ran out. */
bool yard_line_to_steps(const yard_nav_grid *nav, yard_polyline *path, yard_polyline *draft);

/* A leg that the disc has no room for, as when it backs out of a wall, stays as it is, and so do
 * the ends of links. False if it was stopped or memory ran out. */
bool yard_tighten(const yard_collider *disc, yard_polyline *path, yard_stop stop);
