/* A number for each of some components. Free it with yard_component_map_clear. */
#pragma once
#include <stdlib.h>

#include "maps/base/index.h"
#include "maps/base/scheduler.h"

typedef struct {
    yard_index_entry entry;
    int32_t value;
} yard_component_entry;

/* NULL if it has none. */
static inline int32_t *yard_component_find(const yard_index *map, uint64_t component)
{
    yard_component_entry *found = yard_index_find(map, yard_hash_of(&component, sizeof component));
    return found ? &found->value : NULL;
}

/* Gives it `initial` if it has none. The pointer stays valid. NULL if memory ran out. */
static inline int32_t *yard_component_value(yard_index *map, uint64_t component, int32_t initial)
{
    int32_t *known = yard_component_find(map, component);
    yard_component_entry *added = known ? NULL : malloc(sizeof *added);
    if (!added)
        return known;
    *added = (yard_component_entry){{.key = yard_hash_of(&component, sizeof component)}, initial};
    yard_index_add(map, &added->entry);
    return &added->value;
}

static inline void yard_component_free(void *entry)
{
    free(entry);
    yard_scheduler_yield();
}

/* A world can have millions of components, so this may suspend the thread. */
static inline void yard_component_map_clear(yard_index *map)
{
    yard_index_clear(map, yard_component_free);
}
