/* Keeps navigation data under a hash of its content, and builds what is missing by updating the
 * most similar data that it has: that of the world's previous version, if possible. A build
 * that is stopped is kept too, so that callers with short deadlines finish it between them. */
#include <stdlib.h>

#include "maps/cache/relatives.h"
#include "maps/cache/remnant.h"

/* All that decides a navigation tile, but for the world's cells and features. */
static yard_hash rules_of(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    const yard_layers *layers = &snapshot->layers;
    const int32_t numbers[] = {
        layers->bounds.width,
        layers->bounds.height,
        layers->floors.count,
        (int32_t)spec.gates,
        (int32_t)spec.variant,
        spec.closes_zones,
        (int32_t)yard_grid_from(layers->grid, (yard_cell){layers->bounds.x, layers->bounds.y})};
    return yard_hash_extend(spec.profile->effect, numbers, sizeof numbers);
}

static yard_hash content_of(yard_hash world, yard_nav_spec spec)
{
    return (yard_hash){
        world.low ^ spec.profile->effect.low,
        (world.high ^ spec.profile->effect.high) +
            ((uint64_t)spec.closes_zones << 16 | (uint64_t)spec.variant << 8 | spec.gates)};
}

static yard_hash key_of(yard_hash world, yard_nav_spec spec)
{
    yard_hash content = content_of(world, spec);
    return (yard_hash){content.low + spec.depth, content.high};
}

/* Of a stopped build of the item with this key. */
static yard_hash unfinished_key(yard_hash key)
{
    return (yard_hash){key.low + YARD_NAV_DEPTHS, key.high};
}

static bool is_one_cell(const yard_snapshot *snapshot, const yard_feature *profile)
{
    yard_grid grid = yard_snapshot_grid(snapshot);
    return yard_unit_is_one_cell(yard_unit_shape_of(profile, grid), grid);
}

/* Whether the variant's grid differs from that with the true costs. */
static bool is_distinct(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    if (spec.variant == YARD_WITH_WALL_MARGIN)
        return spec.profile->traits.profile.wall_margin > 0;
    if (spec.variant == YARD_WALLS_ONLY)
        return !is_one_cell(snapshot, spec.profile);
    return spec.variant == YARD_FOR_SIGHT ||
           yard_diagonal_for(&(yard_nav_rules){.profile = spec.profile}) != YARD_DIAGONAL_CLEAR;
}

static yard_nav_spec completed(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    if (!spec.profile)
        spec.profile = yard_snapshot_profile(snapshot, yard_default_profile.name);
    if (spec.depth == YARD_NAV_CORNERS)
        spec.variant = YARD_IN_PLANE;
    if (spec.variant == YARD_FOR_SIGHT && !spec.profile->traits.profile.breaches)
        spec.variant = YARD_WALLS_ONLY;
    if (spec.variant != YARD_TRUE_COSTS && !is_distinct(snapshot, spec))
        spec.variant = YARD_TRUE_COSTS;
    return spec;
}

/* False if data of this kind is built on no other. */
static bool find_parent_spec(const yard_snapshot *snapshot, yard_nav_spec *spec)
{
    if (spec->depth != YARD_NAV_GRID_ONLY) {
        spec->depth = spec->depth == YARD_NAV_HIERARCHY ? YARD_NAV_JUMPS : YARD_NAV_GRID_ONLY;
        return true;
    }
    if (yard_variant_shows_walls(spec->variant))
        return false;
    bool has_margin = spec->variant == YARD_WITH_WALL_MARGIN;
    if (spec->closes_zones && !has_margin) {
        spec->closes_zones = false;
        return true;
    }
    spec->variant = has_margin ? YARD_TRUE_COSTS : YARD_WALLS_ONLY;
    return has_margin || !is_one_cell(snapshot, spec->profile);
}

/* Leaves `from` with nothing to release. */
static void move_build(yard_cached_nav *to, yard_cached_nav *from)
{
    yard_lru_item own = to->item;
    own.parent = from->item.parent;
    *to = *from;
    to->item = own;
    *from = (yard_cached_nav){from->item, .cache = from->cache};
    from->item.parent = NULL;
}

static yard_hash *stopped_key(const yard_cached_nav *like)
{
    return &like->cache->stopped[like->data.depth]
                                [(like->snapshot->line ^ like->rules.low) % YARD_HINT_SLOTS];
}

/* A stopped build of an earlier version of the same world, which a thread may have resumed. */
static const yard_cached_nav *find_stopped(const yard_cached_nav *fresh)
{
    const yard_index *items = &fresh->cache->lru.items;
    const yard_cached_nav *found = yard_index_find(items, *stopped_key(fresh));
    if (found && found->item.is_built)
        return NULL;
    if (!found)
        found = yard_index_find(items, unfinished_key(*stopped_key(fresh)));
    return found && found->snapshot && found->snapshot->line == fresh->snapshot->line &&
                   found->snapshot->serial < fresh->snapshot->serial &&
                   yard_hash_equal(found->rules, fresh->rules)
               ? found
               : NULL;
}

/* These two are called with the lock, by the one thread that is building `fresh`. */

static void keep_unfinished(yard_cached_nav *fresh)
{
    yard_lru *lru = &fresh->cache->lru;
    yard_lru_item *kept;
    if (yard_lru_acquire(lru, unfinished_key(fresh->item.entry.key), (yard_stop){0}, &kept) !=
        YARD_OK)
        return;
    if (!find_stopped(fresh))
        *stopped_key(fresh) = fresh->item.entry.key;
    move_build((yard_cached_nav *)kept, fresh);
    kept->bytes = fresh->item.bytes;
    yard_lru_finish(lru, kept, YARD_OK);
    lru->builds--; /* it is counted when it is finished */
    yard_lru_unpin(lru, kept, true);
}

/* What is left of the kept item is the next to be evicted. */
static bool take_unfinished(yard_lru *lru, yard_cached_nav *fresh)
{
    yard_lru_item *kept = yard_index_find(&lru->items, unfinished_key(fresh->item.entry.key));
    if (!kept)
        return false;
    move_build(fresh, (yard_cached_nav *)kept);
    fresh->item.bytes = kept->bytes - lru->item_size;
    yard_lru_discard(lru, kept);
    return true;
}

static yard_status acquire(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec,
                           yard_lru_item **out);

/* If each version of a world that is often edited began its own build, and each were stopped, none
 * would ever be finished. So a stopped one is finished first, and then serves as the base. */
static yard_status finish_earlier(const yard_cached_nav *fresh, yard_nav_spec spec)
{
    const yard_cached_nav *stopped = find_stopped(fresh);
    if (!stopped)
        return YARD_OK;
    yard_snapshot *snapshot = yard_snapshot_retain(stopped->snapshot);
    spec.profile = stopped->profile;
    yard_lru_item *finished = NULL;
    yard_status status = acquire(fresh->cache, snapshot, spec, &finished);
    yard_lru_unlock(&fresh->cache->lru);
    yard_snapshot_release(snapshot);
    yard_lru_lock(&fresh->cache->lru);
    if (finished)
        yard_lru_unpin(&fresh->cache->lru, finished, true);
    return status;
}

/* The yard_jump_loader of a hierarchy that was built on the grid alone. The jump table's item then
 * takes the grid's place as its parent. */
static yard_status load_jumps(void *context, yard_stop stop, const yard_jump_table **out)
{
    yard_cached_nav *restored = context;
    yard_lru *lru = &restored->cache->lru;
    const yard_nav_rules *rules = &restored->data.grid->rules;
    yard_lru_lock(lru);
    yard_status status = YARD_OK;
    if (yard_parent_of(restored)->data.depth != YARD_NAV_JUMPS) {
        yard_nav_spec spec = {YARD_NAV_JUMPS, restored->profile,
                              rules->gates,   rules->variant,
                              stop,           .is_transient = restored->is_transient};
        yard_lru_item *jumps = NULL;
        status = acquire(restored->cache, restored->snapshot, spec, &jumps);
        if (jumps) {
            yard_lru_unpin(lru, restored->item.parent, false);
            restored->item.parent = jumps;
        }
    }
    *out = yard_parent_of(restored)->data.jumps;
    yard_lru_unlock(lru);
    return status;
}

static void note_built(yard_cached_nav *fresh)
{
    yard_nav_data *data = &fresh->data;
    yard_lru_item *remnant = data->hierarchy ? yard_remnant_of(fresh) : NULL;
    if (remnant)
        yard_lru_discard(&fresh->cache->lru, remnant);
    if (data->hierarchy && !data->jumps && yard_jump_table_suits(data->grid))
        data->jump_loader = (yard_jump_loader){load_jumps, fresh};
    if (!fresh->is_transient)
        yard_relatives_note_built(fresh);
}

/* Called with the lock, which it lets go of while it works. */
static yard_status build(yard_cache *cache, yard_cached_nav *fresh, yard_snapshot *snapshot,
                         yard_nav_spec spec)
{
    bool is_resumed = take_unfinished(&cache->lru, fresh);
    if (!is_resumed) {
        fresh->data = (yard_nav_data){.content = content_of(snapshot->content, spec),
                                      .depth = spec.depth,
                                      .kernels = cache->kernels};
        fresh->cache = cache;
        fresh->is_transient = spec.is_transient;
        fresh->rules = rules_of(snapshot, spec);
        fresh->snapshot = yard_snapshot_retain(snapshot);
        fresh->profile = spec.profile;
    }
    fresh->item.lineage = (snapshot->line << 8 | spec.depth) ^ fresh->rules.low;
    yard_status status = is_resumed ? YARD_OK : finish_earlier(fresh, spec);
    yard_cached_nav *base = yard_nearest_relative(fresh, key_of(snapshot->origin, spec));
    if (base)
        yard_lru_pin(&cache->lru, &base->item);
    yard_nav_spec parent = spec;
    if (status == YARD_OK && !is_resumed && find_parent_spec(snapshot, &parent)) {
        /* A long fast path seldom reads the jump table, which would be a third of the work of
         * restoring. */
        if (parent.depth == YARD_NAV_JUMPS && yard_remnant_of(fresh))
            parent.depth = YARD_NAV_GRID_ONLY;
        status = acquire(cache, snapshot, parent, &fresh->item.parent);
    }
    if (spec.depth == YARD_NAV_HIERARCHY)
        yard_remnant_prefetch(fresh);
    if (is_resumed)
        yard_lru_trim_and_unlock(&cache->lru);
    else
        yard_lru_unlock(&cache->lru);
    if (status == YARD_OK && !is_resumed && !yard_cached_nav_create(fresh, spec, base))
        status = YARD_ERR_NOMEM;
    bool is_begun = status == YARD_OK;
    if (is_begun && !yard_cached_nav_build(fresh, base, spec.stop))
        status = yard_failure(spec.stop);
    bool is_instance = status == YARD_OK && base && base->snapshot->line != snapshot->line &&
                       yard_nav_resembles(fresh->data.grid, base->data.grid);
    yard_lru_lock(&cache->lru);
    if (is_instance) { /* without their base, each of its instances would be built from nothing */
        base->item.is_costly = true;
        base->item.is_on_probation = false;
    }
    if (is_begun && status == YARD_STOPPED)
        keep_unfinished(fresh);
    if (base)
        yard_lru_unpin(&cache->lru, &base->item, !base->is_transient);
    if (status == YARD_OK)
        note_built(fresh);
    return yard_lru_finish(&cache->lru, &fresh->item, status);
}

/* Called with the lock. Sets *out to a pinned item, or leaves it alone. */
static yard_status acquire(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec,
                           yard_lru_item **out)
{
    yard_lru_item *item;
    yard_status status =
        yard_lru_acquire(&cache->lru, key_of(snapshot->content, spec), spec.stop, &item);
    if (status == YARD_OK && !item->is_built)
        status = build(cache, (yard_cached_nav *)item, snapshot, spec);
    if (status != YARD_OK)
        return status;
    for (yard_cached_nav *used = (yard_cached_nav *)item; used; used = yard_parent_of(used)) {
        used->is_transient &= spec.is_transient;
        yard_relatives_note_use(used, snapshot);
    }
    *out = item;
    return YARD_OK;
}

yard_status yard_nav_open(yard_cache *cache, yard_snapshot *snapshot, yard_nav_spec spec,
                          yard_nav_data **out)
{
    yard_lru_item *item = NULL;
    yard_lru_lock(&cache->lru);
    yard_status status = acquire(cache, snapshot, completed(snapshot, spec), &item);
    yard_lru_trim_and_unlock(&cache->lru);
    *out = item ? &((yard_cached_nav *)item)->data : NULL;
    return status;
}

yard_nav_presence yard_nav_look_for(yard_cache *cache, const yard_snapshot *snapshot,
                                    yard_nav_spec spec)
{
    yard_lru_lock(&cache->lru);
    const yard_lru_item *found =
        yard_index_find(&cache->lru.items, key_of(snapshot->content, completed(snapshot, spec)));
    yard_nav_presence presence = YARD_NAV_ABSENT;
    if (found)
        presence = found->is_built ? YARD_NAV_READY : YARD_NAV_BUILDING;
    yard_lru_unlock(&cache->lru);
    return presence;
}

yard_hash yard_nav_name(const yard_snapshot *snapshot, yard_nav_spec spec)
{
    return key_of(snapshot->content, completed(snapshot, spec));
}

void yard_nav_close(yard_nav_data *data)
{
    if (!data)
        return;
    yard_cached_nav *held = yard_owner_of(data);
    yard_lru *lru = &held->cache->lru;
    yard_lru_lock(lru);
    yard_lru_unpin(lru, &held->item, !held->is_transient);
    yard_lru_trim_and_unlock(lru);
}

static void release(void *item)
{
    yard_cached_nav *gone = item;
    yard_remnant_leave(gone);
    yard_cached_nav_release(gone);
}

yard_status yard_cache_create(yard_cache_options options, yard_cache **out)
{
    yard_cache *cache = *out = calloc(1, sizeof *cache);
    if (!cache)
        return YARD_ERR_NOMEM;
    cache->lru = (yard_lru){.item_size = sizeof(yard_cached_nav),
                            .release = release,
                            .keeps_latest = true,
                            .budget_bytes = options.budget_bytes};
    yard_lru_init(&cache->lru);
    cache->build_threads = options.build_threads;
    const yard_kernels *vector = options.portable_kernels ? NULL : yard_kernels_avx2();
    cache->kernels = vector ? vector : yard_kernels_portable();
    return YARD_OK;
}

void yard_cache_destroy(yard_cache *cache)
{
    if (cache)
        yard_lru_destroy(&cache->lru);
    free(cache);
}

void yard_cache_set_budget(yard_cache *cache, size_t budget_bytes)
{
    yard_lru_set_budget(&cache->lru, budget_bytes);
}

bool yard_cache_evict(yard_cache *cache, size_t bytes)
{
    return yard_lru_evict(&cache->lru, bytes);
}

yard_cache_stats yard_cache_read_stats(yard_cache *cache)
{
    yard_lru *lru = &cache->lru;
    yard_lru_lock(lru);
    yard_cache_stats stats = {.bytes = yard_lru_bytes(lru),
                              .budget_bytes = lru->budget_bytes,
                              .navs = lru->items.count - lru->remnants,
                              .hits = lru->hits,
                              .builds = lru->builds,
                              .evictions = lru->evictions,
                              .rebuilds = lru->ghosts.rebuilds,
                              .kernels = cache->kernels->name};
    yard_lru_unlock(lru);
    return stats;
}
