/* An agent as the stages of steering see it. Points are counted from the world's top-left
 * corner, as seen from above. */
#pragma once
#include "maps/base/point.h"
#include "maps/crowd/steer/types.h"

/* In cells. No line is followed to a target on another floor that is further off, as its distance
 * would hardly matter. */
enum { YARD_FAR_TARGET = 64 };

typedef struct {
    yard_point position, velocity;
    yard_point preferred; /* the velocity that it would like */
    yard_point growth;    /* of its radius, for each cell that it moves away from a zone */
    double radius;
    double max_speed; /* 0 if it cannot move, as when it holds */
    uint32_t index;   /* in the query */
    int16_t floor;    /* under its centre; -1 if the world lacks it */
    uint8_t kind;     /* in a world */
    bool avoids : 1, has_goal : 1;
    bool is_settling : 1; /* it is on its way to a slot, so must not seem to stand (settle.h) */
    bool is_planned : 1;  /* its group's plan, or a slot that it is nearly on, sets its velocity */
    float to_go;          /* in a straight line to its target; infinite if it has none */
    uint32_t group;       /* that it is passing others in: the index of one of them plus 1, or 0 */
} yard_agent_state;

/* Below this share of its top speed, an agent is standing. */
#define YARD_STANDING 1e-3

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

static inline yard_point yard_clamp_length(yard_point vector, double length)
{
    double square = yard_dot(vector, vector);
    return square > length * length ? yard_point_times(vector, length / sqrt(square)) : vector;
}
