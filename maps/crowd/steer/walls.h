/* The walls that hem in a point: blocked cells, fences and the world's edge. */
#pragma once
#include "maps/base/array.h"
#include "maps/crowd/steer/crowd.h"

enum { YARD_MAX_WALLS = 24 };

/* A line across `normal`, which points at it, `distance` away. */
typedef struct {
    yard_point normal;
    double distance;
} yard_wall;

/* One side of a cell, as seen from the point. */
typedef struct {
    yard_point from, to, nearest;
} yard_wall_side;

/* `sides` is scratch; free its items when done. */
typedef struct {
    YARD_ARRAY(yard_wall_side) sides;
    yard_wall lines[YARD_MAX_WALLS];
    size_t count;
    double reach; /* every wall that is nearer is behind one of the lines */
} yard_walls;

/* Whether the point is in a free cell, or the ground is open. */
bool yard_is_clear_of_walls(const yard_nav_grid *nav, yard_point point);

/* The point is in a free cell. False if memory ran out. */
bool yard_walls_find(yard_walls *walls, const yard_nav_grid *nav, yard_point point, double reach);
