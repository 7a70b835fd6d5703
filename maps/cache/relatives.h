/* Finds the cached item that a new one is best updated from. It goes by hints, so a wrong answer
 * only costs time. Every call needs the cache's lock. */
#pragma once
#include "maps/cache/item.h"

/* The nearest relative that is cached, or else the latest item with the same rules, or NULL.
 * `origin_key` is the key that `fresh` would have with the content that its line began with. */
yard_cached_nav *yard_nearest_relative(const yard_cached_nav *fresh, yard_hash origin_key);

/* Records that `snapshot` has this item, and lets go of the one that its world had before. */
void yard_relatives_note_use(yard_cached_nav *used, const yard_snapshot *snapshot);

/* Offers a new item as a base for other worlds. */
void yard_relatives_note_built(const yard_cached_nav *fresh);
