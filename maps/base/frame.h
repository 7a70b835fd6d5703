/* The engine's continuous space is the plane, whose unit is a cell. The square [x, y] spans x to
 * x + 1 and y to y + 1. Hexes are regular, their centres are 1 apart, and that of [0, 0] is at
 * (0, 0). A world's frame says where the plane lies in the game's own coordinates. */
#pragma once
#include "maps/base/point.h"

#define YARD_MIN_CELL_SIZE 1e-6
#define YARD_MAX_CELL_SIZE 1e6
#define YARD_MAX_OFFSET 1e12

/* In the game's units. */
typedef struct {
    double cell_size;
    yard_point offset; /* of the plane's (0, 0) */
} yard_frame;

/* That of a world which was given none. */
#define YARD_UNIT_FRAME ((yard_frame){.cell_size = 1})

static inline bool yard_frame_is_unit(yard_frame frame)
{
    return frame.cell_size == 1 && frame.offset.x == 0 && frame.offset.y == 0;
}

static inline bool yard_frame_is_valid(yard_frame frame)
{
    return frame.cell_size >= YARD_MIN_CELL_SIZE && frame.cell_size <= YARD_MAX_CELL_SIZE &&
           fabs(frame.offset.x) <= YARD_MAX_OFFSET && fabs(frame.offset.y) <= YARD_MAX_OFFSET;
}

static inline yard_point yard_frame_to_plane(yard_frame frame, yard_point position)
{
    return (yard_point){(position.x - frame.offset.x) / frame.cell_size,
                        (position.y - frame.offset.y) / frame.cell_size};
}

static inline yard_point yard_frame_from_plane(yard_frame frame, yard_point point)
{
    return yard_point_plus(frame.offset, point, frame.cell_size);
}
