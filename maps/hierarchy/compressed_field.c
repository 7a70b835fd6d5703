#include "maps/hierarchy/compressed_field.h"

#include <string.h>

/* One subtile of a sweep. Each array has a value for each lane, so that its loops are vectorised.
 */
typedef struct {
    int32_t labels[YARD_SUBTILE][YARD_LANES]; /* less the base */
    int32_t base[YARD_LANES];                 /* as a label */
    uint32_t hash[YARD_LANES];
} subtile_lanes;

bool yard_compressed_field_begin(yard_compressed_field_draft *draft, uint32_t portal_count)
{
    size_t max_patterns = (size_t)portal_count * YARD_SUBTILES;
    uint32_t hash_table = 1;
    while (hash_table < 2 * max_patterns && hash_table < YARD_COUNT_OF(draft->hash_table))
        hash_table *= 2;
    memset(draft->hash_table, 0, hash_table * sizeof *draft->hash_table);
    draft->hash_mask = hash_table - 1;
    draft->portal_count = portal_count;
    draft->is_wide = false;
    draft->patterns.count = 0;
    return YARD_RESERVE(draft->patterns, max_patterns);
}

static void read_subtile(subtile_lanes *subtile, yard_tile_sweep *sweep, int number)
{
    int left = number % YARD_SUBTILES_ACROSS * YARD_SUBTILE_SIDE;
    int top = number / YARD_SUBTILES_ACROSS * YARD_SUBTILE_SIDE;
    const int in_margin = -1;
    for (int i = 0; i < YARD_SUBTILE; i++) {
        int x = left + i % YARD_SUBTILE_SIDE;
        int y = top + i / YARD_SUBTILE_SIDE;
        int index = x < YARD_SPAN && y < YARD_SPAN ? yard_cell_index(x, y) : in_margin;
        memcpy(subtile->labels[i], yard_tile_sweep_at(sweep, index), sizeof subtile->labels[i]);
    }
}

static void take_off_bases(subtile_lanes *subtile)
{
    for (int lane = 0; lane < YARD_LANES; lane++) {
        int32_t base = YARD_LABEL_FAR;
        for (int i = 0; i < YARD_SUBTILE; i++)
            base = yard_min(base, subtile->labels[i][lane]);
        base = base == YARD_LABEL_FAR ? 0 : base & ~YARD_LABEL_WAY;
        uint32_t hash = 0;
        for (int i = 0; i < YARD_SUBTILE; i++) {
            subtile->labels[i][lane] -= subtile->labels[i][lane] == YARD_LABEL_FAR ? 0 : base;
            hash = hash * 33 + (uint32_t)subtile->labels[i][lane];
        }
        subtile->base[lane] = base;
        subtile->hash[lane] = hash;
    }
}

static bool fits_narrow(const yard_pattern *pattern)
{
    uint32_t too_wide = 0;
    for (int i = 0; i < YARD_SUBTILE; i++)
        too_wide |= pattern->labels[i] - YARD_NARROW_FAR < YARD_LABEL_FAR - YARD_NARROW_FAR;
    return !too_wide;
}

static bool lane_has(const subtile_lanes *subtile, uint32_t lane, const yard_pattern *pattern)
{
    uint32_t differences = 0;
    for (int i = 0; i < YARD_SUBTILE; i++)
        differences |= pattern->labels[i] ^ (uint32_t)subtile->labels[i][lane];
    return !differences;
}

static uint16_t number_pattern(yard_compressed_field_draft *draft, const subtile_lanes *subtile,
                               uint32_t lane)
{
    const uint32_t golden_ratio = 0x9E3779B9;
    uint32_t probe = subtile->hash[lane] * golden_ratio >> 16 & draft->hash_mask;
    for (; draft->hash_table[probe]; probe = (probe + 1) & draft->hash_mask)
        if (lane_has(subtile, lane, &draft->patterns.items[draft->hash_table[probe] - 1]))
            return (uint16_t)(draft->hash_table[probe] - 1);
    yard_pattern *fresh = &draft->patterns.items[draft->patterns.count++];
    for (int i = 0; i < YARD_SUBTILE; i++)
        fresh->labels[i] = (uint32_t)subtile->labels[i][lane];
    draft->is_wide |= !fits_narrow(fresh);
    draft->hash_table[probe] = (uint16_t)draft->patterns.count;
    return (uint16_t)(draft->patterns.count - 1);
}

void yard_compressed_field_add(yard_compressed_field_draft *draft, yard_tile_sweep *sweep,
                               uint32_t first)
{
    uint32_t lanes = yard_lesser(YARD_LANES, draft->portal_count - first);
    for (int number = 0; number < YARD_SUBTILES; number++) {
        subtile_lanes subtile;
        read_subtile(&subtile, sweep, number);
        take_off_bases(&subtile);
        size_t kept = (size_t)number * draft->portal_count + first;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint32_t base = (uint32_t)subtile.base[lane] >> YARD_LABEL_SHIFT;
            draft->subtiles[kept + lane] =
                (yard_subtile){(uint16_t)base, number_pattern(draft, &subtile, lane)};
            draft->high_bases[kept + lane] = (uint16_t)(base >> 16);
            draft->is_wide |= base > UINT16_MAX;
        }
    }
}

static size_t subtile_bytes(const yard_compressed_field_draft *draft)
{
    return (size_t)draft->portal_count * YARD_SUBTILES * sizeof(yard_subtile);
}

static size_t high_base_bytes(const yard_compressed_field_draft *draft)
{
    return (size_t)draft->portal_count * YARD_SUBTILES * sizeof *draft->high_bases;
}

size_t yard_compressed_field_bytes(const yard_compressed_field_draft *draft)
{
    size_t labels = draft->patterns.count * YARD_SUBTILE;
    return subtile_bytes(draft) +
           (draft->is_wide ? labels * sizeof(uint32_t) + (high_base_bytes(draft) + 3) / 4 * 4
                           : labels * sizeof(uint16_t));
}

yard_compressed_field yard_compressed_field_finish(const yard_compressed_field_draft *draft,
                                                   void *storage)
{
    yard_compressed_field field = {.portal_count = draft->portal_count,
                                   .subtiles =
                                       memcpy(storage, draft->subtiles, subtile_bytes(draft))};
    void *patterns = (char *)storage + subtile_bytes(draft);
    if (draft->is_wide) {
        size_t bytes = draft->patterns.count * sizeof(yard_pattern);
        field.wide = memcpy(patterns, draft->patterns.items, bytes);
        field.high_bases =
            memcpy((char *)patterns + bytes, draft->high_bases, high_base_bytes(draft));
        return field;
    }
    uint16_t *narrow = patterns;
    for (size_t pattern = 0; pattern < draft->patterns.count; pattern++)
        for (int i = 0; i < YARD_SUBTILE; i++) /* YARD_LABEL_FAR becomes YARD_NARROW_FAR */
            *narrow++ = (uint16_t)draft->patterns.items[pattern].labels[i];
    field.narrow = patterns;
    return field;
}

void yard_compressed_field_relax(const yard_compressed_field *field, const yard_kernels *kernels,
                                 uint32_t portal, uint32_t cost, uint32_t slots[YARD_SLOTS])
{
    _Static_assert((int)YARD_SUBTILE == (int)YARD_NARROW_LANES, "a pattern is one piece");
    if (field->narrow) {
        kernels->relax_subtiles(slots, field->narrow, field->subtiles + portal, field->portal_count,
                                cost, YARD_SUBTILES);
        return;
    }
    for (size_t number = 0; number < YARD_SUBTILES; number++, slots += YARD_SUBTILE) {
        size_t subtile = number * field->portal_count + portal;
        kernels->relax(slots, field->wide + (size_t)field->subtiles[subtile].pattern * YARD_SUBTILE,
                       cost + yard_compressed_field_wide_base(field, subtile), YARD_SUBTILE);
    }
}

void yard_slots_to_cell_indexes(const uint32_t slots[YARD_SLOTS],
                                uint32_t indexes[YARD_NAV_TILE_CELLS])
{
    for (int y = 0; y < YARD_SPAN; y++) {
        const uint32_t *from = slots + yard_slot_of(yard_cell_index(0, y));
        for (int x = 0; x < YARD_TILE; x += YARD_SUBTILE_SIDE, from += YARD_SUBTILE)
            memcpy(indexes + yard_cell_index(x, y), from, YARD_SUBTILE_SIDE * sizeof *from);
        indexes[yard_cell_index(YARD_TILE, y)] = *from;
    }
}
