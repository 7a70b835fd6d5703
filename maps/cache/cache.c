/* Keeps views by their content, builds each missing one from the most similar that it has, and
 * evicts the least recently used. One lock guards the bookkeeping; building happens outside it. */
#include <stdlib.h>
#include <sys/queue.h>

#include "maps/cache/derive.h"
#include "maps/world/snapshot_internal.h"

enum { HINT_SLOTS = 1 << 15, DEPTHS = YARD_VIEW_HIERARCHY + 1 };

typedef enum { BUILDING, READY, FAILED } progress;

typedef struct cached_view {
    yard_index_entry entry;
    yard_view view;
    yard_cache *cache;
    yard_view_depth depth;
    progress state;
    yard_snapshot *snapshot;    /* the first that was seen with this content */
    struct cached_view *ground; /* a hierarchy's view of depth YARD_VIEW_REGIONS, pinned */
    size_t terrain_tiles;       /* that only this view may be keeping alive */
    size_t own_bytes;           /* beside its parts */
    unsigned pins;
    bool shared;     /* more than one world has had these cells */
    bool superseded; /* its only world has moved on, so it goes when it is closed */
    TAILQ_ENTRY(cached_view) idle_link;
} cached_view;

typedef TAILQ_HEAD(view_list, cached_view) view_list;

struct yard_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    yard_parts parts;
    const yard_kernels *kernels;
    yard_index views;
    view_list idle; /* unpinned, the least recently used first */
    size_t budget_bytes, own_bytes;
    uint64_t hits, builds, evictions;
    /* The key of the latest view of each line. A slot that is stale or taken over is harmless. */
    yard_hash hints[DEPTHS][HINT_SLOTS];
};

static cached_view *owner_of(yard_view *view)
{
    return (cached_view *)(void *)((char *)view - offsetof(cached_view, view));
}

static yard_hash key_of(const yard_snapshot *snapshot, yard_view_depth depth)
{
    return (yard_hash){snapshot->content.low + depth, snapshot->content.high};
}

/* Worlds of one size count as a line too: they are often versions of one map. */
static uint64_t line_of_size(const yard_snapshot *snapshot)
{
    int32_t size[2] = {snapshot->bounds.width, snapshot->bounds.height};
    return yard_hash_of(size, sizeof size).low;
}

static void pin(cached_view *held)
{
    if (held->pins++ == 0)
        TAILQ_REMOVE(&held->cache->idle, held, idle_link);
}

static void unpin(cached_view *held, bool was_used)
{
    if (--held->pins > 0)
        return;
    if (was_used && !held->superseded)
        TAILQ_INSERT_TAIL(&held->cache->idle, held, idle_link);
    else
        TAILQ_INSERT_HEAD(&held->cache->idle, held, idle_link);
}

static void free_view(cached_view *gone)
{
    yard_parts *parts = &gone->cache->parts;
    if (gone->depth == YARD_VIEW_HIERARCHY) {
        yard_part_release(parts, gone->view.clusters);
        free(gone->view.leaves);
    } else {
        yard_part_release(parts, gone->view.regions);
        free(gone->view.grounds);
    }
    yard_snapshot_release(gone->snapshot);
    free(gone);
}

static void evict(yard_cache *cache, cached_view *oldest)
{
    TAILQ_REMOVE(&cache->idle, oldest, idle_link);
    if (oldest->state == READY) {
        yard_index_remove(&cache->views, &oldest->entry);
        cache->own_bytes -= oldest->own_bytes;
        cache->evictions += !oldest->superseded;
    }
    if (oldest->ground)
        unpin(oldest->ground, false);
    pthread_mutex_unlock(&cache->lock);
    free_view(oldest);
    pthread_mutex_lock(&cache->lock);
}

/* The view used last stays, or a world larger than the budget would be built for every job. */
static void trim_and_unlock(yard_cache *cache)
{
    for (cached_view *oldest; (oldest = TAILQ_FIRST(&cache->idle));) {
        bool over_budget = cache->own_bytes + cache->parts.bytes > cache->budget_bytes;
        if (!oldest->superseded && !(over_budget && TAILQ_NEXT(oldest, idle_link)))
            break;
        evict(cache, oldest);
    }
    pthread_mutex_unlock(&cache->lock);
}

static cached_view *hinted(yard_cache *cache, uint64_t line, yard_view_depth depth)
{
    cached_view *found = yard_index_find(&cache->views, cache->hints[depth][line % HINT_SLOTS]);
    return found && found->state == READY ? found : NULL;
}

static cached_view *find_base(yard_cache *cache, const yard_snapshot *snapshot,
                              yard_view_depth depth)
{
    const uint64_t lines[] = {snapshot->line, snapshot->parent_line, line_of_size(snapshot)};
    for (size_t i = 0; i < YARD_COUNT_OF(lines); i++) {
        cached_view *base = hinted(cache, lines[i], depth);
        if (base && base->view.bounds.width == snapshot->bounds.width &&
            base->view.bounds.height == snapshot->bounds.height)
            return base;
    }
    return NULL;
}

/* Records that `snapshot` has this view, and lets go of the one that its world had before. */
static void note_use(yard_cache *cache, cached_view *used, const yard_snapshot *snapshot)
{
    used->shared |= used->snapshot->line != snapshot->line;
    used->superseded = false;
    cached_view *before = hinted(cache, snapshot->line, used->depth);
    if (before && before != used && before->snapshot->line == snapshot->line) {
        if (before->snapshot->serial > snapshot->serial)
            return;
        if (!before->shared) {
            pin(before);
            before->superseded = true;
            unpin(before, false);
        }
    }
    cache->hints[used->depth][snapshot->line % HINT_SLOTS] = used->entry.key;
}

static bool build_regions(cached_view *fresh, const cached_view *base)
{
    yard_view *view = &fresh->view;
    const yard_terrain *terrain = fresh->snapshot->terrain;
    size_t tile_count = yard_view_tile_count(view);
    yard_tile_list changed = {0};
    size_t unshared = base ? 0 : tile_count;
    view->grounds = calloc(tile_count, sizeof(yard_ground *));
    bool ok = view->grounds &&
              (!base || yard_terrain_compare(terrain, base->snapshot->terrain, view->world,
                                             &changed, &unshared)) &&
              yard_derive_regions(&fresh->cache->parts, view, terrain, base ? &base->view : NULL,
                                  &changed);
    free(changed.items);
    if (base && base->snapshot->line == fresh->snapshot->line)
        unshared += base->terrain_tiles;
    fresh->terrain_tiles = unshared < tile_count ? unshared : tile_count;
    fresh->own_bytes += tile_count * sizeof(yard_ground *) + fresh->terrain_tiles * YARD_TILE_CELLS;
    return ok;
}

static bool build_hierarchy(cached_view *fresh, const cached_view *base)
{
    yard_view *view = &fresh->view;
    *view = fresh->ground->view;
    view->leaves = calloc(yard_view_tile_count(view), sizeof(yard_leaf *));
    fresh->own_bytes += yard_view_tile_count(view) * sizeof(yard_leaf *);
    return view->leaves &&
           yard_derive_clusters(&fresh->cache->parts, view, base ? &base->view : NULL);
}

static cached_view *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_view_depth depth);

/* Called with the lock, which it lets go of while it works. */
static void build(yard_cache *cache, cached_view *fresh)
{
    cached_view *base = find_base(cache, fresh->snapshot, fresh->depth);
    if (base)
        pin(base);
    if (fresh->depth == YARD_VIEW_HIERARCHY)
        fresh->ground = acquire(cache, fresh->snapshot, YARD_VIEW_REGIONS);
    pthread_mutex_unlock(&cache->lock);
    bool ok = fresh->depth == YARD_VIEW_REGIONS ? build_regions(fresh, base)
                                                : fresh->ground && build_hierarchy(fresh, base);
    pthread_mutex_lock(&cache->lock);
    if (base)
        unpin(base, true);
    fresh->state = ok ? READY : FAILED;
    fresh->superseded = !ok;
    if (ok) {
        cache->own_bytes += fresh->own_bytes;
        cache->builds++;
        cache->hints[fresh->depth][line_of_size(fresh->snapshot) % HINT_SLOTS] = fresh->entry.key;
    } else {
        yard_index_remove(&cache->views, &fresh->entry);
    }
    pthread_cond_broadcast(&cache->built);
}

static cached_view *add_view(yard_cache *cache, yard_snapshot *snapshot, yard_view_depth depth)
{
    cached_view *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (cached_view){.entry.key = key_of(snapshot, depth),
                           .view = {.content = snapshot->content,
                                    .bounds = snapshot->bounds,
                                    .world = yard_block_covering(snapshot->bounds),
                                    .kernels = cache->kernels},
                           .cache = cache,
                           .depth = depth,
                           .snapshot = yard_snapshot_retain(snapshot),
                           .own_bytes = sizeof *fresh,
                           .pins = 1};
    yard_index_add(&cache->views, &fresh->entry);
    return fresh;
}

/* Called with the lock. Returns a pinned view, or NULL if memory ran out. */
static cached_view *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_view_depth depth)
{
    cached_view *found = yard_index_find(&cache->views, key_of(snapshot, depth));
    if (found) {
        pin(found);
        cache->hits++;
        while (found->state == BUILDING)
            pthread_cond_wait(&cache->built, &cache->lock);
    } else {
        found = add_view(cache, snapshot, depth);
        if (!found)
            return NULL;
        build(cache, found);
    }
    if (found->state == FAILED) {
        unpin(found, false);
        return NULL;
    }
    note_use(cache, found, snapshot);
    if (found->ground)
        note_use(cache, found->ground, snapshot);
    return found;
}

yard_status yard_view_open(yard_cache *cache, yard_snapshot *snapshot, yard_view_depth depth,
                           yard_view **out)
{
    pthread_mutex_lock(&cache->lock);
    cached_view *found = acquire(cache, snapshot, depth);
    trim_and_unlock(cache);
    *out = found ? &found->view : NULL;
    return found ? YARD_OK : YARD_ERR_NOMEM;
}

yard_view_presence yard_view_look_for(yard_cache *cache, const yard_snapshot *snapshot,
                                      yard_view_depth depth)
{
    pthread_mutex_lock(&cache->lock);
    const cached_view *found = yard_index_find(&cache->views, key_of(snapshot, depth));
    yard_view_presence presence = YARD_VIEW_ABSENT;
    if (found)
        presence = found->state == READY ? YARD_VIEW_READY : YARD_VIEW_BUILDING;
    pthread_mutex_unlock(&cache->lock);
    return presence;
}

void yard_view_close(yard_view *view)
{
    if (!view)
        return;
    cached_view *held = owner_of(view);
    yard_cache *cache = held->cache;
    pthread_mutex_lock(&cache->lock);
    unpin(held, true);
    trim_and_unlock(cache);
}

yard_status yard_cache_create(yard_cache_options options, yard_cache **out)
{
    yard_cache *cache = *out = calloc(1, sizeof *cache);
    if (!cache)
        return YARD_ERR_NOMEM;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->built, NULL);
    yard_parts_init(&cache->parts);
    TAILQ_INIT(&cache->idle);
    cache->budget_bytes = options.budget_bytes;
    const yard_kernels *vector = options.portable_kernels ? NULL : yard_kernels_avx2();
    cache->kernels = vector ? vector : yard_kernels_portable();
    return YARD_OK;
}

void yard_cache_destroy(yard_cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    while (!TAILQ_EMPTY(&cache->idle))
        evict(cache, TAILQ_FIRST(&cache->idle));
    pthread_mutex_unlock(&cache->lock);
    yard_index_clear(&cache->views, NULL);
    yard_parts_destroy(&cache->parts);
    pthread_cond_destroy(&cache->built);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void yard_cache_set_budget(yard_cache *cache, size_t budget_bytes)
{
    pthread_mutex_lock(&cache->lock);
    cache->budget_bytes = budget_bytes;
    trim_and_unlock(cache);
}

yard_cache_stats yard_cache_read_stats(yard_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    yard_cache_stats stats = {.bytes = cache->own_bytes + cache->parts.bytes,
                              .views = cache->views.count,
                              .hits = cache->hits,
                              .builds = cache->builds,
                              .evictions = cache->evictions,
                              .kernels = cache->kernels->name};
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
