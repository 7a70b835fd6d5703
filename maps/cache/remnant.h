/* What the cache keeps of an evicted instance: its own distance tables. They are a small part of
 * its bytes and most of the time that it takes to build. A remnant only keeps them interned, where
 * the next build of that world finds them, even after more edits. */
#pragma once
#include "maps/cache/item.h"

/* Called with no lock, before an evicted item is released. It does nothing unless that is the
 * hierarchy of an instance which may be opened again. */
void yard_remnant_leave(yard_cached_nav *evicted);

/* Called with the lock. The remnant of an item's world and rules, or NULL. */
yard_lru_item *yard_remnant_of(const yard_cached_nav *like);

/* With the lock, just before a build that will look the remnant's tables up one by one. Their cache
 * misses then overlap. */
void yard_remnant_prefetch(const yard_cached_nav *like);
