#include "maps/nav/unit_shape.h"

#include <math.h>

/* From a hex's centre to the nearest point of those that are `steps` away. Beyond its neighbours
 * that is a corner: in the middle of a side of their ring, or half a cell from it. */
static double distance_to_ring(int32_t steps)
{
    double ahead = steps * YARD_HEX_LINE_SPACING - 2 * YARD_HEX_HALF_EDGE;
    return steps == 1 ? 0.5 : sqrt(ahead * ahead + (steps % 2 ? 0.25 : 0));
}

yard_unit_shape yard_unit_shape_of(const yard_feature *profile, yard_grid layout)
{
    yard_unit_shape shape = {.size = (int32_t)profile->traits.profile.size,
                             .radius = profile->traits.profile.radius_millionths / 1e6};
    if (yard_grid_is_hex(layout)) {
        while (shape.radius > 0 && distance_to_ring(shape.size) < shape.radius)
            shape.size++;
        return shape;
    }
    if (shape.radius > 0)
        shape.size = (int32_t)ceil(2 * shape.radius);
    shape.anchor = shape.radius > 0 ? (shape.size - 1) / 2 : 0;
    shape.inset = (shape.size - 1) / 2.0;
    return shape;
}

yard_unit_shape yard_unit_shape_for(const yard_nav_rules *rules, yard_grid layout)
{
    return yard_variant_shows_walls(rules->variant) ? (yard_unit_shape){.size = 1}
                                                    : yard_unit_shape_of(rules->profile, layout);
}
