/* Keeps views by their content, builds each missing one from the most similar that it has, and
 * evicts the least recently used. One lock guards the bookkeeping; building happens outside it. */
#include <stdlib.h>
#include <sys/queue.h>

#include "maps/cache/derive.h"

enum { HINT_SLOTS = 1 << 15 };

typedef enum { BUILDING, READY, FAILED } progress;

typedef struct cached_view {
    yard_index_entry entry;
    yard_view view;
    yard_cache *cache;
    yard_hash rules;
    progress state;
    yard_snapshot *snapshot;    /* the first that was seen with this content */
    struct cached_view *ground; /* the view that it is built on, if any, pinned */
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
    unsigned build_threads;
    yard_index views;
    view_list idle; /* unpinned, the least recently used first */
    size_t budget_bytes, own_bytes;
    uint64_t hits, builds, evictions;
    /* The key of the latest view of each line. A slot that is stale or taken over is harmless. */
    yard_hash hints[YARD_VIEW_DEPTHS][HINT_SLOTS];
};

static cached_view *owner_of(yard_view *view)
{
    return (cached_view *)(void *)((char *)view - offsetof(cached_view, view));
}

/* All that decides a tile's ground, but for the world's cells and features. */
static yard_hash rules_of(const yard_snapshot *snapshot, yard_view_spec spec)
{
    const yard_layers *layers = &snapshot->layers;
    const int32_t numbers[] = {
        layers->bounds.width, layers->bounds.height, (int32_t)spec.gates, (int32_t)spec.manner,
        (int32_t)yard_grid_from(layers->grid, (yard_cell){layers->bounds.x, layers->bounds.y})};
    return yard_hash_extend(spec.profile->effect, numbers, sizeof numbers);
}

static yard_hash content_of(const yard_snapshot *snapshot, yard_view_spec spec)
{
    return (yard_hash){snapshot->content.low ^ spec.profile->effect.low,
                       (snapshot->content.high ^ spec.profile->effect.high) +
                           ((uint64_t)spec.manner << 8 | spec.gates)};
}

static yard_hash key_of(const yard_snapshot *snapshot, yard_view_spec spec)
{
    yard_hash content = content_of(snapshot, spec);
    return (yard_hash){content.low + spec.depth, content.high};
}

static yard_view_spec completed(const yard_snapshot *snapshot, yard_view_spec spec)
{
    if (!spec.profile)
        spec.profile = yard_snapshot_profile(snapshot, yard_default_profile.name);
    const yard_traits *traits = &spec.profile->traits;
    if (spec.depth == YARD_VIEW_CORNERS)
        spec.manner = YARD_IN_PLANE;
    if (spec.manner == YARD_STEERING ? !traits->profile.wall_margin
                                     : traits->profile.diagonal == YARD_DIAGONAL_CLEAR)
        spec.manner = YARD_AS_IT_IS;
    return spec;
}

/* False if a view of this kind needs no other. */
static bool find_ground_spec(yard_view_spec *spec)
{
    if (spec->depth != YARD_VIEW_REGIONS) {
        spec->depth = spec->depth == YARD_VIEW_HIERARCHY ? YARD_VIEW_JUMPS : YARD_VIEW_REGIONS;
        return true;
    }
    bool is_steering = spec->manner == YARD_STEERING;
    spec->manner = YARD_AS_IT_IS;
    return is_steering;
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
    yard_derived_release(&gone->cache->parts, &gone->view);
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

/* Each line has a hint for each set of rules. Line 0 stands for every world: those with the same
 * rules are often versions of one map. */
static yard_hash *hint_for(const cached_view *like, uint64_t line)
{
    return &like->cache->hints[like->view.spec.depth][(line ^ like->rules.low) % HINT_SLOTS];
}

static cached_view *hinted(const cached_view *like, uint64_t line)
{
    cached_view *found = yard_index_find(&like->cache->views, *hint_for(like, line));
    return found && found->state == READY && yard_hash_equal(found->rules, like->rules) ? found
                                                                                        : NULL;
}

static cached_view *find_base(const cached_view *fresh)
{
    const uint64_t lines[] = {fresh->snapshot->line, fresh->snapshot->parent_line, 0};
    cached_view *base = NULL;
    for (size_t i = 0; !base && i < YARD_COUNT_OF(lines); i++)
        base = hinted(fresh, lines[i]);
    return base;
}

/* Records that `snapshot` has this view, and lets go of the one that its world had before. */
static void note_use(cached_view *used, const yard_snapshot *snapshot)
{
    used->shared |= used->snapshot->line != snapshot->line;
    used->superseded = false;
    cached_view *before = hinted(used, snapshot->line);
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

static bool build_regions(cached_view *fresh, const cached_view *base)
{
    yard_view *view = &fresh->view;
    const yard_layers *before = base ? base->view.layers : NULL;
    size_t tile_count = yard_view_tile_count(view);
    yard_tile_list changed = {0};
    size_t unshared = base ? 0 : tile_count;
    view->unsteered = fresh->ground ? &fresh->ground->view : view;
    bool ok = (!base || (yard_terrain_compare(view->layers->terrain, before->terrain, view->world,
                                              &changed, &unshared) &&
                         yard_overlay_compare(view->layers->overlay, before->overlay, view->world,
                                              &changed))) &&
              yard_derive_regions(&fresh->cache->parts, view, base ? &base->view : NULL, &changed);
    free(changed.items);
    if (base && base->snapshot->line == fresh->snapshot->line)
        unshared += base->terrain_tiles;
    fresh->terrain_tiles = unshared < tile_count ? unshared : tile_count;
    fresh->own_bytes += fresh->terrain_tiles * YARD_TILE_CELLS + view->hops.bytes;
    return ok;
}

static bool build_on_ground(cached_view *fresh, const cached_view *base)
{
    yard_view_depth depth = fresh->view.spec.depth;
    fresh->own_bytes += yard_view_tile_count(&fresh->view) * sizeof(void *);
    if (depth == YARD_VIEW_REGIONS)
        return build_regions(fresh, base);
    fresh->view = fresh->ground->view;
    fresh->view.spec.depth = depth;
    return yard_derive_deeper(&fresh->cache->parts, &fresh->view, base ? &base->view : NULL);
}

static cached_view *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_view_spec spec);

/* Called with the lock, which it lets go of while it works. */
static void build(yard_cache *cache, cached_view *fresh)
{
    cached_view *base = find_base(fresh);
    yard_view_spec spec = fresh->view.spec;
    if (base)
        pin(base);
    bool needs_ground = find_ground_spec(&spec);
    if (needs_ground)
        fresh->ground = acquire(cache, fresh->snapshot, spec);
    pthread_mutex_unlock(&cache->lock);
    bool ok = (fresh->ground || !needs_ground) && build_on_ground(fresh, base);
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
        yard_index_remove(&cache->views, &fresh->entry);
    }
    pthread_cond_broadcast(&cache->built);
}

static cached_view *add_view(yard_cache *cache, yard_snapshot *snapshot, yard_view_spec spec)
{
    cached_view *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    const yard_layers *layers = &snapshot->layers;
    *fresh =
        (cached_view){.entry.key = key_of(snapshot, spec),
                      .view = {.content = content_of(snapshot, spec),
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
    yard_index_add(&cache->views, &fresh->entry);
    return fresh;
}

/* Called with the lock. Returns a pinned view, or NULL if memory ran out. */
static cached_view *acquire(yard_cache *cache, yard_snapshot *snapshot, yard_view_spec spec)
{
    cached_view *found = yard_index_find(&cache->views, key_of(snapshot, spec));
    if (found) {
        pin(found);
        cache->hits++;
        while (found->state == BUILDING)
            pthread_cond_wait(&cache->built, &cache->lock);
    } else {
        found = add_view(cache, snapshot, spec);
        if (!found)
            return NULL;
        build(cache, found);
    }
    if (found->state == FAILED) {
        unpin(found, false);
        return NULL;
    }
    for (cached_view *used = found; used; used = used->ground)
        note_use(used, snapshot);
    return found;
}

yard_status yard_view_open(yard_cache *cache, yard_snapshot *snapshot, yard_view_spec spec,
                           yard_view **out)
{
    pthread_mutex_lock(&cache->lock);
    cached_view *found = acquire(cache, snapshot, completed(snapshot, spec));
    trim_and_unlock(cache);
    *out = found ? &found->view : NULL;
    return found ? YARD_OK : YARD_ERR_NOMEM;
}

yard_view_presence yard_view_look_for(yard_cache *cache, const yard_snapshot *snapshot,
                                      yard_view_spec spec)
{
    pthread_mutex_lock(&cache->lock);
    const cached_view *found =
        yard_index_find(&cache->views, key_of(snapshot, completed(snapshot, spec)));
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
