/* What format 2 adds to an archive: the number of records, and then each record. A record names an
 * earlier one by its index plus 1, with 0 for none. Its first number is its kind:
 *
 *   0  A feature: YARD_STORED_TRAITS; then 1 and 256 costs, or 0; then name, only, except and tags.
 *      Each text is a length and that many bytes, of which the last is NUL.
 *   1  A node of a name map: its feature and its two sides.
 *   2  A node of an overlay: its two halves, the number of its masks, and each mask's feature,
 *      axis and 32 rows.
 *
 * Then for each snapshot: its yard_grid, its overlay, and its name map of each yard_feature_kind.
 *
 * Format 4 has these too, and uses them only where they are needed:
 *
 *   3  A feature with YARD_EXTENDED_TRAITS: their number, those, and then all of a record 0.
 *   4  The 1,024 penalties that a cost layer has in a tile. A layer's mask names one after its
 * rows.
 *
 * A ramp is a fence with an extended trait, and its masks have a yard_ramp_axis. Boxes and overlays
 * are in the stack of floors.
 *
 * A snapshot whose yard_grid has 256 added has its frame next: cell_size and offset, as reals. */
#pragma once
#include "maps/world/archive/stream.h"
#include "maps/world/snapshot.h"
#include "maps/world/snapshot_internal.h"

void yard_features_write(yard_writer *out, yard_snapshot *const *snapshots, size_t count,
                         uint32_t record_count);

/* Adds to worlds that have their bounds, floors and terrain. */
void yard_features_read(yard_reader *in, yard_layers *worlds, size_t count);
