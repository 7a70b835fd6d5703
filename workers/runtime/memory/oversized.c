#include "workers/runtime/memory/oversized.h"

#include <stdatomic.h>

#include "maps/base/clock.h"
#include "workers/runtime/memory/limit.h"

enum { SLOTS = 64, REMEMBERED_MS = 60000 };

/* A slot that is taken over costs only another attempt. */
static struct {
    _Atomic uint64_t key, until_ms;
} slots[SLOTS];

static uint64_t key_of(uint64_t build)
{
    return build ^ (uint64_t)yard_memory_at(YARD_MARK_LIMIT);
}

void yard_oversized_note(uint64_t build)
{
    slots[build % SLOTS].key = key_of(build);
    slots[build % SLOTS].until_ms = yard_clock_ms() + REMEMBERED_MS;
}

bool yard_is_oversized(uint64_t build)
{
    return slots[build % SLOTS].key == key_of(build) &&
           yard_clock_ms() < slots[build % SLOTS].until_ms;
}
