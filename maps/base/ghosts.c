#include "maps/base/ghosts.h"

#include "maps/base/clock.h"

static uint32_t now_s(void)
{
    return (uint32_t)(yard_clock_ms() / 1000);
}

static yard_ghost *slot_for(yard_ghosts *ghosts, uint64_t name, uint32_t *tag)
{
    uint64_t mixed = name * UINT64_C(0x9E3779B97F4A7C15);
    *tag = (uint32_t)(mixed >> (32 - YARD_GHOST_BITS));
    return &ghosts->slots[mixed >> (64 - YARD_GHOST_BITS)];
}

static void remember(yard_ghosts *ghosts, uint64_t name, uint32_t used_at)
{
    uint32_t tag;
    yard_ghost *slot = slot_for(ghosts, name, &tag);
    if (name)
        *slot = (yard_ghost){tag, now_s() + YARD_GHOST_SECONDS, used_at};
}

/* False, with *used_at left alone, if the name was not known. */
static bool forget(yard_ghosts *ghosts, uint64_t name, uint32_t *used_at)
{
    uint32_t tag;
    yard_ghost *slot = slot_for(ghosts, name, &tag);
    if (!name || slot->tag != tag || slot->until_s <= now_s())
        return false;
    slot->until_s = 0;
    *used_at = slot->used_at;
    return true;
}

void yard_ghosts_note_eviction(yard_ghosts *ghosts, uint64_t key, uint64_t lineage,
                               uint32_t used_at)
{
    remember(ghosts, key, used_at);
    remember(ghosts, lineage, used_at);
}

bool yard_ghosts_note_build(yard_ghosts *ghosts, uint64_t key, uint64_t lineage, uint64_t took_us,
                            uint32_t *used_at)
{
    bool had_key = forget(ghosts, key, used_at);
    if (!forget(ghosts, lineage, used_at) && !had_key)
        return false;
    ghosts->rebuilds.count++;
    ghosts->rebuilds.time_us += took_us;
    return true;
}
