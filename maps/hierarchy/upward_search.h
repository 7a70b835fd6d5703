/* One end of a query, lifted up the tree: at each level, its distance to every portal of the
 * cluster that holds it. Two climbs meet on the cut of a cluster that holds both. */
#pragma once
#include "maps/hierarchy/hierarchy.h"

/* Zero it before its first use, and free `storage.items` after its last. */
typedef struct {
    int cell_index;
    int leaf_level; /* the root is level 0 */
    int reached;    /* the highest level whose row is filled */
    const yard_cluster *clusters[YARD_MAX_LEVELS];
    uint8_t halves[YARD_MAX_LEVELS]; /* of each cluster, the one that holds the cell */
    uint32_t *rows[YARD_MAX_LEVELS];
    YARD_ARRAY(uint32_t) storage;
} yard_upward_search;

typedef struct {
    uint32_t distance; /* YARD_FAR if they do not meet */
    int level;
} yard_meeting;

/* Fills the leaf's row for a free cell. False if memory ran out. */
bool yard_upward_start(yard_upward_search *upward, const yard_hierarchy *hierarchy, yard_cell cell);

/* What a walk that ends on a cell counts more than the tables say, and one that starts on it less.
 */
static inline uint32_t yard_entry_units(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_nav_charges_entry(nav) ? yard_nav_cost(nav, cell) * (YARD_STRAIGHT_UNITS / 2) : 0;
}

/* A distance from the tables, as the profile charges it. */
static inline uint32_t yard_walk_charged(const yard_nav_grid *nav, uint32_t distance,
                                         yard_cell from, yard_cell to)
{
    return distance == YARD_FAR ? YARD_FAR
                                : yard_lesser(YARD_FAR, distance + yard_entry_units(nav, to) -
                                                            yard_entry_units(nav, from));
}

/* With the goal's entry units. It may be over YARD_FAR. */
static inline uint32_t yard_upward_portal_to_goal(const yard_nav_grid *nav, const yard_leaf *leaf,
                                                  uint32_t portal, yard_cell goal)
{
    return yard_label_distance(yard_leaf_label(leaf, portal, yard_cell_index_of(goal))) +
           yard_entry_units(nav, goal);
}

/* The same for the nearest of some goals in one tile. Such a climb cannot be unpacked. */
bool yard_upward_start_from_all(yard_upward_search *upward, const yard_hierarchy *hierarchy,
                                const yard_cell *cells, int count);

/* Fills the rows up to `level`. */
void yard_upward_to(yard_upward_search *upward, const yard_kernels *kernels, int level);

/* The best way between two cells that passes a portal. It climbs only as high as could help. */
yard_meeting yard_upward_meet(yard_upward_search *a, yard_upward_search *b,
                              const yard_kernels *kernels);

/* The same for two climbs that have reached the root. */
yard_meeting yard_upward_meet_whole(const yard_upward_search *a, const yard_upward_search *b,
                                    const yard_kernels *kernels);
