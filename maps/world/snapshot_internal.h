/* What a snapshot is made of, for the rest of the engine. snapshot.h has the calls on one. */
#pragma once
#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include "maps/base/status.h"
#include "maps/world/name_map.h"
#include "maps/world/overlay.h"

/* All that a world is. It holds a reference to each tree. */
typedef struct {
    yard_rect bounds;
    yard_grid grid;
    yard_frame frame;
    yard_terrain *terrain;
    yard_overlay *overlay;
    yard_name_map *features[YARD_FEATURE_KINDS];
} yard_layers;

typedef struct yard_snapshot {
    atomic_uint references;
    yard_layers layers;
    yard_hash content; /* of the layers, but for the profiles and the frame */
    size_t added_bytes;
    /* Hints that help the cache find a similar snapshot; no result depends on them.
     * A line is one world's run of versions, and `serial` counts along it. */
    uint64_t line, parent_line, serial;
    yard_hash origin; /* the content that its line began with */
} yard_snapshot;

yard_layers yard_layers_retain(const yard_layers *layers);
void yard_layers_release(const yard_layers *layers);

/* The first snapshot of a new line. Takes over the layers, even on failure; a NULL terrain stands
 * for one that could not be built. */
YARD_MUST_USE yard_status yard_snapshot_wrap(yard_layers layers, yard_snapshot **out);

YARD_MUST_USE yard_status yard_snapshot_check_bounds(yard_rect bounds);

/* What is wrong with placing this feature in such a world, or NULL. */
const char *yard_feature_misfit(const yard_feature *feature, const yard_layers *layers);
