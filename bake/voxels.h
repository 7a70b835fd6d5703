/* Recast's heightfield, for C: the solid intervals in each column of a box of voxels. Coordinates
 * count voxels from the box's corner, and are in the order x, height, y. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { YARD_VOXEL_LEVELS = 8190 }; /* the box's height, which Recast keeps in 13 bits */

typedef struct yard_voxels yard_voxels;

typedef struct {
    int bottom, top;
} yard_voxel_run;

/* NULL if memory ran out. Recast may put what lies outside the box into its outermost columns. */
yard_voxels *yard_voxels_create(int width, int height);

/* Accepts NULL. */
void yard_voxels_free(yard_voxels *voxels);

/* Fills every voxel that the triangle touches. False if memory ran out. */
bool yard_voxels_add(yard_voxels *voxels, const float corners[9]);

/* Lists a column's runs from the lowest up, and returns how many. It has at most half as many as
 * it has voxels. */
size_t yard_voxels_read(const yard_voxels *voxels, int x, int y, yard_voxel_run *runs);

#ifdef __cplusplus
}
#endif
