/* Pulls a path tight. The hierarchy's paths bend to pass through portals; this takes the bends
 * out wherever that is allowed and no dearer. */
#pragma once
#include "maps/cache/view_internal.h"
#include "maps/search/trail.h"

/* Takes directions, and leaves bearings. `spare` is scratch. */
void yard_straighten(const yard_view *view, yard_cell from, yard_trail *trail, yard_trail *spare);
