#include "bake/voxels.h"

#include <Recast.h>
#include <new>

struct yard_voxels {
    rcContext context{false};
    rcHeightfield field;
};

yard_voxels *yard_voxels_create(int width, int height)
{
    const float min[] = {0, 0, 0};
    const float max[] = {static_cast<float>(width), YARD_VOXEL_LEVELS, static_cast<float>(height)};
    auto *voxels = new (std::nothrow) yard_voxels;
    if (voxels &&
        rcCreateHeightfield(&voxels->context, voxels->field, width, height, min, max, 1, 1))
        return voxels;
    delete voxels;
    return nullptr;
}

void yard_voxels_free(yard_voxels *voxels)
{
    delete voxels;
}

bool yard_voxels_add(yard_voxels *voxels, const float corners[9])
{
    return rcRasterizeTriangle(&voxels->context, corners, corners + 3, corners + 6, RC_NULL_AREA,
                               voxels->field);
}

size_t yard_voxels_read(const yard_voxels *voxels, int x, int y, yard_voxel_run *runs)
{
    size_t count = 0;
    for (const rcSpan *span = voxels->field.spans[x + y * voxels->field.width]; span;
         span = span->next)
        runs[count++] = {static_cast<int>(span->smin), static_cast<int>(span->smax)};
    return count;
}
