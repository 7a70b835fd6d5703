#include "maps/cache/relatives.h"

/* Each line has a hint for each set of rules. Line 0 stands for every world: those with the same
 * rules are often versions of one map. */
static yard_hash *hint_for(const yard_cached_nav *like, uint64_t line)
{
    return &like->cache->hints[like->data.depth][(line ^ like->rules.low) % YARD_HINT_SLOTS];
}

static yard_cached_nav *find_alike(const yard_cached_nav *like, yard_hash key)
{
    yard_cached_nav *found = yard_index_find(&like->cache->lru.items, key);
    return found && found->item.is_built && yard_hash_equal(found->rules, like->rules) ? found
                                                                                       : NULL;
}

static yard_cached_nav *hinted(const yard_cached_nav *like, uint64_t line)
{
    return find_alike(like, *hint_for(like, line));
}

/* The latest item of a line, unless another has taken its hint. */
static yard_cached_nav *latest_of(const yard_cached_nav *like, uint64_t line)
{
    yard_cached_nav *found = line ? hinted(like, line) : NULL;
    return found && (found->is_shared || found->snapshot->line == line) ? found : NULL;
}

/* Worlds that began with the same content share a hint. It stays with one of them, so that all are
 * built on the same base even if that content is never searched. */
static yard_cached_nav *sibling_of(const yard_cached_nav *like)
{
    yard_hash origin = like->snapshot->origin;
    yard_cached_nav *found = hinted(like, origin.low);
    return found && yard_hash_equal(found->snapshot->origin, origin) ? found : NULL;
}

yard_cached_nav *yard_nearest_relative(const yard_cached_nav *fresh, yard_hash origin_key)
{
    const yard_snapshot *snapshot = fresh->snapshot;
    yard_cached_nav *base = latest_of(fresh, snapshot->line);
    base = base ? base : find_alike(fresh, origin_key);
    base = base ? base : latest_of(fresh, snapshot->parent_line);
    base = base ? base : sibling_of(fresh);
    return base ? base : hinted(fresh, 0);
}

void yard_relatives_note_use(yard_cached_nav *used, const yard_snapshot *snapshot)
{
    used->is_shared |= used->snapshot->line != snapshot->line;
    used->item.is_obsolete = false;
    yard_cached_nav *before = hinted(used, snapshot->line);
    if (before && before != used && before->snapshot->line == snapshot->line) {
        if (before->snapshot->serial > snapshot->serial)
            return;
        before->item.lineage = 0; /* building the next version will be no rebuild of this one */
        if (!before->is_shared)
            yard_lru_discard(&used->cache->lru, &before->item);
    }
    *hint_for(used, snapshot->line) = used->item.entry.key;
}

void yard_relatives_note_built(const yard_cached_nav *fresh)
{
    *hint_for(fresh, 0) = fresh->item.entry.key;
    if (!sibling_of(fresh))
        *hint_for(fresh, fresh->snapshot->origin.low) = fresh->item.entry.key;
}
