#include "maps/hierarchy/atlas.h"

#include <string.h>

/* One plate of a sweep. Each array has a value for each lane, so that its loops are vectorised. */
typedef struct {
    int32_t marks[YARD_PLATE][YARD_LANES]; /* less the base */
    int32_t base[YARD_LANES];              /* as a mark */
    uint32_t hash[YARD_LANES];
} plate_lanes;

bool yard_atlas_begin(yard_atlas_draft *draft, uint32_t portal_count)
{
    size_t most_patterns = (size_t)portal_count * YARD_PLATES;
    uint32_t seats = 1;
    while (seats < 2 * most_patterns)
        seats *= 2;
    memset(draft->seats, 0, seats * sizeof *draft->seats);
    draft->seat_mask = seats - 1;
    draft->portal_count = portal_count;
    draft->is_wide = false;
    draft->patterns.count = 0;
    return YARD_RESERVE(draft->patterns, most_patterns);
}

static void read_plate(plate_lanes *plate, yard_sweep *sweep, int number)
{
    int left = number % YARD_PLATES_ACROSS * YARD_PLATE_SIDE;
    int top = number / YARD_PLATES_ACROSS * YARD_PLATE_SIDE;
    const int in_margin = -1;
    for (int i = 0; i < YARD_PLATE; i++) {
        int x = left + i % YARD_PLATE_SIDE;
        int y = top + i / YARD_PLATE_SIDE;
        int cell_index = x < YARD_SPAN && y < YARD_SPAN ? yard_cell_index(x, y) : in_margin;
        memcpy(plate->marks[i], yard_sweep_at(sweep, cell_index), sizeof plate->marks[i]);
    }
}

static void take_off_bases(plate_lanes *plate)
{
    for (int lane = 0; lane < YARD_LANES; lane++) {
        int32_t base = YARD_MARK_FAR;
        for (int i = 0; i < YARD_PLATE; i++)
            base = yard_min(base, plate->marks[i][lane]);
        base = base == YARD_MARK_FAR ? 0 : base & ~YARD_MARK_WAY;
        uint32_t hash = 0;
        for (int i = 0; i < YARD_PLATE; i++) {
            plate->marks[i][lane] -= plate->marks[i][lane] == YARD_MARK_FAR ? 0 : base;
            hash = hash * 33 + (uint32_t)plate->marks[i][lane];
        }
        plate->base[lane] = base;
        plate->hash[lane] = hash;
    }
}

static bool fits_narrow(const yard_pattern *pattern)
{
    uint32_t too_wide = 0;
    for (int i = 0; i < YARD_PLATE; i++)
        too_wide |= pattern->marks[i] - YARD_NARROW_FAR < YARD_MARK_FAR - YARD_NARROW_FAR;
    return !too_wide;
}

static bool lane_has(const plate_lanes *plate, uint32_t lane, const yard_pattern *pattern)
{
    uint32_t differences = 0;
    for (int i = 0; i < YARD_PLATE; i++)
        differences |= pattern->marks[i] ^ (uint32_t)plate->marks[i][lane];
    return !differences;
}

static uint16_t number_pattern(yard_atlas_draft *draft, const plate_lanes *plate, uint32_t lane)
{
    const uint32_t golden_ratio = 0x9E3779B9;
    uint32_t seat = plate->hash[lane] * golden_ratio >> 16 & draft->seat_mask;
    for (; draft->seats[seat]; seat = (seat + 1) & draft->seat_mask)
        if (lane_has(plate, lane, &draft->patterns.items[draft->seats[seat] - 1]))
            return (uint16_t)(draft->seats[seat] - 1);
    yard_pattern *fresh = &draft->patterns.items[draft->patterns.count++];
    for (int i = 0; i < YARD_PLATE; i++)
        fresh->marks[i] = (uint32_t)plate->marks[i][lane];
    draft->is_wide |= !fits_narrow(fresh);
    draft->seats[seat] = (uint16_t)draft->patterns.count;
    return (uint16_t)(draft->patterns.count - 1);
}

void yard_atlas_add(yard_atlas_draft *draft, yard_sweep *sweep, uint32_t first)
{
    uint32_t lanes = yard_lesser(YARD_LANES, draft->portal_count - first);
    for (int number = 0; number < YARD_PLATES; number++) {
        plate_lanes plate;
        read_plate(&plate, sweep, number);
        take_off_bases(&plate);
        size_t kept = (size_t)number * draft->portal_count + first;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint32_t base = (uint32_t)plate.base[lane] >> YARD_MARK_SHIFT;
            draft->plates[kept + lane] =
                (yard_plate){(uint16_t)base, number_pattern(draft, &plate, lane)};
            draft->high_bases[kept + lane] = (uint16_t)(base >> 16);
            draft->is_wide |= base > UINT16_MAX;
        }
    }
}

static size_t plate_bytes(const yard_atlas_draft *draft)
{
    return (size_t)draft->portal_count * YARD_PLATES * sizeof(yard_plate);
}

static size_t high_base_bytes(const yard_atlas_draft *draft)
{
    return (size_t)draft->portal_count * YARD_PLATES * sizeof *draft->high_bases;
}

size_t yard_atlas_bytes(const yard_atlas_draft *draft)
{
    size_t marks = draft->patterns.count * YARD_PLATE;
    return plate_bytes(draft) +
           (draft->is_wide ? marks * sizeof(uint32_t) + (high_base_bytes(draft) + 3) / 4 * 4
                           : marks * sizeof(uint16_t));
}

yard_atlas yard_atlas_finish(const yard_atlas_draft *draft, void *storage)
{
    yard_atlas atlas = {.portal_count = draft->portal_count,
                        .plates = memcpy(storage, draft->plates, plate_bytes(draft))};
    void *patterns = (char *)storage + plate_bytes(draft);
    if (draft->is_wide) {
        size_t bytes = draft->patterns.count * sizeof(yard_pattern);
        atlas.wide = memcpy(patterns, draft->patterns.items, bytes);
        atlas.high_bases =
            memcpy((char *)patterns + bytes, draft->high_bases, high_base_bytes(draft));
        return atlas;
    }
    uint16_t *narrow = patterns;
    for (size_t pattern = 0; pattern < draft->patterns.count; pattern++)
        for (int i = 0; i < YARD_PLATE; i++) /* YARD_MARK_FAR becomes YARD_NARROW_FAR */
            *narrow++ = (uint16_t)draft->patterns.items[pattern].marks[i];
    atlas.narrow = patterns;
    return atlas;
}

void yard_atlas_relax(const yard_atlas *atlas, const yard_kernels *kernels, uint32_t portal,
                      uint32_t toll, uint32_t slots[YARD_SLOTS])
{
    for (size_t number = 0; number < YARD_PLATES; number++, slots += YARD_PLATE) {
        size_t plate = number * atlas->portal_count + portal;
        size_t first = (size_t)atlas->plates[plate].pattern * YARD_PLATE;
        if (atlas->narrow)
            kernels->relax_narrow(slots, atlas->narrow + first,
                                  toll + ((uint32_t)atlas->plates[plate].base << YARD_MARK_SHIFT),
                                  YARD_PLATE);
        else
            kernels->relax(slots, atlas->wide + first, toll + yard_atlas_wide_base(atlas, plate),
                           YARD_PLATE);
    }
}

void yard_slots_to_cell_indexes(const uint32_t slots[YARD_SLOTS],
                                uint32_t cell_indexes[YARD_NAV_TILE_CELLS])
{
    for (int y = 0; y < YARD_SPAN; y++) {
        const uint32_t *from = slots + yard_slot_of(yard_cell_index(0, y));
        for (int x = 0; x < YARD_TILE; x += YARD_PLATE_SIDE, from += YARD_PLATE)
            memcpy(cell_indexes + yard_cell_index(x, y), from, YARD_PLATE_SIDE * sizeof *from);
        cell_indexes[yard_cell_index(YARD_TILE, y)] = *from;
    }
}
