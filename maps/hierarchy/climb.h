/* One end of a query, lifted up the tree: at each level, its distance to every portal of the
 * cluster that holds it. Two climbs meet on the seam of a cluster that holds both. */
#pragma once
#include "maps/cache/view_internal.h"
#include "maps/hierarchy/leaf.h"

/* Zero it before its first use, and free `storage.items` after its last. */
typedef struct {
    int spot;
    int leaf_level; /* the root is level 0 */
    int reached;    /* the highest level whose row is filled */
    const yard_cluster *clusters[YARD_MAX_LEVELS];
    uint8_t halves[YARD_MAX_LEVELS]; /* of each cluster, the one that holds the cell */
    uint32_t *rows[YARD_MAX_LEVELS];
    YARD_ARRAY(uint32_t) storage;
} yard_climb;

typedef struct {
    uint32_t distance; /* YARD_FAR if they do not meet */
    int level;
} yard_meeting;

/* Fills the leaf's row for a free cell. False if memory ran out. */
bool yard_climb_start(yard_climb *climb, const yard_view *view, yard_cell cell);

/* Fills the rows up to `level`. */
void yard_climb_to(yard_climb *climb, const yard_kernels *kernels, int level);

/* The best way between two cells that passes a portal. It climbs only as high as could help. */
yard_meeting yard_climb_meet(yard_climb *a, yard_climb *b, const yard_kernels *kernels);

/* The same for two climbs that have reached the root. */
yard_meeting yard_climb_meet_whole(const yard_climb *a, const yard_climb *b,
                                   const yard_kernels *kernels);
