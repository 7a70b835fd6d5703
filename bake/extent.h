/* Measures a mesh before any memory is taken for its cells. */
#pragma once
#include "bake/mesh.h"

typedef struct {
    yard_vertex min, max;
} yard_mesh_box;

yard_mesh_box yard_triangle_box(const yard_mesh *mesh, const yard_triangle *triangle);

/* The cells round all ground within the clip. Refuses a level with none, or with too much. */
bool yard_extent_find(const yard_reading *in, const yard_bake_options *options,
                      const yard_mesh *mesh, yard_rect *bounds);

/* Says which other options may give ground, where `cause` says why these give none. Is false. */
bool yard_refuse_groundless(const yard_reading *in, const yard_bake_options *options,
                            const yard_mesh *mesh, const char *cause);

enum { YARD_MAX_BAKED_CELLS = 1 << 26 }; /* of ground, on all floors together */

#define YARD_SIZE_ADVICE "give a larger --cell-size, a --clip, or the right --scale"
