/* Features by name: a persistent treap, whose unchanged nodes are shared between snapshots. A
 * node's rank (its priority) is its name's hash, so the tree's shape depends only on the names in
 * it, and equal maps have equal hashes. NULL is an empty one. */
#pragma once
#include "maps/world/feature.h"
#include "maps/world/tree_node.h"

typedef struct yard_name_map {
    yard_tree_node node;
    uint32_t count; /* of the features here and below */
    uint64_t rank;
    const yard_feature *feature;
    struct yard_name_map *sides[2]; /* the names before its own, and those after */
} yard_name_map;

/* Takes over a reference to each side, even on failure. NULL if memory ran out. */
yard_name_map *yard_name_map_node(const yard_feature *feature, yard_name_map *before,
                                  yard_name_map *after);

/* Both accept NULL. */
yard_name_map *yard_name_map_retain(yard_name_map *name_map);
void yard_name_map_release(yard_name_map *name_map);

/* Borrowed; NULL if there is none. */
const yard_feature *yard_name_map_find(const yard_name_map *name_map, const char *name);

/* Replaces *name_map by one in which `name` is `feature`, or is absent if that is NULL.
 * False if memory ran out; *name_map is then only fit to be released. */
bool yard_name_map_set(yard_name_map **name_map, const char *name, const yard_feature *feature);

/* Calls `visit` in order of name until it returns false, and returns that. */
bool yard_name_map_each(const yard_name_map *name_map,
                        bool (*visit)(void *context, const yard_feature *feature), void *context);

static inline uint32_t yard_name_map_count(const yard_name_map *name_map)
{
    return name_map ? name_map->count : 0;
}

static inline yard_hash yard_name_map_hash(const yard_name_map *name_map)
{
    return name_map ? name_map->node.entry.key : (yard_hash){0, 0};
}
