/* Paints the terrain and heights of a level's floors into a world. */
#pragma once
#include "bake/spans.h"
#include "maps/world/snapshot.h"

/* Replaces *world with its next version, unless it fails. */
YARD_MUST_USE yard_status yard_bake_edit(yard_snapshot **world, const yard_change *changes,
                                         size_t count);

/* *world has the level's bounds and floors, and no ground. It stays the caller's either way. */
YARD_MUST_USE yard_status yard_ground_paint(const yard_level *level,
                                            const yard_bake_options *options,
                                            yard_snapshot **world);
