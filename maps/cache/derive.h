/* Builds a view's trees. Given a base, a view of any other snapshot of the same size and rules, it
 * rebuilds only the tiles that differ and the blocks above them; the result is the same without
 * one. */
#pragma once
#include "maps/cache/view_internal.h"

/* Sets view->grounds, which must have room, and view->regions. `changed` lists the tiles whose
 * terrain or stamps differ from the base's. False if memory ran out. */
bool yard_derive_regions(yard_parts *parts, yard_view *view, const yard_view *base,
                         const yard_tile_list *changed);

/* Sets view->leaves, which must have room, and view->clusters from view->grounds.
 * False if memory ran out. */
bool yard_derive_clusters(yard_parts *parts, yard_view *view, const yard_view *base);
