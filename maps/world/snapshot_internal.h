/* What the rest of the engine may know of a snapshot. */
#pragma once
#include "maps/world/snapshot.h"
#include "maps/world/terrain.h"

struct yard_snapshot {
    atomic_uint references;
    yard_rect bounds;
    yard_terrain *terrain;
    yard_hash content; /* of the bounds and the cells */
    size_t added_bytes;
    /* Hints that help the cache find a similar snapshot; no result depends on them.
     * A line is one world's run of versions, and `serial` counts along it. */
    uint64_t line, parent_line, serial;
};

/* The first snapshot of a new line. Takes over a reference to `terrain`, even on failure; NULL
 * stands for a tree that could not be built. */
YARD_MUST_USE yard_status yard_snapshot_wrap(yard_rect bounds, yard_terrain *terrain,
                                             yard_snapshot **out);

YARD_MUST_USE yard_status yard_snapshot_check_bounds(yard_rect bounds);
