/* The walls around a point (blocked cells, fences, the ends of ramps and the world's edge), as a
 * few lines that bound a free convex region. The nearest side of a cell gives a line, the sides
 * behind that line are dropped, and so on. */
#pragma once
#include "maps/crowd/steer/scene/agent_state.h"
#include "maps/nav/grid.h"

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

/* The arrays are scratch. */
typedef struct {
    YARD_ARRAY(yard_wall_side) sides;
    YARD_ARRAY(yard_cell) reached;
    YARD_ARRAY(bool) is_reached;
    yard_wall lines[YARD_MAX_WALLS];
    size_t count;
    double reach; /* every wall that is nearer is behind one of the lines */
} yard_walls;

void yard_walls_clear(yard_walls *walls);

/* The point is local, and in a free cell, as yard_point_from_above leaves it. False if memory ran
 * out. */
bool yard_walls_find(yard_walls *walls, const yard_nav_grid *nav, yard_point point, double reach);
