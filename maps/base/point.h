/* Arithmetic on points and vectors. It uses no trigonometry, so every machine agrees. */
#pragma once
#include <math.h>

#include "maps/base/geometry.h"

static inline yard_point yard_point_minus(yard_point a, yard_point b)
{
    return (yard_point){a.x - b.x, a.y - b.y};
}

/* a + b × times */
static inline yard_point yard_point_plus(yard_point a, yard_point b, double times)
{
    return (yard_point){a.x + b.x * times, a.y + b.y * times};
}

static inline yard_point yard_point_times(yard_point a, double times)
{
    return (yard_point){a.x * times, a.y * times};
}

static inline double yard_dot(yard_point a, yard_point b)
{
    return a.x * b.x + a.y * b.y;
}

/* Positive if `b` is clockwise of `a`, with y growing downwards. */
static inline double yard_cross(yard_point a, yard_point b)
{
    return a.x * b.y - a.y * b.x;
}

/* A quarter turn clockwise. */
static inline yard_point yard_point_turned(yard_point a)
{
    return (yard_point){-a.y, a.x};
}

static inline double yard_length(yard_point a)
{
    return sqrt(yard_dot(a, a));
}

static inline double yard_distance(yard_point a, yard_point b)
{
    return yard_length(yard_point_minus(a, b));
}

/* Of length 1, or 0 if it is. */
static inline yard_point yard_unit(yard_point a)
{
    double length = yard_length(a);
    return length > 0 ? (yard_point){a.x / length, a.y / length} : a;
}

/* Several times as fast as `floor`, which the oldest x86-64 has no instruction for. */
static inline int32_t yard_round_down(double number)
{
    int32_t whole = (int32_t)number;
    return whole - (number < whole);
}

static inline yard_cell yard_cell_under(yard_point point)
{
    return (yard_cell){yard_round_down(point.x), yard_round_down(point.y)};
}

static inline yard_absolute_cell yard_absolute_cell_under(yard_point point)
{
    return (yard_absolute_cell){(int32_t)floor(point.x), (int32_t)floor(point.y), 0};
}
