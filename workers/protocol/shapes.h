/* The shapes of changes in cells. The caller frees their points whether or not these succeed. */
#pragma once
#include "maps/world/change.h"
#include "workers/protocol/json.h"

/* The key is rect, cells, circle, line or polygon. */
yard_shape_kind yard_shape_kind_of(const char *key);

/* The value's key gives the kind. If its cells name a floor, that must be the same for all. It
 * becomes the change's, or must be the change's if that `has_floor`. */
bool yard_shape_read(yard_json value, bool has_floor, yard_change *change);

/* A fence's or a ramp's edges, as their cells in pairs. A cell of two numbers is on `floor`. */
bool yard_edges_read(yard_json list, int32_t floor, yard_shape *shape);

/* Refuses a cell that is past YARD_MAX_COORDINATE. */
bool yard_check_coordinates(yard_json place, yard_absolute_cell cell);
