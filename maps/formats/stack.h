/* Puts flat maps on top of each other, as the floors of one world. */
#pragma once
#include "maps/formats/reading.h"

/* Refuses floors that do not go together, or are too large together. Call it as each is read. */
bool yard_stack_check(const yard_reading *in, size_t line, const yard_map *floors, size_t count);

/* Fills in->map with the rectangle round them all, in which a floor blocks outside its own map.
 * Their changes are altered, and shared with in->map. */
bool yard_stack_join(const yard_reading *in, const yard_map *floors, size_t count);
