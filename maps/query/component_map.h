/* A number for each of some components. A zeroed one is empty. */
#pragma once
#include <stdlib.h>

#include "maps/base/index.h"

enum { YARD_COMPONENTS_PER_CHUNK = 256 };

typedef struct {
    yard_index_entry entry;
    int32_t value;
} yard_component_entry;

/* A world can have millions of components, which would be slow to free one by one. */
typedef struct yard_component_chunk {
    struct yard_component_chunk *earlier;
    yard_component_entry entries[YARD_COMPONENTS_PER_CHUNK];
} yard_component_chunk;

typedef struct {
    yard_index index;
    yard_component_chunk *latest;
} yard_component_map;

/* NULL if it has none. */
static inline int32_t *yard_component_find(const yard_component_map *map, uint64_t component)
{
    yard_component_entry *found =
        yard_index_find(&map->index, yard_hash_of(&component, sizeof component));
    return found ? &found->value : NULL;
}

/* Gives it `initial` if it has none. The pointer stays valid. NULL if memory ran out. */
static inline int32_t *yard_component_value(yard_component_map *map, uint64_t component,
                                            int32_t initial)
{
    int32_t *known = yard_component_find(map, component);
    if (known)
        return known;
    size_t place = map->index.count % YARD_COMPONENTS_PER_CHUNK;
    if (place == 0) {
        yard_component_chunk *chunk = malloc(sizeof *chunk);
        if (!chunk)
            return NULL;
        chunk->earlier = map->latest;
        map->latest = chunk;
    }
    yard_component_entry *added = &map->latest->entries[place];
    *added = (yard_component_entry){{.key = yard_hash_of(&component, sizeof component)}, initial};
    yard_index_add(&map->index, &added->entry);
    return &added->value;
}

static inline void yard_component_map_clear(yard_component_map *map)
{
    for (yard_component_chunk *gone; (gone = map->latest); free(gone))
        map->latest = gone->earlier;
    yard_index_clear(&map->index, NULL);
}
