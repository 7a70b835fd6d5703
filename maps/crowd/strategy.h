/* The hybrid strategy model of Madden, Delaney, McLoone and Ward, which cuts the updates needed
 * to replicate a moving entity. A receiver moves the entity either along a route that both sides
 * know (the strategy), or straight on (dead reckoning). The sender runs the same prediction, and
 * sends an update when it is out by more than a threshold.
 *
 * Here the strategy is the entity's own path, not one learned from players, and an entity keeps
 * its offset from it. Each update names the model that did better since the last one. Both
 * functions are pure, so sender and receiver agree. */
#pragma once
#include <stddef.h>

#include "maps/base/geometry.h"

/* A route, read in place from wherever its owner keeps it. */
typedef struct {
    const void *points;
    size_t count;
    yard_point (*read)(const void *points, size_t index);
} yard_strategy;

typedef struct {
    double time; /* seconds */
    yard_point position, velocity;
    uint32_t leg; /* it is on the way to this point of the route; 0 for dead reckoning */
} yard_update;

/* A leg that the route does not have counts as 0. */
yard_point yard_strategy_predict(yard_strategy route, const yard_update *update, double time);

/* `now` holds the truth, and `sent` is the last update or NULL. Returns whether the receiver is
 * more than `threshold` out, and if so makes `now` the update to send. */
bool yard_strategy_track(yard_strategy route, const yard_update *sent, double threshold,
                         yard_update *now);
