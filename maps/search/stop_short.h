/* Ends a path in the plane on a circle: as soon as it is near enough to a point, or far enough from
 * several. A search can only end it at a cell's centre, some way past that. */
#pragma once
#include "maps/nav/collider.h"

typedef struct {
    const yard_nav_grid *nav;
    const yard_point *centres; /* local; only one unless `is_outside` */
    size_t count;
    double radius;
    bool is_outside; /* the path is to end outside them all */
} yard_circles;

/* Whether a path may end at this point. One on another floor than a centre is outside its circle,
 * unless the straight line between them leads from one to the other. */
bool yard_circles_admit(const yard_circles *circles, yard_point point);

/* Changes nothing unless the path ends where it may. The new end is on the right side of the circle
 * by more than a reply's rounding. */
void yard_stop_short(const yard_collider *collider, const yard_circles *circles,
                     yard_polyline *path, yard_stop stop);
