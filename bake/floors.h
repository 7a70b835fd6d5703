/* Puts a level's spans on floors. */
#pragma once
#include "bake/spans.h"

/* Gives a floor to each span with a clearance above 0, and no floor twice in a column. Refuses a
 * level that needs more floors than a world may have. */
bool yard_floors_assign(const yard_reading *in, const yard_bake_options *options, yard_level *level,
                        const uint8_t *clearances, int32_t *floor_count);
