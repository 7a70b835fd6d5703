/* The builds that were lately found never to fit. Finding that out empties the caches and holds up
 * every other large job, so it is not done again for each job that needs the same build. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* `build` is a hash of what it builds. It is remembered for a minute, or until the limit changes.
 */
void yard_oversized_note(uint64_t build);
bool yard_is_oversized(uint64_t build);
