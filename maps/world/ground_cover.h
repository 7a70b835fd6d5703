/* The ground that a shape with heights covers, on whatever floors it lies. Of the cells that the
 * shape has as seen from above, it covers:
 *
 * 1. The ground that is nearest to its range of heights, and all that is at most a quarter of a
 *    cell further off. So it covers all that is in the range.
 * 2. Breadth first, in cells that have nothing covered, the ground that continues what is. That is
 *    within four cells of its neighbour's height, and no other ground in either cell is nearer.
 * 3. When no ground continues, a neighbour on the same floor that has none. It passes the height
 *    on, so the shape spans gaps.
 *
 * Walls and gaps do not count against other ground in the second step, since a baked stair has a
 * wall with a height under it. Workers replay stored edits, so this and its work must never change.
 */
#pragma once
#include "maps/world/pace.h"
#include "maps/world/snapshot.h"

typedef struct {
    double low, high;
} yard_height_range;

/* Sets *covered to a list of cells with their own floors, which is empty if the shape is over no
 * ground. The caller frees its points whether or not this succeeds. It adds to *work, and gives
 * YARD_ERR_TOO_LARGE before it takes memory if that passes YARD_MAX_EDIT_WORK. */
YARD_MUST_USE yard_status yard_ground_cover(const yard_snapshot *world, const yard_shape *shape,
                                            yard_height_range heights, uint64_t *work,
                                            yard_pace *pace, yard_shape *covered);
