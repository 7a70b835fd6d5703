/* A point as users give it: in the plane of frame.h, on one of the world's floors. A local point is
 * in the stack of floors instead; yard_point_local and yard_point_absolute convert. */
#pragma once
#include "maps/base/point.h"

typedef struct {
    double x, y;
    int32_t floor;
} yard_absolute_point;

static inline yard_absolute_point yard_point_with_floor(yard_point point, int32_t floor)
{
    return (yard_absolute_point){point.x, point.y, floor};
}

/* The same x and y. This is no local point. */
static inline yard_point yard_point_coordinates(yard_absolute_point point)
{
    return (yard_point){point.x, point.y};
}
