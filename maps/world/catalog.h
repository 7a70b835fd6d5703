/* Features by name: an immutable search tree, shared between snapshots. A node's rank comes from
 * its name's hash, so the tree's shape depends only on the names in it. NULL is an empty one. */
#pragma once
#include "maps/world/feature.h"

typedef struct yard_catalog {
    atomic_uint references;
    uint32_t count; /* of the features here and below */
    uint64_t rank;
    yard_hash hash;
    const yard_feature *feature;
    struct yard_catalog *sides[2]; /* the names before its own, and those after */
} yard_catalog;

/* Takes over a reference to each side, even on failure. NULL if memory ran out. */
yard_catalog *yard_catalog_node(const yard_feature *feature, yard_catalog *before,
                                yard_catalog *after);

/* Both accept NULL. */
yard_catalog *yard_catalog_retain(yard_catalog *catalog);
void yard_catalog_release(yard_catalog *catalog);

/* Borrowed; NULL if there is none. */
const yard_feature *yard_catalog_find(const yard_catalog *catalog, const char *name);

/* Replaces *catalog by one in which `name` is `feature`, or is absent if that is NULL.
 * False if memory ran out; *catalog is then only fit to be released. */
bool yard_catalog_set(yard_catalog **catalog, const char *name, const yard_feature *feature);

/* Calls `visit` in order of name until it returns false, and returns that. */
bool yard_catalog_each(const yard_catalog *catalog,
                       bool (*visit)(void *context, const yard_feature *feature), void *context);

static inline uint32_t yard_catalog_count(const yard_catalog *catalog)
{
    return catalog ? catalog->count : 0;
}

static inline yard_hash yard_catalog_hash(const yard_catalog *catalog)
{
    return catalog ? catalog->hash : (yard_hash){0, 0};
}
