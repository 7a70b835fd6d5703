/* Changes that take their values from the entry's `data`: a byte for each cell of a rect, or
 * four for a height. */
#pragma once
#include "maps/world/change.h"
#include "workers/protocol/json.h"

/* Reads an integer from 0 to `max`, or the word "data", which sets the change's `takes_data`. */
bool yard_change_data_or_integer(yard_json value, int64_t max, yard_change *change,
                                 int64_t *integer);

/* The same for a paint's height, which may also be null. */
bool yard_change_data_or_height(yard_json value, yard_change *change);

/* Points each change that takes data at the next of the bytes, which must all be taken. The rects
 * are in cells. */
bool yard_change_data_share(yard_change *changes, size_t count, yard_bytes data, yard_fault *fault);
