/* A leaf's marks towards each of its portals, in little room. The tile is cut into plates of 4 by 4
 * cell indexes. Less their lowest distance, most plates' marks are those of another, and are kept
 * once. */
#pragma once
#include "maps/kernels/marks.h"

enum {
    YARD_MAX_PORTALS = YARD_SIDES * YARD_SPAN,
    YARD_PLATE_SIDE = 4,
    YARD_PLATE = YARD_PLATE_SIDE * YARD_PLATE_SIDE,
    YARD_PLATES_ACROSS = (YARD_SPAN + YARD_PLATE_SIDE - 1) / YARD_PLATE_SIDE,
    YARD_PLATES = YARD_PLATES_ACROSS * YARD_PLATES_ACROSS,
    YARD_SLOTS = YARD_PLATES * YARD_PLATE, /* a tile's cell indexes, plate by plate, with padding */
};

typedef struct {
    uint16_t base; /* a distance, to add to the pattern's; in a wide atlas, its low 16 bits */
    uint16_t pattern;
} yard_plate;

typedef struct {
    uint32_t portal_count;
    const yard_plate *plates; /* the first plate of every portal, then the second, and so on */
    /* The patterns, in 16 bits if every mark fits. One of the two is NULL. */
    const uint16_t *narrow;
    const uint32_t *wide;
    const uint16_t *high_bases; /* with `wide`: the rest of each plate's base */
} yard_atlas;

typedef struct {
    uint32_t marks[YARD_PLATE];
} yard_pattern;

/* An atlas being made. Zero it before its first use, and free `patterns.items` after its last. */
typedef struct {
    uint32_t portal_count, seat_mask;
    bool is_wide;
    YARD_ARRAY(yard_pattern) patterns;
    yard_plate plates[YARD_PLATES * YARD_MAX_PORTALS];
    uint16_t high_bases[YARD_PLATES * YARD_MAX_PORTALS];
    uint16_t seats[1 << 15]; /* a hash table of the patterns, numbered from 1 */
} yard_atlas_draft;

/* False if memory ran out. */
bool yard_atlas_begin(yard_atlas_draft *draft, uint32_t portal_count);

/* Takes the marks of the portals from `first` on, one from each lane. */
void yard_atlas_add(yard_atlas_draft *draft, yard_sweep *sweep, uint32_t first);

/* A multiple of 4. */
size_t yard_atlas_bytes(const yard_atlas_draft *draft);

/* The atlas borrows `storage`, which has that many bytes. */
yard_atlas yard_atlas_finish(const yard_atlas_draft *draft, void *storage);

static inline unsigned yard_slot_of(int cell_index)
{
    unsigned x = (unsigned)cell_index % YARD_SPAN;
    unsigned y = (unsigned)cell_index / YARD_SPAN;
    return (y / YARD_PLATE_SIDE * YARD_PLATES_ACROSS + x / YARD_PLATE_SIDE) * YARD_PLATE +
           y % YARD_PLATE_SIDE * YARD_PLATE_SIDE + x % YARD_PLATE_SIDE;
}

/* A plate's base as a mark, in a wide atlas. */
static inline uint32_t yard_atlas_wide_base(const yard_atlas *atlas, size_t plate)
{
    return ((uint32_t)atlas->high_bases[plate] << 16 | atlas->plates[plate].base)
           << YARD_MARK_SHIFT;
}

/* The mark that leads from a cell index towards a portal. */
static inline uint32_t yard_atlas_mark(const yard_atlas *atlas, uint32_t portal, int cell_index)
{
    unsigned slot = yard_slot_of(cell_index);
    size_t number = slot / YARD_PLATE * atlas->portal_count + portal;
    yard_plate plate = atlas->plates[number];
    size_t index = (size_t)plate.pattern * YARD_PLATE + slot % YARD_PLATE;
    uint32_t base = (uint32_t)plate.base << YARD_MARK_SHIFT;
    if (!atlas->narrow)
        return yard_lesser(yard_atlas_wide_base(atlas, number) + atlas->wide[index], YARD_MARK_FAR);
    return atlas->narrow[index] == YARD_NARROW_FAR ? YARD_MARK_FAR : base + atlas->narrow[index];
}

/* Lowers each slot to its mark towards a portal, plus a toll. */
void yard_atlas_relax(const yard_atlas *atlas, const yard_kernels *kernels, uint32_t portal,
                      uint32_t toll, uint32_t slots[YARD_SLOTS]);

void yard_slots_to_cell_indexes(const uint32_t slots[YARD_SLOTS],
                                uint32_t cell_indexes[YARD_NAV_TILE_CELLS]);
