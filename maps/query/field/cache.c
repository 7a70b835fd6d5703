/* Keeps fields by name, has each solved by one thread while any others wait, and evicts the least
 * recently used. */
#include <stdlib.h>

#include "maps/query/field/field_internal.h"

static void evict_oldest(yard_field_cache *cache)
{
    yard_field *oldest = TAILQ_FIRST(&cache->idle);
    TAILQ_REMOVE(&cache->idle, oldest, idle_link);
    yard_index_remove(&cache->fields, &oldest->entry);
    cache->own_bytes -= oldest->own_bytes;
    pthread_mutex_unlock(&cache->lock);
    yard_field_free(oldest);
    pthread_mutex_lock(&cache->lock);
}

static void trim(yard_field_cache *cache)
{
    while (!TAILQ_EMPTY(&cache->idle) &&
           cache->own_bytes + cache->flow_tiles.bytes > cache->budget_bytes)
        evict_oldest(cache);
}

static void unpin(yard_field *field)
{
    if (--field->pins > 0)
        return;
    if (field->has_failed)
        yard_field_free(field);
    else
        TAILQ_INSERT_TAIL(&field->cache->idle, field, idle_link);
}

/* A pinned field, or NULL if there is none. Another thread's failure may be its own deadline, so
 * it is not passed on. */
static yard_field *await_field(yard_field_cache *cache, yard_hash name)
{
    for (yard_field *found; (found = yard_index_find(&cache->fields, name));) {
        if (found->pins++ == 0)
            TAILQ_REMOVE(&cache->idle, found, idle_link);
        while (!found->is_solved && !found->has_failed)
            pthread_cond_wait(&cache->solved, &cache->lock);
        if (found->is_solved)
            return found;
        unpin(found);
    }
    return NULL;
}

/* Called with the lock, which it lets go of while it works. */
static yard_status add_field(yard_field_cache *cache, yard_hash name, const yard_nav_data *nav,
                             yard_searcher *searcher, const yard_field_query *query,
                             yard_field **out)
{
    yard_field *field = malloc(sizeof *field);
    if (!field)
        return YARD_ERR_NOMEM;
    *field = (yard_field){.entry.key = name,
                          .cache = cache,
                          .format = query->format,
                          .pins = 1,
                          .extending = PTHREAD_MUTEX_INITIALIZER};
    yard_index_add(&cache->fields, &field->entry);
    pthread_mutex_unlock(&cache->lock);
    yard_status status = yard_field_solve(field, nav, searcher, query);
    pthread_mutex_lock(&cache->lock);
    pthread_cond_broadcast(&cache->solved);
    if (status == YARD_OK) {
        field->is_solved = true;
        cache->own_bytes += field->own_bytes;
        cache->solves++;
        *out = field;
    } else {
        field->has_failed = true;
        yard_index_remove(&cache->fields, &field->entry);
        unpin(field);
    }
    return status;
}

yard_status yard_field_open(yard_field_cache *cache, const yard_nav_data *nav,
                            yard_searcher *searcher, const yard_field_query *query,
                            yard_field **out, bool *was_cached)
{
    yard_hash name = yard_field_name(nav, query);
    pthread_mutex_lock(&cache->lock);
    *out = await_field(cache, name);
    *was_cached = *out != NULL;
    cache->hits += *was_cached;
    yard_status status = *was_cached ? YARD_OK : add_field(cache, name, nav, searcher, query, out);
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void yard_field_close(yard_field *field)
{
    if (!field)
        return;
    yard_field_cache *cache = field->cache;
    pthread_mutex_lock(&cache->lock);
    unpin(field);
    trim(cache);
    pthread_mutex_unlock(&cache->lock);
}

yard_field_cache *yard_field_cache_create(size_t budget_bytes)
{
    yard_field_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->solved, NULL);
    yard_interner_init(&cache->flow_tiles);
    TAILQ_INIT(&cache->idle);
    cache->budget_bytes = budget_bytes;
    return cache;
}

void yard_field_cache_set_budget(yard_field_cache *cache, size_t budget_bytes)
{
    pthread_mutex_lock(&cache->lock);
    cache->budget_bytes = budget_bytes;
    trim(cache);
    pthread_mutex_unlock(&cache->lock);
}

void yard_field_cache_destroy(yard_field_cache *cache)
{
    if (!cache)
        return;
    yard_field_cache_set_budget(cache, 0);
    yard_index_clear(&cache->fields, NULL);
    yard_interner_destroy(&cache->flow_tiles);
    pthread_cond_destroy(&cache->solved);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

yard_field_stats yard_field_cache_read_stats(yard_field_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    yard_field_stats stats = {.bytes = cache->own_bytes + cache->flow_tiles.bytes,
                              .fields = cache->fields.count,
                              .hits = cache->hits,
                              .solves = cache->solves,
                              .tiles_made = cache->tiles_made,
                              .tiles_reused = cache->tiles_reused};
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
