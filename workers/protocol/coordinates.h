/* World coordinates: the game's units, in which a request and its reply may be written. The readers
 * of json.h and the writers of text.h convert with these functions, so all the code between them
 * sees only cells and the plane. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/base/array.h"
#include "maps/world/snapshot.h"

typedef enum { YARD_IN_CELLS, YARD_IN_WORLD } yard_coordinate_system;
#define YARD_COORDINATE_NAMES "cells world"

/* Both numbers of the point that stands for a position which is not finite. It is outside every
 * world, and no other position is as far. */
#define YARD_NOWHERE 0x1p29

/* In the game's units. */
typedef struct {
    yard_point point; /* as seen from above */
    double level;     /* its height in a world that has heights, and otherwise its floor */
} yard_world_position;

/* A rectangle whose numbers may have fractions. */
typedef struct {
    yard_point corner, size;
} yard_box;

static inline bool yard_box_is_valid(yard_box box)
{
    return isfinite(box.corner.x + box.size.x) && isfinite(box.corner.y + box.size.y) &&
           box.size.x >= 0 && box.size.y >= 0;
}

/* Between a position and its three numbers, in the order in which they are written. */
static inline yard_world_position yard_position_of_numbers(yard_up up, const double numbers[3])
{
    return up == YARD_UP_Y ? (yard_world_position){{numbers[0], numbers[2]}, numbers[1]}
                           : (yard_world_position){{numbers[0], numbers[1]}, numbers[2]};
}

static inline void yard_position_numbers(yard_up up, yard_world_position position,
                                         double numbers[3])
{
    numbers[0] = position.point.x;
    numbers[1] = up == YARD_UP_Y ? position.level : position.point.y;
    numbers[2] = up == YARD_UP_Y ? position.point.y : position.level;
}

/* A value that depends on the unit or on heights, and so cannot be converted until the profile is
 * known and the job's own changes are applied. */
typedef struct {
    const struct yard_option_row *row;
    void *target;               /* the row's struct */
    void *member;               /* the cell or rectangle to set, or NULL */
    yard_absolute_point *point; /* also to set, or NULL */
    yard_box box;               /* in the plane; a position has no size */
    int32_t floor;
    yard_world_position as_given; /* for a reply to repeat exactly */
} yard_unplaced;

typedef struct {
    yard_frame frame;
    yard_grid grid;
    yard_up up;
    const yard_snapshot *snapshot;   /* borrowed; NULL for open ground */
    const struct yard_nav_data *nav; /* borrowed, if a unit's centre may be off its place's floor */
    double tie; /* moves a centre that is on a corner into the cell that gives it its floor */
    double decimal_scale;   /* replies are rounded to its inverse, at most 0.00001 of a cell */
    yard_point unit_centre; /* from a cell's centre to that of a unit placed there, in the plane */
    YARD_ARRAY(yard_unplaced) unplaced; /* only jobs have any; the owner frees them */
} yard_world_units;

/* With NULL, those of open ground, where a unit is a cell. */
yard_world_units yard_world_units_of(const yard_snapshot *snapshot);

/* Into cells and the plane. A result that is within rounding error of a round number becomes that
 * number: with cells of 0.1, the position 0.3 is on an edge, and a distance of 0.3 is 3 cells. */
double yard_length_from_world(const yard_world_units *world, double length);
yard_point yard_point_from_world(const yard_world_units *world, yard_point position);

/* With heights it is on floor 0 for now: yard_ground_place finds its floor. */
yard_absolute_point yard_position_from_world(const yard_world_units *world,
                                             yard_world_position position);
yard_box yard_box_from_world(const yard_world_units *world, yard_box box);

/* The cell under a point that yard_position_from_world gave. */
yard_absolute_cell yard_world_cell_under(const yard_world_units *world, yard_absolute_point point);

/* The least rectangle that holds the cells which a box in the plane overlaps, as for an edit. */
yard_rect yard_world_cells_under(const yard_world_units *world, yard_box box);

/* Out of them. With a NULL `world` these two change nothing. */
static inline double yard_length_to_world(const yard_world_units *world, double length)
{
    return world ? length * world->frame.cell_size : length;
}

static inline yard_point yard_point_to_world(const yard_world_units *world, yard_point point)
{
    return world ? yard_frame_from_plane(world->frame, point) : point;
}

/* Likewise. With heights it is on the ground. */
yard_world_position yard_position_to_world(const yard_world_units *world,
                                           yard_absolute_point point);

/* For a point that was read, in a world with heights. Its floor is that of the cell under it, so
 * `tie` must not move it. */
yard_world_position yard_given_point_to_world(const yard_world_units *world,
                                              yard_absolute_point point);

/* The position of a unit that is placed in the cell. */
yard_world_position yard_cell_to_world(const yard_world_units *world, yard_absolute_cell cell);

/* The box around a rectangle's cells, moved by `unit_centre`. */
yard_box yard_rect_to_world(const yard_world_units *world, yard_rect rect);
