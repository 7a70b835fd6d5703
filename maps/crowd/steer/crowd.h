/* What the stages of steering share. Points here are counted from the world's top-left corner. */
#pragma once
#include "maps/base/point.h"
#include "maps/base/stop.h"
#include "maps/crowd/steer/types.h"
#include "maps/nav/grid.h"

typedef struct {
    yard_point position, velocity, preferred_velocity;
    yard_point growth; /* of its radius, for each cell that it moves away from a zone */
    double radius, max_speed;
    uint32_t agent; /* its place in the query */
    bool avoids;
} yard_walker;

/* Whether to stop before this turn of a loop over agents. */
static inline bool yard_crowd_stops(yard_stop stop, size_t turn)
{
    return turn % 256 == 0 && yard_stop_asked(stop);
}

/* Like fmin and fmax, for numbers that are not NaN, but in one instruction. */
static inline double yard_fmin(double a, double b)
{
    return a < b ? a : b;
}

static inline double yard_fmax(double a, double b)
{
    return a > b ? a : b;
}

/* The point of a box that is nearest to `point`. */
static inline yard_point yard_nearest_in_box(yard_point point, yard_point low, yard_point high)
{
    return (yard_point){yard_fmin(yard_fmax(point.x, low.x), high.x),
                        yard_fmin(yard_fmax(point.y, low.y), high.y)};
}

static inline yard_point yard_no_longer_than(yard_point vector, double length)
{
    double square = yard_dot(vector, vector);
    return square > length * length ? yard_point_times(vector, length / sqrt(square)) : vector;
}
