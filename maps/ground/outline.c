#include "maps/ground/outline.h"

yard_outline yard_outline_join(const yard_outline *first, const yard_outline *second, bool wide)
{
    const yard_outline *halves[2] = {first, second};
    yard_outline joined = {0};
    uint32_t next = yard_outline_on(first, yard_seam_side(wide, 0));
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        joined.start[side] = next;
        for (int half = 0; half < 2; half++) {
            if (side == yard_seam_side(wide, half))
                continue;
            joined.placed[half][side] = next;
            next += yard_outline_on(halves[half], side);
        }
    }
    joined.start[YARD_SIDES] = next;
    return joined;
}
