/* Counts what an edit's areas and fences weigh against YARD_MAX_EDIT_WORK, without placing them.
 * It follows edit.c and overlay.c step by step, but keeps only how many masks each tile has. */
#pragma once
#include "maps/world/change.h"
#include "maps/world/pace.h"
#include "maps/world/snapshot_internal.h"

/* Sets *work to what the changes, which have been checked, would add to a yard_overlay_draft. The
 * count ends early once it is over `max`, or at a change that might be refused for another cause.
 * So it is over `max` only if the edit would be refused for that. False if memory ran out or the
 * edit was stopped. */
bool yard_tally_work(const yard_layers *layers, const yard_change *changes, size_t count,
                     uint64_t max, yard_pace *pace, uint64_t *work);
