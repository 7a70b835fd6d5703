/* A treap. The static functions borrow their trees, return a reference, and clear *ok if memory
 * runs out. */
#include "maps/world/catalog.h"

#include <stdlib.h>
#include <string.h>

yard_catalog *yard_catalog_retain(yard_catalog *catalog)
{
    if (catalog)
        atomic_fetch_add_explicit(&catalog->references, 1, memory_order_relaxed);
    return catalog;
}

void yard_catalog_release(yard_catalog *catalog)
{
    if (!catalog || atomic_fetch_sub_explicit(&catalog->references, 1, memory_order_acq_rel) != 1)
        return;
    yard_catalog_release(catalog->sides[0]);
    yard_catalog_release(catalog->sides[1]);
    yard_feature_release(catalog->feature);
    free(catalog);
}

static uint64_t rank_of(const char *name)
{
    return yard_hash_of(name, strlen(name)).low;
}

yard_catalog *yard_catalog_node(const yard_feature *feature, yard_catalog *before,
                                yard_catalog *after)
{
    yard_catalog *node = malloc(sizeof *node);
    if (!node) {
        yard_catalog_release(before);
        yard_catalog_release(after);
        return NULL;
    }
    const yard_hash parts[] = {feature->hash, yard_catalog_hash(before), yard_catalog_hash(after)};
    *node = (yard_catalog){.references = 1,
                           .count = 1 + yard_catalog_count(before) + yard_catalog_count(after),
                           .rank = rank_of(feature->name),
                           .hash = yard_hash_of(parts, sizeof parts),
                           .feature = yard_feature_retain(feature),
                           .sides = {before, after}};
    return node;
}

const yard_feature *yard_catalog_find(const yard_catalog *catalog, const char *name)
{
    while (catalog) {
        int order = strcmp(name, catalog->feature->name);
        if (order == 0)
            return catalog->feature;
        catalog = catalog->sides[order > 0];
    }
    return NULL;
}

/* Takes over the reference to `replacement`. */
static yard_catalog *with_side(const yard_catalog *node, int side, yard_catalog *replacement,
                               bool *ok)
{
    yard_catalog *kept = yard_catalog_retain(node->sides[!side]);
    yard_catalog *copy =
        yard_catalog_node(node->feature, side ? kept : replacement, side ? replacement : kept);
    *ok &= copy != NULL;
    return copy;
}

/* The names on one side of `name`. */
static yard_catalog *part_beside(yard_catalog *tree, const char *name, int side, bool *ok)
{
    if (!tree)
        return NULL;
    int order = strcmp(tree->feature->name, name);
    if (order == 0)
        return yard_catalog_retain(tree->sides[side]);
    if ((order > 0) != side)
        return part_beside(tree->sides[side], name, side, ok);
    return with_side(tree, !side, part_beside(tree->sides[!side], name, side, ok), ok);
}

static yard_catalog *joined(yard_catalog *before, yard_catalog *after, bool *ok)
{
    if (!before || !after)
        return yard_catalog_retain(before ? before : after);
    return before->rank > after->rank
               ? with_side(before, 1, joined(before->sides[1], after, ok), ok)
               : with_side(after, 0, joined(before, after->sides[0], ok), ok);
}

static yard_catalog *with_name(yard_catalog *tree, const char *name, uint64_t rank,
                               const yard_feature *feature, bool *ok)
{
    int order = tree ? strcmp(name, tree->feature->name) : 0;
    if (order != 0 && (!feature || tree->rank >= rank))
        return with_side(tree, order > 0,
                         with_name(tree->sides[order > 0], name, rank, feature, ok), ok);
    if (!feature)
        return tree ? joined(tree->sides[0], tree->sides[1], ok) : NULL;
    yard_catalog *before = part_beside(tree, name, 0, ok);
    yard_catalog *node = yard_catalog_node(feature, before, part_beside(tree, name, 1, ok));
    *ok &= node != NULL;
    return node;
}

bool yard_catalog_set(yard_catalog **catalog, const char *name, const yard_feature *feature)
{
    bool ok = true;
    yard_catalog *before = *catalog;
    *catalog = with_name(before, name, rank_of(name), feature, &ok);
    yard_catalog_release(before);
    return ok;
}

bool yard_catalog_each(const yard_catalog *catalog,
                       bool (*visit)(void *context, const yard_feature *feature), void *context)
{
    return !catalog || (yard_catalog_each(catalog->sides[0], visit, context) &&
                        visit(context, catalog->feature) &&
                        yard_catalog_each(catalog->sides[1], visit, context));
}
