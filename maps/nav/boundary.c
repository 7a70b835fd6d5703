#include "maps/nav/boundary.h"

yard_boundary yard_boundary_join(const yard_boundary *first, const yard_boundary *second, bool wide)
{
    const yard_boundary *halves[2] = {first, second};
    yard_boundary joined = {0};
    uint32_t next = yard_boundary_on(first, yard_cut_side(wide, 0));
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        joined.start[side] = next;
        for (int half = 0; half < 2; half++) {
            if (side == yard_cut_side(wide, half))
                continue;
            joined.placed[half][side] = next;
            next += yard_boundary_on(halves[half], side);
        }
    }
    joined.start[YARD_SIDES] = next;
    return joined;
}
