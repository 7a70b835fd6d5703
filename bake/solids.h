/* What is solid in each column of a tile, and the ground on top of it. */
#pragma once
#include "bake/mesh.h"

/* Heights are in the level's units. */
typedef struct {
    uint32_t column;   /* its index in the tile, row by row */
    float bottom, top; /* over the whole cell */
    float ceiling;     /* the bottom of the next, or infinity */
    bool is_ground;    /* its top is ground, or within a step of it; the rest is about that */
    bool has_terrain;
    uint8_t terrain;
    float height; /* at the cell's centre */
    float low;    /* the least in the cell of the triangle that gave those */
    float miss;   /* in cells, from the centre to that triangle */
    float high;   /* the greatest of any ground in the cell */
} yard_solid;

typedef YARD_ARRAY(yard_solid) yard_solids;

/* Replaces `solids` with those of `tile`, in order of column and then height. `triangles` lists at
 * least those that touch it. False if memory ran out. */
bool yard_solids_find(const yard_bake_options *options, const yard_mesh *mesh,
                      const uint32_t *triangles, size_t count, yard_rect tile, yard_solids *solids);

/* The height of a voxel, and so the most by which a solid's bottom or top is out. */
static inline double yard_voxel_height(const yard_bake_options *options)
{
    return options->agent_height / 100;
}
