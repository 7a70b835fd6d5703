/* Keeps navigation grids by their content, builds each missing one from the most similar that it
 * has, and evicts the least recently used. One lock guards the bookkeeping; building happens
 * outside it. */
#include <stdlib.h>
#include <sys/queue.h>

#include "maps/cache/derive.h"

enum { HINT_SLOTS = 1 << 15 };

typedef enum { BUILDING, READY, FAILED } progress;

typedef struct cached_nav {
    yard_index_entry entry;
    yard_nav_data nav;
    yard_cache *cache;
    yard_hash rules;
    progress state;
    yard_snapshot *snapshot;     /* the first that was seen with this content */
    struct cached_nav *nav_tile; /* the navigation grid that it is built on, if any, pinned */
    size_t terrain_tiles;        /* that only this navigation grid may be keeping alive */
    size_t own_bytes;            /* beside its parts */
    unsigned pins;
    bool shared;     /* more than one world has had these cells */
    bool superseded; /* its only world has moved on, so it goes when it is closed */
    TAILQ_ENTRY(cached_nav) idle_link;
} cached_nav;

typedef TAILQ_HEAD(nav_list, cached_nav) nav_list;

struct yard_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    yard_interner interner;
    const yard_kernels *kernels;
    unsigned build_threads;
    yard_index navs;
    nav_list idle; /* unpinned, the least recently used first */
    size_t budget_bytes, own_bytes;
    uint64_t hits, builds, evictions;
    /* The key of the latest navigation grid of each line. A slot that is stale or taken over is
     * harmless. */
    yard_hash hints[YARD_NAV_DEPTHS][HINT_SLOTS];
};

static cached_nav *owner_of(yard_nav_data *nav)
{
    return (cached_nav *)(void *)((char *)nav - offsetof(cached_nav, nav));
}

/* All that decides a tile's ground, but for the world's cells and features. */
static yard_hash rules_of(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    const yard_layers *layers = &snapshot->layers;
    const int32_t numbers[] = {
        layers->bounds.width, layers->bounds.height, (int32_t)spec.gates, (int32_t)spec.variant,
        (int32_t)yard_grid_from(layers->grid, (yard_cell){layers->bounds.x, layers->bounds.y})};
    return yard_hash_extend(spec.profile->effect, numbers, sizeof numbers);
}

static yard_hash content_of(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    return (yard_hash){snapshot->content.low ^ spec.profile->effect.low,
                       (snapshot->content.high ^ spec.profile->effect.high) +
                           ((uint64_t)spec.variant << 8 | spec.gates)};
}

static yard_hash key_of(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    yard_hash content = content_of(snapshot, spec);
    return (yard_hash){content.low + spec.depth, content.high};
}

static yard_nav_spec completed(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    if (!spec.profile)
        spec.profile = yard_snapshot_profile(snapshot, yard_default_profile.name);
    const yard_traits *traits = &spec.profile->traits;
    if (spec.depth == YARD_NAV_CORNERS)
        spec.variant = YARD_IN_PLANE;
    if (spec.variant == YARD_WITH_WALL_MARGIN ? !traits->profile.wall_margin
                                              : traits->profile.diagonal == YARD_DIAGONAL_CLEAR)
        spec.variant = YARD_TRUE_COSTS;
    return spec;
}

/* False if a navigation grid of this kind needs no other. */
static bool find_nav_tile_spec(yard_nav_spec *spec)
{
    if (spec->depth != YARD_NAV_GRID_ONLY) {
        spec->depth = spec->depth == YARD_NAV_HIERARCHY ? YARD_NAV_JUMPS : YARD_NAV_GRID_ONLY;
        return true;
    }
    bool is_steering = spec->variant == YARD_WITH_WALL_MARGIN;
    spec->variant = YARD_TRUE_COSTS;
    return is_steering;
}

static void pin(cached_nav *held)
{
    if (held->pins++ == 0)
        TAILQ_REMOVE(&held->cache->idle, held, idle_link);
}

static void unpin(cached_nav *held, bool was_used)
{
    if (--held->pins > 0)
        return;
    if (was_used && !held->superseded)
        TAILQ_INSERT_TAIL(&held->cache->idle, held, idle_link);
    else
        TAILQ_INSERT_HEAD(&held->cache->idle, held, idle_link);
}

static void free_nav(cached_nav *gone)
{
    yard_derived_release(&gone->cache->interner, &gone->nav);
    yard_snapshot_release(gone->snapshot);
    free(gone);
}

static void evict(yard_cache *cache, cached_nav *oldest)
{
    TAILQ_REMOVE(&cache->idle, oldest, idle_link);
    if (oldest->state == READY) {
        yard_index_remove(&cache->navs, &oldest->entry);
        cache->own_bytes -= oldest->own_bytes;
        cache->evictions += !oldest->superseded;
    }
    if (oldest->nav_tile)
        unpin(oldest->nav_tile, false);
    pthread_mutex_unlock(&cache->lock);
    free_nav(oldest);
    pthread_mutex_lock(&cache->lock);
}

/* The navigation grid used last stays, or a world larger than the budget would be built for every
 * job. */
static void trim_and_unlock(yard_cache *cache)
{
    for (cached_nav *oldest; (oldest = TAILQ_FIRST(&cache->idle));) {
        bool over_budget = cache->own_bytes + cache->interner.bytes > cache->budget_bytes;
        if (!oldest->superseded && !(over_budget && TAILQ_NEXT(oldest, idle_link)))
            break;
        evict(cache, oldest);
    }
    pthread_mutex_unlock(&cache->lock);
}

/* Each line has a hint for each set of rules. Line 0 stands for every world: those with the same
 * rules are often versions of one map. */
static yard_hash *hint_for(const cached_nav *like, uint64_t line)
{
    return &like->cache->hints[like->nav.spec.depth][(line ^ like->rules.low) % HINT_SLOTS];
}

static cached_nav *hinted(const cached_nav *like, uint64_t line)
{
    cached_nav *found = yard_index_find(&like->cache->navs, *hint_for(like, line));
    return found && found->state == READY && yard_hash_equal(found->rules, like->rules) ? found
                                                                                        : NULL;
}

static cached_nav *find_base(const cached_nav *fresh)
{
    const uint64_t lines[] = {fresh->snapshot->line, fresh->snapshot->parent_line, 0};
    cached_nav *base = NULL;
    for (size_t i = 0; !base && i < YARD_COUNT_OF(lines); i++)
        base = hinted(fresh, lines[i]);
    return base;
}

/* Records that `snapshot` has this navigation grid, and lets go of the one that its world had
 * before. */
static void note_use(cached_nav *used, const yard_snapshot *snapshot)
{
    used->shared |= used->snapshot->line != snapshot->line;
    used->superseded = false;
    cached_nav *before = hinted(used, snapshot->line);
    if (before && before != used && before->snapshot->line == snapshot->line) {
        if (before->snapshot->serial > snapshot->serial)
            return;
        if (!before->shared) {
            pin(before);
            before->superseded = true;
            unpin(before, false);
        }
    }
    *hint_for(used, snapshot->line) = used->entry.key;
}

static bool build_regions(cached_nav *fresh, const cached_nav *base)
{
    yard_nav_data *nav = &fresh->nav;
    const yard_layers *before = base ? base->nav.layers : NULL;
    size_t tile_count = yard_nav_tile_count(nav);
    yard_tile_list changed = {0};
    size_t unshared = base ? 0 : tile_count;
    nav->without_margin = fresh->nav_tile ? &fresh->nav_tile->nav : nav;
    bool ok = (!base || (yard_terrain_compare(nav->layers->terrain, before->terrain, nav->world,
                                              &changed, &unshared) &&
                         yard_overlay_compare(nav->layers->overlay, before->overlay, nav->world,
                                              &changed))) &&
              yard_derive_grid(&fresh->cache->interner, nav, base ? &base->nav : NULL, &changed);
    free(changed.items);
    if (base && base->snapshot->line == fresh->snapshot->line)
        unshared += base->terrain_tiles;
    fresh->terrain_tiles = unshared < tile_count ? unshared : tile_count;
    fresh->own_bytes += fresh->terrain_tiles * YARD_TILE_CELLS + nav->link_edges.bytes;
    return ok;
}

static bool build_on_nav_tile(cached_nav *fresh, const cached_nav *base)
{
    yard_nav_depth depth = fresh->nav.spec.depth;
    fresh->own_bytes += yard_nav_tile_count(&fresh->nav) * sizeof(void *);
    if (depth == YARD_NAV_GRID_ONLY)
        return build_regions(fresh, base);
    fresh->nav = fresh->nav_tile->nav;
    fresh->nav.spec.depth = depth;
    return yard_derive_deeper(&fresh->cache->interner, &fresh->nav, base ? &base->nav : NULL);
}

static cached_nav *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec);

/* Called with the lock, which it lets go of while it works. */
static void build(yard_cache *cache, cached_nav *fresh)
{
    cached_nav *base = find_base(fresh);
    yard_nav_spec spec = fresh->nav.spec;
    if (base)
        pin(base);
    bool needs_nav_tile = find_nav_tile_spec(&spec);
    if (needs_nav_tile)
        fresh->nav_tile = acquire(cache, fresh->snapshot, spec);
    pthread_mutex_unlock(&cache->lock);
    bool ok = (fresh->nav_tile || !needs_nav_tile) && build_on_nav_tile(fresh, base);
    pthread_mutex_lock(&cache->lock);
    if (base)
        unpin(base, true);
    fresh->state = ok ? READY : FAILED;
    fresh->superseded = !ok;
    if (ok) {
        cache->own_bytes += fresh->own_bytes;
        cache->builds++;
        *hint_for(fresh, 0) = fresh->entry.key;
    } else {
        yard_index_remove(&cache->navs, &fresh->entry);
    }
    pthread_cond_broadcast(&cache->built);
}

static cached_nav *add_nav(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec)
{
    cached_nav *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    const yard_layers *layers = &snapshot->layers;
    *fresh =
        (cached_nav){.entry.key = key_of(snapshot, spec),
                     .nav = {.content = content_of(snapshot, spec),
                             .layers = layers,
                             .spec = spec,
                             .bounds = layers->bounds,
                             .grid = yard_grid_from(
                                 layers->grid, (yard_cell){layers->bounds.x, layers->bounds.y}),
                             .world = yard_block_covering(layers->bounds),
                             .kernels = cache->kernels,
                             .build_threads = cache->build_threads},
                     .cache = cache,
                     .rules = rules_of(snapshot, spec),
                     .snapshot = yard_snapshot_retain(snapshot),
                     .own_bytes = sizeof *fresh,
                     .pins = 1};
    yard_index_add(&cache->navs, &fresh->entry);
    return fresh;
}

/* Called with the lock. Returns a pinned navigation grid, or NULL if memory ran out. */
static cached_nav *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec)
{
    cached_nav *found = yard_index_find(&cache->navs, key_of(snapshot, spec));
    if (found) {
        pin(found);
        cache->hits++;
        while (found->state == BUILDING)
            pthread_cond_wait(&cache->built, &cache->lock);
    } else {
        found = add_nav(cache, snapshot, spec);
        if (!found)
            return NULL;
        build(cache, found);
    }
    if (found->state == FAILED) {
        unpin(found, false);
        return NULL;
    }
    for (cached_nav *used = found; used; used = used->nav_tile)
        note_use(used, snapshot);
    return found;
}

yard_status yard_nav_open(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec,
                          yard_nav_data **out)
{
    pthread_mutex_lock(&cache->lock);
    cached_nav *found = acquire(cache, snapshot, completed(snapshot, spec));
    trim_and_unlock(cache);
    *out = found ? &found->nav : NULL;
    return found ? YARD_OK : YARD_ERR_NOMEM;
}

yard_nav_presence yard_nav_look_for(yard_cache *cache, const yard_snapshot *snapshot,
                                    yard_nav_spec spec)
{
    pthread_mutex_lock(&cache->lock);
    const cached_nav *found =
        yard_index_find(&cache->navs, key_of(snapshot, completed(snapshot, spec)));
    yard_nav_presence presence = YARD_NAV_ABSENT;
    if (found)
        presence = found->state == READY ? YARD_NAV_READY : YARD_NAV_BUILDING;
    pthread_mutex_unlock(&cache->lock);
    return presence;
}

void yard_nav_close(yard_nav_data *nav)
{
    if (!nav)
        return;
    cached_nav *held = owner_of(nav);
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
    yard_interner_init(&cache->interner);
    TAILQ_INIT(&cache->idle);
    cache->budget_bytes = options.budget_bytes;
    cache->build_threads = options.build_threads;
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
    yard_index_clear(&cache->navs, NULL);
    yard_interner_destroy(&cache->interner);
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
    yard_cache_stats stats = {.bytes = cache->own_bytes + cache->interner.bytes,
                              .navs = cache->navs.count,
                              .hits = cache->hits,
                              .builds = cache->builds,
                              .evictions = cache->evictions,
                              .kernels = cache->kernels->name};
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
