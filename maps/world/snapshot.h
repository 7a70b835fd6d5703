/* One version of a world, frozen at creation. Any thread that holds a reference may read, fork or
 * edit it without a lock. On YARD_OK the caller owns one reference to *out; otherwise, NULL. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include "maps/base/hash.h"
#include "maps/base/status.h"
#include "maps/base/stop.h"
#include "maps/world/change.h"
#include "maps/world/heights.h"

enum { YARD_MAX_SIDE = 8192 };
#define YARD_MAX_WORLD_CELLS (UINT64_C(1) << 31) /* on all floors together */

typedef struct yard_snapshot yard_snapshot;

/* What a world begins as. Only `bounds` must be set. */
typedef struct {
    yard_rect bounds; /* the origin, and a size of 1 to YARD_MAX_SIDE a side */
    yard_grid grid;
    const uint8_t *terrain; /* a byte a cell, row by row and floor by floor; it is copied */
    uint8_t fill;           /* of every cell, if that is NULL */
    int32_t floors;         /* 0 means 1 */
    yard_frame frame;       /* a valid one; a zeroed one means YARD_UNIT_FRAME */
    yard_up up;             /* unless this is 0, it has heights */
    const uint8_t *heights; /* as yard_heights_build takes them; they are copied */
} yard_world_spec;

YARD_MUST_USE yard_status yard_snapshot_create(yard_world_spec spec, yard_snapshot **out);

/* The start of a separate world with the same cells, in constant time. Use it, not a second
 * reference, when both will be edited: the cache keeps the newest structures of each world. */
YARD_MUST_USE yard_status yard_snapshot_fork(const yard_snapshot *from, yard_snapshot **out);

/* The next version: `from` with the changes applied in order, sharing every untouched tile.
 * With YARD_ERR_INVALID and YARD_ERR_TOO_LARGE, `error` says why unless it is NULL. */
YARD_MUST_USE yard_status yard_snapshot_edit(const yard_snapshot *from, const yard_change *changes,
                                             size_t count, yard_snapshot **out,
                                             yard_edit_error *error);

/* The same with a stop check, which can end it with YARD_STOPPED. A small edit never calls it. */
YARD_MUST_USE yard_status yard_snapshot_edit_until(const yard_snapshot *from,
                                                   const yard_change *changes, size_t count,
                                                   yard_stop stop, yard_snapshot **out,
                                                   yard_edit_error *error);

/* Adds a reference to one that is known to be alive. */
yard_snapshot *yard_snapshot_retain(yard_snapshot *snapshot);

/* Drops a reference; the last one frees it. Accepts NULL. */
void yard_snapshot_release(yard_snapshot *snapshot);

yard_rect yard_snapshot_bounds(const yard_snapshot *snapshot);
int32_t yard_snapshot_floors(const yard_snapshot *snapshot);
bool yard_snapshot_holds(const yard_snapshot *snapshot, yard_absolute_cell cell);
yard_up yard_snapshot_up(const yard_snapshot *snapshot);
yard_grid yard_snapshot_grid(const yard_snapshot *snapshot);
yard_frame yard_snapshot_frame(const yard_snapshot *snapshot);

/* Borrowed from the snapshot; NULL if it has none of this name. */
const yard_feature *yard_snapshot_profile(const yard_snapshot *snapshot, const char *name);
const yard_feature *yard_snapshot_area(const yard_snapshot *snapshot, const char *name);

/* Visits the features of one kind in order of name, until `visit` returns false; returns that.
 * The profile `default` is among them only if a change has set it. */
bool yard_snapshot_each(const yard_snapshot *snapshot, yard_feature_kind kind,
                        bool (*visit)(void *context, const yard_feature *feature), void *context);

/* Equal exactly if two have the same cells, heights, features and frame, however they came by them.
 * Records of lost edits store it, so the hashes that it is made from must never change. */
yard_hash yard_snapshot_hash(const yard_snapshot *snapshot);

/* The hash that it would have with a cell size of 1 and no offset. */
yard_hash yard_snapshot_hash_in_cells(const yard_snapshot *snapshot);

/* About how many bytes the edit that made this snapshot added to the one before it. */
size_t yard_snapshot_added_bytes(const yard_snapshot *snapshot);

/* Writes the terrain of `area` on one of its floors, row by row; cells outside the world read as 0.
 */
void yard_snapshot_read(const yard_snapshot *snapshot, yard_rect area, int32_t floor,
                        uint8_t *terrain);
