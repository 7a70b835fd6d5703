/* Memory on the stack for an edit's parsed JSON. A small one has dozens of values that live for
 * microseconds, and allocating and counting each would take a quarter of its time. */
#pragma once
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t used;
    alignas(max_align_t) char bytes[16 << 10];
} yard_json_arena;

/* This thread's values go in the arena while they fit, until this is called with NULL. By then
 * they must all have been freed, on this thread. */
void yard_json_arena_use(yard_json_arena *arena);

/* For Jansson's allocator. NULL if the thread has no arena, or it is full. */
void *yard_json_arena_take(size_t size);
bool yard_json_arena_has(const void *block);
