/* A simulated match in which both armies march in formation, by the loop of docs/formations.md. */
#pragma once
#include "tests/support/match.h"

typedef struct {
    crowd_outcome crowd;
    size_t plans;           /* that were asked for, by both armies */
    double planned_seconds; /* of the longer of the first two timetables */
    /* Over all units and steps, while their timetables run. Distances are from a unit's position
     * on its track, in cells. */
    double mean_distance;
    double share_in_place; /* within a cell */
} marching_outcome;

/* Steers and builds until all are in their slots at once, or the time is up. The same order is
 * given again every `order_interval` seconds, which may be INFINITY. It reorders the agents, so
 * that each army's are together. */
marching_outcome marching_run(match *game, double max_seconds, double order_interval);
