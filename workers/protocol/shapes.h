/* The shapes in changes. The caller frees a shape's points whether or not these succeed. */
#pragma once
#include "maps/world/change.h"
#include "workers/protocol/json.h"

#define YARD_SHAPE_FIELDS "rect cells circle line polygon"

/* From whichever one of those fields the change has. */
bool yard_shape_read(const yard_json *change, yard_shape *shape);

/* A fence's edges, as their cells in pairs. */
bool yard_edges_read(yard_json list, yard_shape *shape);
