#include "maps/base/ghosts.h"

#include <stdbool.h>

#include "maps/base/clock.h"

static uint32_t now_s(void)
{
    return (uint32_t)(yard_clock_ms() / 1000);
}

/* Sets when a name is to be forgotten, and returns whether it was known. */
static bool set_expiry(yard_ghosts *ghosts, uint64_t name, uint32_t until_s)
{
    uint64_t mixed = name * UINT64_C(0x9E3779B97F4A7C15);
    uint32_t tag = (uint32_t)(mixed >> (32 - YARD_GHOST_BITS));
    yard_ghost *slot = &ghosts->slots[mixed >> (64 - YARD_GHOST_BITS)];
    bool was_known = name && slot->tag == tag && slot->until_s > now_s();
    if (name && (until_s || was_known)) {
        slot->tag = tag;
        slot->until_s = until_s;
    }
    return was_known;
}

void yard_ghosts_note_eviction(yard_ghosts *ghosts, uint64_t key, uint64_t lineage)
{
    set_expiry(ghosts, key, now_s() + YARD_GHOST_SECONDS);
    set_expiry(ghosts, lineage, now_s() + YARD_GHOST_SECONDS);
}

void yard_ghosts_note_build(yard_ghosts *ghosts, uint64_t key, uint64_t lineage, uint64_t took_us)
{
    bool had_key = set_expiry(ghosts, key, 0);
    if (set_expiry(ghosts, lineage, 0) || had_key) {
        ghosts->rebuilds.count++;
        ghosts->rebuilds.time_us += took_us;
    }
}
