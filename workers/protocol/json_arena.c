#include "workers/protocol/json_arena.h"

#include <stdint.h>

static _Thread_local yard_json_arena *current;

void yard_json_arena_use(yard_json_arena *arena)
{
    current = arena;
    if (arena)
        arena->used = 0;
}

void *yard_json_arena_take(size_t size)
{
    if (!current || size >= sizeof current->bytes - current->used)
        return NULL;
    void *block = current->bytes + current->used;
    current->used += (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return block;
}

bool yard_json_arena_has(const void *block)
{
    return current && (uintptr_t)block - (uintptr_t)current->bytes < sizeof current->bytes;
}
