/* The shapes of changes in cells. The caller frees their points whether or not these succeed. */
#pragma once
#include "maps/world/change.h"
#include "workers/protocol/json.h"

/* The key is rect, cells, circle, line or polygon. */
yard_shape_kind yard_shape_kind_of(const char *key);

/* The value's key gives the kind. */
bool yard_shape_read(yard_json value, yard_shape *shape);

/* A fence's edges, as their cells in pairs. */
bool yard_edges_read(yard_json list, yard_shape *shape);

/* Refuses a cell that is past YARD_MAX_COORDINATE. */
bool yard_check_coordinates(yard_json place, yard_absolute_cell cell);
