/* The velocity nearest to a preferred velocity, among those that some half-planes and a top speed
 * allow. */
#pragma once
#include "maps/crowd/steer/crowd.h"

/* It allows the velocities whose part along `normal`, of length 1, is at most `max`. */
typedef struct {
    yard_point normal;
    double max;
} yard_half_plane;

static inline double yard_half_plane_excess(yard_half_plane plane, yard_point velocity)
{
    return yard_dot(plane.normal, velocity) - plane.max;
}

/* False, leaving *velocity alone, if they allow none. */
bool yard_half_planes_solve(const yard_half_plane *planes, size_t count, double max_speed,
                            yard_point preferred_velocity, yard_point *velocity);
