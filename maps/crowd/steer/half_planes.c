#include "maps/crowd/steer/half_planes.h"

/* Rounding must not make planes that meet in one point or line seem to allow nothing. */
static const double slack = 1e-9;

/* The best point on the edge of planes[last] that the planes before it allow. */
static bool solve_on_edge(const yard_half_plane *planes, size_t last, double max_speed,
                          yard_point preferred_velocity, yard_point *velocity)
{
    yard_half_plane edge = planes[last];
    double half_chord_squared = max_speed * max_speed - edge.max * edge.max;
    if (half_chord_squared < 0)
        return false;
    yard_point foot = yard_point_times(edge.normal, edge.max);
    yard_point along = yard_point_turned(edge.normal);
    double high = sqrt(half_chord_squared);
    double low = -high;
    for (size_t i = 0; i < last; i++) {
        double slope = yard_dot(planes[i].normal, along);
        double room = slack - yard_half_plane_excess(planes[i], foot);
        if (slope == 0) {
            if (room < 0)
                return false;
            continue;
        }
        /* The slope's sign is a coin toss, so it picks a bound by arithmetic, not by a branch. */
        double side = copysign(INFINITY, slope);
        high = yard_fmin(high, yard_fmax(room / slope, -side));
        low = yard_fmax(low, yard_fmin(room / slope, -side));
    }
    if (low > high)
        return false;
    *velocity = yard_point_plus(
        foot, along, yard_fmax(low, yard_fmin(high, yard_dot(preferred_velocity, along))));
    return true;
}

/* If one more plane rules out the best point so far, the new best is on that plane's edge. */
bool yard_half_planes_solve(const yard_half_plane *planes, size_t count, double max_speed,
                            yard_point preferred_velocity, yard_point *velocity)
{
    yard_point best = yard_no_longer_than(preferred_velocity, max_speed);
    for (size_t i = 0; i < count; i++)
        if (yard_half_plane_excess(planes[i], best) > slack &&
            !solve_on_edge(planes, i, max_speed, preferred_velocity, &best))
            return false;
    *velocity = best;
    return true;
}
