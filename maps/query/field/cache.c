/* Keeps fields under their names. */
#include <stdlib.h>

#include "maps/query/field/field.h"
#include "maps/query/field/field_internal.h"
#include "maps/query/searcher.h"

yard_status yard_field_open(yard_field_cache *cache, const yard_nav_data *data,
                            yard_searcher *searcher, const yard_field_query *query,
                            yard_field **out, bool *was_cached)
{
    yard_hash name = yard_field_name(data, query);
    yard_lru_item *item;
    yard_lru_lock(&cache->lru);
    yard_status status = yard_lru_acquire(&cache->lru, name, searcher->stop, &item);
    yard_field *field = (yard_field *)item;
    *was_cached = field && item->is_built;
    if (field && !*was_cached) {
        yard_lru_unlock(&cache->lru);
        field->cache = cache;
        field->format = query->format;
        pthread_mutex_init(&field->extending, NULL);
        status = yard_field_solve(field, data, searcher, query);
        yard_lru_lock(&cache->lru);
        yard_lru_finish(&cache->lru, item, status);
    }
    yard_lru_trim_and_unlock(&cache->lru);
    *out = status == YARD_OK ? field : NULL;
    return status;
}

void yard_field_close(yard_field *field)
{
    if (!field)
        return;
    yard_lru *lru = &field->cache->lru;
    yard_lru_lock(lru);
    yard_lru_unpin(lru, &field->item, true);
    yard_lru_trim_and_unlock(lru);
}

yard_field_cache *yard_field_cache_create(size_t budget_bytes)
{
    yard_field_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->lru = (yard_lru){.item_size = sizeof(yard_field),
                            .release = yard_field_release,
                            .budget_bytes = budget_bytes};
    yard_lru_init(&cache->lru);
    return cache;
}

void yard_field_cache_set_budget(yard_field_cache *cache, size_t budget_bytes)
{
    yard_lru_set_budget(&cache->lru, budget_bytes);
}

void yard_field_cache_destroy(yard_field_cache *cache)
{
    if (cache)
        yard_lru_destroy(&cache->lru);
    free(cache);
}

yard_field_stats yard_field_cache_read_stats(yard_field_cache *cache)
{
    yard_lru *lru = &cache->lru;
    yard_lru_lock(lru);
    yard_field_stats stats = {.bytes = yard_lru_bytes(lru),
                              .fields = lru->items.count,
                              .hits = lru->hits,
                              .solves = lru->builds,
                              .tiles_made = cache->tiles_made,
                              .tiles_reused = cache->tiles_reused};
    yard_lru_unlock(lru);
    return stats;
}
