#include "bake/islands.h"

#include <stdlib.h>

/* Lists the island of `start` in `members`, and returns its size. */
static size_t flood(const yard_level *level, uint32_t start, bool *is_seen, uint32_t *members)
{
    size_t count = 0;
    members[count++] = start;
    is_seen[start] = true;
    for (size_t i = 0; i < count; i++)
        for (unsigned side = 0; side < level->sides; side++) {
            uint32_t next = yard_level_step(level, members[i], side);
            if (next != YARD_NO_SPAN && !is_seen[next] && level->spans.items[next].terrain) {
                is_seen[next] = true;
                members[count++] = next;
            }
        }
    return count;
}

/* One that borders on blocked terrain stays: a unit that can cross that can reach it. */
static bool is_worth_keeping(const yard_level *level, const yard_bake_options *options,
                             const uint8_t *clearances, const uint32_t *members, size_t count)
{
    uint8_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = clearances[members[i]] > widest ? clearances[members[i]] : widest;
    if (options->min_island == 0 ||
        ((double)count * yard_cell_area(options) >= options->min_island &&
         widest >= floor(options->agent_radius / options->frame.cell_size)))
        return true;
    for (size_t i = 0; i < count; i++)
        for (unsigned side = 0; side < level->sides; side++) {
            uint32_t next = yard_level_step(level, members[i], side);
            if (next != YARD_NO_SPAN && !level->spans.items[next].terrain)
                return true;
        }
    return false;
}

bool yard_islands_sift(yard_level *level, const yard_bake_options *options, uint8_t *clearances,
                       yard_islands *islands)
{
    *islands = (yard_islands){0};
    bool *is_seen = calloc(level->spans.count + 1, sizeof *is_seen);
    uint32_t *members = malloc((level->spans.count + 1) * sizeof *members);
    bool ok = is_seen && members;
    for (uint32_t start = 0; ok && start < level->spans.count; start++) {
        if (is_seen[start] || !level->spans.items[start].terrain)
            continue;
        size_t count = flood(level, start, is_seen, members);
        if (is_worth_keeping(level, options, clearances, members, count)) {
            islands->count++;
            islands->cells += count;
            islands->largest = count > islands->largest ? count : islands->largest;
            continue;
        }
        islands->dropped++;
        islands->dropped_cells += count;
        for (size_t i = 0; i < count; i++) {
            clearances[members[i]] = 0;
            memset(level->spans.items[members[i]].steps, YARD_NO_STEP, YARD_HEX_SIDES);
        }
    }
    free(is_seen);
    free(members);
    return ok;
}
