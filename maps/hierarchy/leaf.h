/* The hierarchy's lowest cluster: one tile. HPA* searches the tile to connect a query's ends to its
 * portals. A leaf instead stores a distance field towards each portal, so that this is a look-up,
 * and the path between each pair of portals, so that unpacking is a copy.
 *
 * The fields are most of its size, and only a query with an end in the tile reads them. So the
 * table and the paths are a node of their own, which can outlive the leaf. A leaf that is made
 * again from that node has no fields until they are asked for.
 *
 * Links (short_links.h) add two kinds of portal. Their ends in the tile are numbered first, as a
 * cluster's cut is, since ways inside the leaf join there. Their portals on a side come after that
 * side's others. The table has the shortest ways by walks and links; the fields and the stored
 * paths are of walks alone.
 *
 * An end of each chosen ramp step (ramp_portals.h) is a portal too. They follow the links' ends,
 * and are with those the *inner* portals. The steps themselves are edges of the column (column.h).
 */
#pragma once
#include "maps/hierarchy/cluster.h"
#include "maps/hierarchy/compressed_field.h"

enum { YARD_LEAF_NS = 500000 }; /* to build one on uneven ground */
enum { YARD_RUN_SHIFT = 3 };    /* a packed run is its length less one, then its direction */
enum { YARD_NO_CELL = UINT16_MAX };

/* It has no padding, so it can be hashed. */
typedef struct {
    uint16_t cell_index, direction;
} yard_ramp_end;

typedef struct {
    const yard_ramp_end *items;
    uint32_t count;
} yard_ramp_ends;

typedef struct {
    yard_cluster cluster; /* its distances are never narrow */
    const yard_nav_tile *nav_tile;
    const uint16_t *portals; /* the cell index of each; YARD_NO_CELL for a link's on a side */
    atomic_bool has_fields;
    yard_compressed_field fields; /* only after yard_leaf_load_fields */
    /* The path from portal a to a higher one b is runs[first_run[n]] up to runs[first_run[n + 1]],
     * where n is yard_leaf_pair(b, a). */
    const uint32_t *first_run;
    const uint8_t *runs;
    uint64_t positions[YARD_SIDES]; /* of the portals along each side, a bit for each */
    const uint32_t *walks;          /* the table as it would be with no links */
    yard_leaf_edges edges;          /* whose ends are portals' numbers here */
    yard_ramp_ends ramps;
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

typedef struct {
    const yard_nav_tile *nav_tile;
    const uint64_t *positions; /* as a leaf has them */
    yard_leaf_edges edges;
    yard_ramp_ends ramps;
} yard_leaf_source;

/* A quick test. It is false if either has links. */
bool yard_leaf_is_made_of(const yard_leaf *leaf, const yard_leaf_source *source);

/* A reference, or NULL if memory ran out. */
const yard_leaf *yard_leaf_derive(yard_interner *interner, const yard_kernels *kernels,
                                  yard_leaf_scratch *scratch, const yard_leaf_source *source);

/* Finds the fields of a leaf that has none. Any thread may. False if memory ran out. */
bool yard_leaf_load_fields(yard_interner *interner, const yard_kernels *kernels,
                           const yard_leaf *leaf);

static inline uint32_t yard_leaf_portal_count(const yard_leaf *leaf)
{
    return yard_boundary_total(&leaf->cluster.boundary);
}

static inline uint32_t yard_leaf_link_end_count(const yard_leaf *leaf)
{
    return yard_boundary_cut(&leaf->cluster.boundary) - leaf->ramps.count;
}

static inline bool yard_leaf_is_ramp_end(const yard_leaf *leaf, uint32_t portal)
{
    return portal - yard_leaf_link_end_count(leaf) < leaf->ramps.count;
}

/* Of the step by which a ramp's end leaves the floor. */
static inline unsigned yard_leaf_ramp_direction(const yard_leaf *leaf, uint32_t portal)
{
    return leaf->ramps.items[portal - yard_leaf_link_end_count(leaf)].direction;
}

/* `row` has the walks from something to each portal, and room for a whole stride. This lowers them
 * by the ways that take the leaf's links. */
void yard_leaf_add_links(const yard_leaf *leaf, const yard_kernels *kernels, uint32_t *row);

static inline uint32_t yard_leaf_pair(uint32_t higher, uint32_t lower)
{
    return higher * (higher - 1) / 2 + lower;
}

/* The label that leads from a cell index towards a portal. */
static inline uint32_t yard_leaf_label(const yard_leaf *leaf, uint32_t portal, int index)
{
    return yard_compressed_field_label(&leaf->fields, portal, index);
}

typedef struct {
    uint32_t distance; /* YARD_FAR if there is no way */
    uint32_t walks_to; /* the portal itself, or the link's end to which the way walks first */
} yard_leaf_way;

/* The shortest way inside the leaf from a cell index to a portal. */
yard_leaf_way yard_leaf_way_to(const yard_leaf *leaf, uint32_t portal, int index);
