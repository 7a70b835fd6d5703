/* Builds a navigation grid's structures. Given a base, a navigation grid of any other snapshot of
 * the same size and rules, it rebuilds only the tiles that differ and the blocks above them; the
 * result is the same without one. The builders return false if memory ran out. */
#pragma once
#include "maps/nav/grid.h"

/* What depth YARD_NAV_GRID_ONLY has. `changed` lists the tiles whose terrain or masks differ from
 * the base's. */
bool yard_derive_grid(yard_interner *interner, yard_nav_data *nav, const yard_nav_data *base,
                      const yard_tile_list *changed);

/* Adds what the navigation grid's depth has, to a copy of the navigation grid that it is built on.
 */
bool yard_derive_deeper(yard_interner *interner, yard_nav_data *nav, const yard_nav_data *base);

/* Lets go of what one of those made, even if it failed. */
void yard_derived_release(yard_interner *interner, yard_nav_data *nav);
