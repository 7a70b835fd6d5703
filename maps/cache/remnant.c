#include "maps/cache/remnant.h"

/* A world has one remnant for each set of rules. */
static yard_hash remnant_key(const yard_cached_nav *like)
{
    return yard_hash_extend(like->rules, &like->snapshot->line, sizeof like->snapshot->line);
}

void yard_remnant_leave(yard_cached_nav *evicted)
{
    if (!evicted->data.hierarchy || evicted->item.is_obsolete || evicted->is_transient)
        return;
    yard_hierarchy_retain_own_tables(evicted->data.hierarchy, &evicted->tables);
    if (evicted->tables.count == 0)
        return;
    yard_lru *lru = &evicted->cache->lru;
    yard_hash key = remnant_key(evicted);
    yard_lru_lock(lru);
    yard_cached_nav *remnant = (yard_cached_nav *)yard_lru_add_remnant(
        lru, key, evicted->tables.capacity * sizeof *evicted->tables.items);
    if (remnant) {
        remnant->cache = evicted->cache;
        remnant->tables = evicted->tables;
        evicted->tables = (yard_node_list){0};
    }
    yard_lru_unlock(lru);
}

yard_lru_item *yard_remnant_of(const yard_cached_nav *like)
{
    return yard_index_find(&like->cache->lru.items, remnant_key(like));
}

void yard_remnant_prefetch(const yard_cached_nav *like)
{
    enum { MAX_TABLES = 1024 }; /* more would not stay in the processor's cache */
    const yard_cached_nav *remnant = (const yard_cached_nav *)yard_remnant_of(like);
    if (remnant && remnant->tables.count <= MAX_TABLES)
        yard_interned_prefetch(&like->cache->lru.interner, remnant->tables.items,
                               remnant->tables.count);
}
