/* The changes that an edit is made of. Coordinates are absolute; shapes are clipped to the world.
 * Workers replay stored edits, so the cells of a shape and these limits must never change. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "maps/world/feature.h"

enum {
    /* Bounds the magnitude of an origin and of a shape's coordinates, sizes and radius. */
    YARD_MAX_COORDINATE = 1 << 28,
    /* Bounds one edit's drawing. Inside the world, a rectangle, circle or polygon counts the cells
     * of its bounding box, and each side of a line or polygon its width plus 64 for each row;
     * `cells` counts its length. With an outline a row counts 256, and so does each of a circle's.
     * Areas and fences count more, for the tiles that list them, and a paint that sets heights
     * four times as much. */
    YARD_MAX_EDIT_WORK = 1 << 28,
};

typedef enum {
    YARD_SHAPE_RECT,    /* rect; a width or height of 0 is empty */
    YARD_SHAPE_CELLS,   /* points; there may be none */
    YARD_SHAPE_CIRCLE,  /* cells whose centres are at most `radius` from `centre` */
    YARD_SHAPE_LINE,    /* at least one point; its cells join edge to edge */
    YARD_SHAPE_POLYGON, /* that line, closed, and all that it winds around */
} yard_shape_kind;

typedef struct {
    yard_shape_kind kind;
    yard_rect rect;
    yard_absolute_cell centre;
    double radius;
    const yard_absolute_cell *points; /* borrowed */
    size_t point_count;
    /* Borrowed. Unless it is NULL, it replaces a circle's centre or the points of a line or polygon
     * by points of the plane, and cover.h gives the shape's cells. */
    const yard_point *outline;
    bool has_own_floors; /* each of a list of cells is on its own, which the world must have */
} yard_shape;

typedef enum {
    YARD_PAINT,  /* shape, and terrain or height or both */
    YARD_PLACE,  /* `feature`, with an area's shape, or a fence's or ramp's pairs of cells */
    YARD_SWITCH, /* the name and `is_off` of `feature` */
    YARD_REMOVE, /* the name of `feature` */
} yard_action;

typedef struct {
    yard_shape shape;
    uint8_t terrain;
    bool takes_data; /* a paint's terrain, or a cost layer's penalties, are `data` */
    yard_action action;
    const yard_feature *feature; /* borrowed */
    const uint8_t *data;         /* borrowed: a byte for each cell of a rect, row by row */
    int32_t floor;               /* of the shape; the cells of a fence or a ramp have their own */
    bool keeps_terrain, sets_height;
    bool takes_heights;         /* while it is read: it is yet to get `height_data` */
    float height;               /* NaN is no ground */
    const uint8_t *height_data; /* borrowed, or NULL: in its place, as yard_heights_write takes */
} yard_change;

/* Why an edit was refused. */
typedef struct {
    size_t change; /* its index; SIZE_MAX if it is all of them together */
    char cause[200];
} yard_edit_error;
