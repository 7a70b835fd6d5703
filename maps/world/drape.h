/* Lays a path on the ground of a world that has heights. Each straight stretch is sampled once a
 * cell, and its profile is simplified as by Douglas and Peucker. So points are added at the foot
 * and the top of a slope, and none on level ground or an even slope, whatever their floors. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/world/snapshot.h"

/* In cells: how far above or below the ground a line between two points may pass. A stair may be
 * further off by as much as it rises in half a cell. */
#define YARD_DRAPE_TOLERANCE 0.5

typedef struct {
    yard_point point;
    double height;
} yard_draped_point;

/* A zeroed one is empty. */
typedef struct {
    YARD_ARRAY(yard_draped_point) points;
    YARD_ARRAY(struct yard_ground_sample) samples;
} yard_draped_path;

/* Appends a walk of at least one point. Each has the floor of the leg that it starts, so one is at
 * each change of floor; those are left out where it runs straight on. `start_height` is roughly
 * that of the first, or NaN. False if memory ran out or it was stopped. */
bool yard_drape(yard_draped_path *path, const yard_snapshot *world,
                const yard_absolute_point *points, size_t count, double start_height,
                yard_stop stop);

void yard_draped_path_free(yard_draped_path *path);
