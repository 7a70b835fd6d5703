#include "maps/nav/line_walk.h"

void yard_line_walk_leave_hex(yard_line_walk *walk)
{
    const double parallel = 1e-9 * walk->length;
    yard_point off_centre =
        yard_point_minus(walk->from, yard_plane_centre(walk->layout, walk->cell));
    walk->left = INFINITY;
    for (unsigned number = 0; number < YARD_HEX_SIDES; number++) {
        yard_plane_side side = yard_plane_side_of(walk->layout, walk->cell, number);
        double speed = yard_dot(walk->along, side.normal);
        if (speed <= parallel)
            continue;
        double share = (0.5 - yard_dot(off_centre, side.normal)) / speed;
        if (share < walk->left - walk->tolerance) {
            walk->left = share;
            walk->direction = side.direction;
        }
    }
    walk->left = walk->left > walk->entered ? walk->left : walk->entered;
}
