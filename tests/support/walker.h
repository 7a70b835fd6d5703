/* A simulated person who follows a route, with some noise. */
#pragma once
#include <stddef.h>

#include "maps/crowd/strategy.h"
#include "tests/support/rng.h"

#define WALKER_TICK 0.05 /* seconds */
#define WALKER_SPEED 4.0 /* cells a second */

/* Its heading and its speed each err by a drift that lasts about a second. It ignores walls. */
typedef struct {
    const yard_point *route;
    size_t count;
    double noise; /* the drift's standard deviation: radians of heading, and half that share of
                     speed */
    rng *random;

    double time, veer, haste;
    yard_point position, velocity;
    size_t next;
} walker;

walker walker_start(const yard_point *route, size_t count, double noise, rng *random);

/* Moves on by a tick. False once it has arrived. */
bool walker_step(walker *person);

/* The points as a sender or a receiver takes them. It borrows them. */
yard_strategy walker_route(const yard_point *points, size_t count);

/* Runs a sender beside it until it arrives, with the route or with dead reckoning alone. Returns
 * the number of updates, and raises *worst to the receiver's greatest error. */
size_t walker_count_updates(walker person, bool knows_route, double threshold, double *worst);
