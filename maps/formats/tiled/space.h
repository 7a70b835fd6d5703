/* Where a Tiled map's cells lie. The *screen* is the map in pixels, as Tiled draws it. The *plane*
 * is the screen turned so that every orientation is the same thing: level rows of hexagons. A
 * square is a hexagon whose upright sides are as long as it is high, and a diamond has none. */
#pragma once
#include "maps/base/frame.h"
#include "maps/formats/tiled/document.h"

/* In cells. Nothing in a map may lie further from 0, so sums of coordinates cannot overflow. */
enum { YARD_TILED_MAX_CELL = 1 << 27 };

/* It takes (x, y) to x * x_axis + y * y_axis + shift. */
typedef struct {
    yard_point x_axis, y_axis, shift;
} yard_affine;

yard_point yard_affine_apply(yard_affine map, yard_point point);
yard_affine yard_affine_then(yard_affine first, yard_affine second);
yard_affine yard_affine_scale(double x, double y);
yard_affine yard_affine_move(double x, double y);
yard_affine yard_affine_turn(double clockwise_degrees);
yard_affine yard_affine_transpose(void);

/* From the coordinates of objects on an isometric grid to the screen. */
yard_affine yard_affine_isometric(double tile_width, double tile_height);

typedef enum { YARD_ORTHOGONAL, YARD_ISOMETRIC, YARD_STAGGERED, YARD_HEXAGONAL } yard_orientation;

typedef struct {
    yard_orientation orientation;
    yard_point tile;    /* a cell's size on the screen */
    bool is_transposed; /* the plane's rows are the map's columns */
    int shifted_parity; /* of the rows that lie half a cell along; -1 if none do */
    yard_affine objects_to_screen, screen_to_plane, plane_to_screen;
    double width, height, side, row_pitch; /* of a cell in the plane */
} yard_space;

bool yard_space_read(const yard_reading *in, const json_t *map, yard_space *space);

/* The protocol's name for it; NULL for squares. */
const char *yard_space_grid(const yard_space *space);

/* Sets the frame of the screen, for a map with these cells. False if it has none, since they are
 * not squares or regular hexagons there. */
bool yard_space_frame(const yard_space *space, yard_rect bounds, yard_frame *frame);

/* Between the map's (x, y) and the plane's (column, row), either way. */
yard_cell yard_space_swap(const yard_space *space, yard_cell cell);

/* In the plane, of a column and a row of the plane. */
yard_point yard_space_plane_centre(const yard_space *space, yard_cell place);

/* On the screen, of a cell of the map. */
yard_point yard_space_centre(const yard_space *space, yard_cell cell);

/* The map's cell that holds a point of the plane. */
yard_cell yard_space_cell_at(const yard_space *space, yard_point point);

/* The cell under the centre of one that is moved on the screen. A tie goes to the nearer. */
yard_cell yard_space_moved(const yard_space *space, yard_cell cell, yard_point offset);

/* The world's cell for one of the map's. They differ on staggered maps, whose diamonds are a
 * square grid that is numbered in zigzags. */
yard_cell yard_space_world_cell(const yard_space *space, yard_cell cell);
