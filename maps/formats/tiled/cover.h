/* Finds the cells that a shape covers. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Adds to tiled->covered the cells within the bounds that tiled->outline covers: a polygon if it
 * `is_closed`, and else a line or a point. A line's cells join edge to edge. If
 * tiled->takes_fences, a line along the cells' edges goes to tiled->edges instead. */
bool yard_cover_outline(yard_tiled *tiled, bool is_closed);

/* Gives the covered cells this terrain, and forgets them. */
void yard_cover_paint(yard_tiled *tiled, uint8_t terrain);
