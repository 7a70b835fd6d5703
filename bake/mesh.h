/* A level's triangles, after node transforms and the options' scale. */
#pragma once
#include "bake/options.h"
#include "maps/base/array.h"
#include "maps/formats/source.h"

/* `u` and `v` count columns and rows, so that a cell is a unit square: the square [x, y] spans x to
 * x + 1 and y to y + 1. Hexes become squares that are laid like bricks, which have the same centres
 * and neighbours; yard_line_shift says how far the odd lines lie from the even ones. */
typedef struct {
    double u, v;
    double height; /* in the level's units */
} yard_vertex;

typedef struct {
    uint32_t corners[3];
    bool is_ground;   /* it faces up, and is not too steep */
    bool has_terrain; /* of its own, from a material or a node */
    uint8_t terrain;
} yard_triangle;

/* Zeroed, it is empty. */
typedef struct {
    YARD_ARRAY(yard_vertex) vertices;
    YARD_ARRAY(yard_triangle) triangles;
    yard_listing materials;
    /* In the level's units, for saying why there is no ground. */
    double ground_area, downward_area;
    double other_ground_area; /* if the other axis were up */
} yard_mesh;

/* Clear the mesh whether or not it was read. */
bool yard_mesh_read(const yard_reading *in, const yard_source *source,
                    const yard_bake_options *options, yard_mesh *mesh);
void yard_mesh_clear(yard_mesh *mesh);

/* A position, as seen from above, in columns and rows. */
yard_point yard_mesh_place(const yard_bake_options *options, yard_point position);

/* In the level's units. */
double yard_cell_area(const yard_bake_options *options);

static inline yard_point yard_line_shift(yard_grid grid)
{
    double shift = !yard_grid_is_hex(grid) ? 0 : yard_grid_shifts_even(grid) ? -0.5 : 0.5;
    return yard_grid_shifts_columns(grid) ? (yard_point){0, shift} : (yard_point){shift, 0};
}
