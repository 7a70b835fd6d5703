/* A sheet is connected ground that nowhere lies over itself, so that it can be on one floor. Steps
 * between sheets become ramps, so sheets are made large, and meet where the ground is narrowest. */
#pragma once
#include "bake/spans.h"

/* Gives each span the number of its sheet, below *count; one with a clearance of 0 gets
 * YARD_NO_SPAN. The caller frees the list. NULL if memory ran out. */
uint32_t *yard_sheets_find(const yard_level *level, const uint8_t *clearances, uint32_t *count);
