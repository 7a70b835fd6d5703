/* Checks the edges of a fence or a ramp. Each call returns false, having written why, if they are
 * not valid. */
#pragma once
#include "maps/world/change.h"
#include "maps/world/snapshot_internal.h"

/* Before they are drawn: each pair shares an edge, on the floors that its kind needs. */
bool yard_edges_check(const yard_change *change, const yard_layers *layers, yard_edit_error *error);

/* After a ramp is drawn on `overlay`: no side of a cell leads to two floors. */
bool yard_ramp_check(const yard_feature *ramp, const yard_overlay *overlay,
                     const yard_layers *layers, yard_pace *pace, yard_edit_error *error);

/* For ramps that were stored: whether a tile's are in the world, lead to its floors and do not
 * conflict. It adds a hash of each edge to *balance at one end and subtracts it at the other, so
 * the sum over all tiles is 0 if every edge has both. */
bool yard_ramp_masks_check(const yard_overlay *tile, yard_cell corner, const yard_layers *layers,
                           uint64_t *balance);

/* Visits each ramp that acts on a profile, once for each step that it takes from a cell of `area`
 * on one floor; or else each such fence, once for each edge. The area is inside the bounds. */
typedef void (*yard_edge_visitor)(void *context, const yard_feature *ramp, yard_absolute_cell from,
                                  yard_absolute_cell to);
void yard_edges_each(const yard_snapshot *snapshot, const yard_feature *profile, bool of_ramps,
                     yard_rect area, int32_t floor, yard_edge_visitor visit, void *context);
