/* A leaf's distance fields, one towards each portal, under dictionary compression. The tile is cut
 * into subtiles of 4 by 4 cells. A subtile is stored as its lowest distance, the base, and the
 * number of a pattern: its labels less that base. Most patterns recur, and are kept once. Any label
 * can be read in constant time. */
#pragma once
#include "maps/hierarchy/short_links.h"
#include "maps/kernels/tile_sweep.h"

enum {
    YARD_MAX_RAMP_ENDS = 64, /* in one leaf */
    YARD_MAX_PORTALS =
        YARD_SIDES * (YARD_SPAN + YARD_MAX_LINK_PORTALS) + YARD_MAX_LINK_ENDS + YARD_MAX_RAMP_ENDS,
    YARD_SUBTILE_SIDE = 4,
    YARD_SUBTILE = YARD_SUBTILE_SIDE * YARD_SUBTILE_SIDE,
    YARD_SUBTILES_ACROSS = (YARD_SPAN + YARD_SUBTILE_SIDE - 1) / YARD_SUBTILE_SIDE,
    YARD_SUBTILES = YARD_SUBTILES_ACROSS * YARD_SUBTILES_ACROSS,
    /* A slot is a cell of the tile, counted subtile by subtile, with padding. */
    YARD_SLOTS = YARD_SUBTILES * YARD_SUBTILE,
};

typedef struct {
    uint32_t portal_count;
    const yard_subtile *subtiles; /* every portal's first, then every portal's second, ... */
    /* The patterns, in 16 bits if every label fits. One of the two is NULL. */
    const uint16_t *narrow;
    const uint32_t *wide;
    const uint16_t *high_bases; /* with `wide`: the rest of each subtile's base */
} yard_compressed_field;

typedef struct {
    uint32_t labels[YARD_SUBTILE];
} yard_pattern;

/* Zero it before its first use, and free `patterns.items` after its last. */
typedef struct {
    uint32_t portal_count, hash_mask;
    bool is_wide;
    YARD_ARRAY(yard_pattern) patterns;
    yard_subtile subtiles[YARD_SUBTILES * YARD_MAX_PORTALS];
    uint16_t high_bases[YARD_SUBTILES * YARD_MAX_PORTALS];
    uint16_t hash_table[1 << 15]; /* a hash table of the patterns, numbered from 1 */
} yard_compressed_field_draft;

_Static_assert(3 * YARD_SUBTILES * YARD_MAX_PORTALS <= 2 << 15,
               "a third of the hash table stays empty");

/* False if memory ran out. */
bool yard_compressed_field_begin(yard_compressed_field_draft *draft, uint32_t portal_count);

/* Takes the labels of the portals from `first` on, one from each lane. */
void yard_compressed_field_add(yard_compressed_field_draft *draft, yard_tile_sweep *sweep,
                               uint32_t first);

/* A multiple of 4. */
size_t yard_compressed_field_bytes(const yard_compressed_field_draft *draft);

/* The compressed field borrows `storage`, which has that many bytes. */
yard_compressed_field yard_compressed_field_finish(const yard_compressed_field_draft *draft,
                                                   void *storage);

static inline unsigned yard_slot_of(int index)
{
    unsigned x = (unsigned)index % YARD_SPAN;
    unsigned y = (unsigned)index / YARD_SPAN;
    return (y / YARD_SUBTILE_SIDE * YARD_SUBTILES_ACROSS + x / YARD_SUBTILE_SIDE) * YARD_SUBTILE +
           y % YARD_SUBTILE_SIDE * YARD_SUBTILE_SIDE + x % YARD_SUBTILE_SIDE;
}

/* A subtile's base as a label, in a wide compressed field. */
static inline uint32_t yard_compressed_field_wide_base(const yard_compressed_field *field,
                                                       size_t subtile)
{
    return ((uint32_t)field->high_bases[subtile] << 16 | field->subtiles[subtile].base)
           << YARD_LABEL_SHIFT;
}

/* The label that leads from a cell index towards a portal. */
static inline uint32_t yard_compressed_field_label(const yard_compressed_field *field,
                                                   uint32_t portal, int cell_index)
{
    unsigned slot = yard_slot_of(cell_index);
    size_t number = slot / YARD_SUBTILE * field->portal_count + portal;
    yard_subtile subtile = field->subtiles[number];
    size_t index = (size_t)subtile.pattern * YARD_SUBTILE + slot % YARD_SUBTILE;
    uint32_t base = (uint32_t)subtile.base << YARD_LABEL_SHIFT;
    if (!field->narrow)
        return yard_lesser(yard_compressed_field_wide_base(field, number) + field->wide[index],
                           YARD_LABEL_FAR);
    return field->narrow[index] == YARD_NARROW_FAR ? YARD_LABEL_FAR : base + field->narrow[index];
}

/* Lowers each slot to its label towards a portal, plus `cost`. */
void yard_compressed_field_relax(const yard_compressed_field *field, const yard_kernels *kernels,
                                 uint32_t portal, uint32_t cost, uint32_t slots[YARD_SLOTS]);

void yard_slots_to_cell_indexes(const uint32_t slots[YARD_SLOTS],
                                uint32_t indexes[YARD_NAV_TILE_CELLS]);
