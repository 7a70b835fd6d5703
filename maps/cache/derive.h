/* Builds a view's structures. Given a base, a view of any other snapshot of the same size and
 * rules, it rebuilds only the tiles that differ and the blocks above them; the result is the same
 * without one. The builders return false if memory ran out. */
#pragma once
#include "maps/cache/view_internal.h"

/* What depth YARD_VIEW_REGIONS has. `changed` lists the tiles whose terrain or stamps differ from
 * the base's. */
bool yard_derive_regions(yard_parts *parts, yard_view *view, const yard_view *base,
                         const yard_tile_list *changed);

/* Adds what the view's depth has, to a copy of the view that it is built on. */
bool yard_derive_deeper(yard_parts *parts, yard_view *view, const yard_view *base);

/* Lets go of what one of those made, even if it failed. */
void yard_derived_release(yard_parts *parts, yard_view *view);
