/* Portal potentials, which are what a fast field is solved to: the distance from each portal to
 * the nearest goal. It is a one-to-all search of the hierarchy, in two passes as in PHAST. The
 * tiles around the goals are solved exactly, as a detour through a portal would show most there.
 * The upward pass carries their portals' distances to the root. The downward pass brings the
 * true distances back to the leaves, and is lazy: it visits only the clusters above the tiles
 * that are asked for. With several floors, both passes deal with a whole column at once.
 *
 * A cell's label is the minimum of what its tiles' portals, and those exact labels, offer it. */
#pragma once
#include "maps/hierarchy/hierarchy.h"
#include "maps/query/field/goals.h"

typedef struct {
    uint32_t first_portal; /* in `distances`, from 1; 0 until they are found */
    uint32_t near;         /* its place in `near_labels`, from 1; 0 if no goal is near */
} yard_tile_record;

typedef struct {
    uint32_t labels[YARD_NAV_TILE_CELLS];
} yard_tile_labels;

/* A zeroed one is empty. */
typedef struct {
    yard_tile_record *tiles;
    uint32_t *distances;
    /* For each of those, whether it is a ramp end whose way takes its step. NULL with no ramps. */
    bool *takes_ramp;
    struct yard_inside_row *inside; /* the upward pass's result */
    size_t inside_bytes;
    YARD_ARRAY(yard_tile_labels) near_labels;
    yard_tile_list near_columns; /* that of each of those */
    /* Held to read or set a `first_portal` while extending; NULL until other threads may extend it.
     */
    pthread_mutex_t *lock;
} yard_potentials;

/* YARD_GAVE_UP if an exact field would be no slower, or if a distance does not fit a label.
 * Clear it either way. `sweeping` is scratch. */
YARD_MUST_USE yard_status yard_potentials_solve(yard_potentials *potentials,
                                                const yard_hierarchy *hierarchy,
                                                const yard_cell_set *goals, yard_sweeping *sweeping,
                                                yard_stop stop);
void yard_potentials_clear(yard_potentials *potentials);

/* On even ground, more seeds than these are exact only in their own tiles. */
enum { YARD_FEW_SEEDS = 8 };

/* A cell that is known to be this far from the goals. */
typedef struct {
    yard_cell cell;
    yard_table_distance distance;
} yard_seed;

/* Solves it again with these beside the goals, and answers as above. Extend it again afterwards. */
YARD_MUST_USE yard_status yard_potentials_add_seeds(yard_potentials *potentials,
                                                    const yard_hierarchy *hierarchy,
                                                    const yard_seed *seeds, size_t count,
                                                    yard_sweeping *sweeping, yard_stop stop);

size_t yard_potentials_bytes(const yard_potentials *potentials, const yard_hierarchy *hierarchy);

/* Finds the distances of the portals in these tiles' columns, and loads the tiles' fields. With a
 * `lock`, any number of threads may call it, and read the tiles that are done. The list is
 * overwritten. */
YARD_MUST_USE yard_status yard_potentials_extend(yard_potentials *potentials,
                                                 const yard_hierarchy *hierarchy,
                                                 yard_tile_span tiles, yard_stop stop);
YARD_MUST_USE yard_status yard_potentials_extend_over(yard_potentials *potentials,
                                                      const yard_hierarchy *hierarchy,
                                                      yard_block block, yard_stop stop);

/* One tile's share of it. */
typedef struct {
    const yard_leaf *leaf;
    const uint32_t *distances;   /* in whole lanes */
    const uint32_t *near_labels; /* or NULL */
    const bool *takes_ramp;      /* or NULL */
} yard_tile_potentials;

static inline bool yard_portal_takes_ramp(yard_tile_potentials tile, uint32_t portal)
{
    return tile.takes_ramp && tile.takes_ramp[portal];
}

/* What a portal offers its own cell, beyond its distance. Unless its way is a ramp step, it does
 * not say which way to go, so another portal must. A link's end may have only the link, which is
 * marked over its label; its way sorts last, so that it hides no walk that is as short. */
static inline uint32_t yard_label_on_portal(yard_tile_potentials tile, uint32_t portal)
{
    if (yard_portal_takes_ramp(tile, portal))
        return yard_label_of(0, yard_leaf_ramp_direction(tile.leaf, portal));
    return portal < yard_leaf_link_end_count(tile.leaf) ? YARD_LABEL_WAY : YARD_LABEL_FAR;
}

/* These two need it extended to the tile, or to every tile that holds the cell. */
yard_tile_potentials yard_potentials_of_tile(const yard_potentials *potentials,
                                             const yard_hierarchy *hierarchy, yard_cell tile);

uint32_t yard_potentials_label(const yard_potentials *potentials, const yard_hierarchy *hierarchy,
                               yard_cell cell);
