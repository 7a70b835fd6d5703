/* The hierarchy's lowest cluster: one tile. HPA* searches the tile to connect a query's ends to its
 * portals. A leaf instead stores a distance field towards each portal, so that this is a look-up,
 * and the path between each pair of portals, so that unpacking is a copy.
 *
 * The fields are most of its size, and only a query with an end in the tile reads them. So the
 * table and the paths are a node of their own, which can outlive the leaf. A leaf that is made
 * again from that node has no fields until they are asked for. */
#pragma once
#include "maps/hierarchy/cluster.h"
#include "maps/hierarchy/compressed_field.h"

enum { YARD_LEAF_NS = 500000 }; /* to build one on uneven ground */
enum { YARD_RUN_SHIFT = 3 };    /* a packed run is its length less one, then its direction */

typedef struct {
    yard_cluster cluster; /* its distances are never narrow */
    const yard_nav_tile *nav_tile;
    const uint16_t *portals; /* the cell index of each */
    atomic_bool has_fields;
    yard_compressed_field fields; /* only after yard_leaf_load_fields */
    /* The path from portal a to a higher one b is runs[first_run[n]] up to runs[first_run[n + 1]],
     * where n is yard_leaf_pair(b, a). */
    const uint32_t *first_run;
    const uint8_t *runs;
    uint64_t positions[YARD_SIDES]; /* of the portals along each side, a bit for each */
} yard_leaf;

/* Scratch memory for building leaves; a zeroed one is ready. */
typedef struct {
    yard_tile_sweep sweep;
    yard_compressed_field_draft fields;
    YARD_ARRAY(uint32_t) distances;
    YARD_ARRAY(uint32_t) first_run;
    YARD_ARRAY(uint8_t) runs;
} yard_leaf_scratch;

void yard_leaf_scratch_clear(yard_leaf_scratch *scratch);

/* A reference to the leaf with these portals on each side. NULL if memory ran out. */
const yard_leaf *yard_leaf_derive(yard_interner *interner, const yard_kernels *kernels,
                                  yard_leaf_scratch *scratch, const yard_nav_tile *tile,
                                  const uint64_t portals[YARD_SIDES]);

/* Finds the fields of a leaf that has none. Any thread may. False if memory ran out. */
bool yard_leaf_load_fields(yard_interner *interner, const yard_kernels *kernels,
                           const yard_leaf *leaf);

static inline uint32_t yard_leaf_portal_count(const yard_leaf *leaf)
{
    return yard_boundary_total(&leaf->cluster.boundary);
}

static inline uint32_t yard_leaf_pair(uint32_t higher, uint32_t lower)
{
    return higher * (higher - 1) / 2 + lower;
}

/* The label that leads from a cell index towards a portal. */
static inline uint32_t yard_leaf_label(const yard_leaf *leaf, uint32_t portal, int index)
{
    return yard_compressed_field_label(&leaf->fields, portal, index);
}
