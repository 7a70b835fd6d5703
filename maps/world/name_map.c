/* A treap. The static functions borrow their trees, return a reference, and clear *ok if memory
 * runs out. */
#include "maps/world/name_map.h"

#include <stdlib.h>
#include <string.h>

static yard_sealed_nodes sealed = {.lock = PTHREAD_MUTEX_INITIALIZER};

yard_name_map *yard_name_map_retain(yard_name_map *name_map)
{
    if (name_map)
        yard_tree_node_retain(&name_map->node);
    return name_map;
}

void yard_name_map_release(yard_name_map *name_map)
{
    if (!name_map || !yard_tree_node_release(&sealed, &name_map->node))
        return;
    yard_name_map_release(name_map->sides[0]);
    yard_name_map_release(name_map->sides[1]);
    yard_feature_release(name_map->feature);
    free(name_map);
}

static uint64_t rank_of(const char *name)
{
    return yard_hash_of(name, strlen(name)).low;
}

yard_name_map *yard_name_map_node(const yard_feature *feature, yard_name_map *before,
                                  yard_name_map *after)
{
    yard_name_map *node = malloc(sizeof *node);
    if (!node) {
        yard_name_map_release(before);
        yard_name_map_release(after);
        return NULL;
    }
    yard_hash left = yard_name_map_hash(before);
    yard_hash right = yard_name_map_hash(after);
    const uint64_t parts[] = {feature->hash.low, feature->hash.high, left.low,
                              left.high,         right.low,          right.high};
    *node = (yard_name_map){.node = YARD_DRAFT_NODE,
                            .count = 1 + yard_name_map_count(before) + yard_name_map_count(after),
                            .rank = rank_of(feature->name),
                            .feature = yard_feature_retain(feature),
                            .sides = {before, after}};
    yard_name_map *kept =
        yard_tree_node_seal(&sealed, &node->node, yard_hash_of(parts, sizeof parts));
    if (kept != node)
        yard_name_map_release(node);
    return kept;
}

const yard_feature *yard_name_map_find(const yard_name_map *name_map, const char *name)
{
    while (name_map) {
        int order = strcmp(name, name_map->feature->name);
        if (order == 0)
            return name_map->feature;
        name_map = name_map->sides[order > 0];
    }
    return NULL;
}

/* Takes over the reference to `replacement`. */
static yard_name_map *with_side(const yard_name_map *node, int side, yard_name_map *replacement,
                                bool *ok)
{
    yard_name_map *kept = yard_name_map_retain(node->sides[!side]);
    yard_name_map *copy =
        yard_name_map_node(node->feature, side ? kept : replacement, side ? replacement : kept);
    *ok &= copy != NULL;
    return copy;
}

/* The names on one side of `name`. */
static yard_name_map *part_beside(yard_name_map *tree, const char *name, int side, bool *ok)
{
    if (!tree)
        return NULL;
    int order = strcmp(tree->feature->name, name);
    if (order == 0)
        return yard_name_map_retain(tree->sides[side]);
    if ((order > 0) != side)
        return part_beside(tree->sides[side], name, side, ok);
    return with_side(tree, !side, part_beside(tree->sides[!side], name, side, ok), ok);
}

static yard_name_map *joined(yard_name_map *before, yard_name_map *after, bool *ok)
{
    if (!before || !after)
        return yard_name_map_retain(before ? before : after);
    return before->rank > after->rank
               ? with_side(before, 1, joined(before->sides[1], after, ok), ok)
               : with_side(after, 0, joined(before, after->sides[0], ok), ok);
}

static yard_name_map *with_name(yard_name_map *tree, const char *name, uint64_t rank,
                                const yard_feature *feature, bool *ok)
{
    int order = tree ? strcmp(name, tree->feature->name) : 0;
    if (order != 0 && (!feature || tree->rank >= rank))
        return with_side(tree, order > 0,
                         with_name(tree->sides[order > 0], name, rank, feature, ok), ok);
    if (!feature)
        return tree ? joined(tree->sides[0], tree->sides[1], ok) : NULL;
    yard_name_map *before = part_beside(tree, name, 0, ok);
    yard_name_map *node = yard_name_map_node(feature, before, part_beside(tree, name, 1, ok));
    *ok &= node != NULL;
    return node;
}

bool yard_name_map_set(yard_name_map **name_map, const char *name, const yard_feature *feature)
{
    bool ok = true;
    yard_name_map *before = *name_map;
    *name_map = with_name(before, name, rank_of(name), feature, &ok);
    yard_name_map_release(before);
    return ok;
}

bool yard_name_map_each(const yard_name_map *name_map,
                        bool (*visit)(void *context, const yard_feature *feature), void *context)
{
    return !name_map || (yard_name_map_each(name_map->sides[0], visit, context) &&
                         visit(context, name_map->feature) &&
                         yard_name_map_each(name_map->sides[1], visit, context));
}
