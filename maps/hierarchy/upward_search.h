/* One end of a query, as in the upward search of CRP or of a contraction hierarchy, but with no
 * queue. It starts with the cell's distance to each portal of its leaf. Each level up then takes a
 * few passes of row = min(row, table row + distance), one for each useful portal of the cut.
 *
 * Invariant: rows[level][p] is the shortest distance from the cell to portal p that stays inside
 * that level's cluster. The smallest cluster that holds a whole path has it cross or touch its cut,
 * unless it is a leaf. So the best path that passes a portal is the least sum of two searches' rows
 * on the cut of some cluster that holds both ends. A leaf's cut is its inner portals. */
#pragma once
#include "maps/hierarchy/hierarchy.h"

enum { YARD_MAX_UPWARD_LEVELS = YARD_MAX_LEVELS + 1 }; /* a column is one more */

/* Zero it before its first use, and free `storage.items` after its last. */
typedef struct {
    const yard_nav_grid *grid;
    yard_cell cell;
    int leaf_level; /* the root is level 0 */
    int reached;    /* the highest level whose row is filled */
    const yard_cluster *clusters[YARD_MAX_UPWARD_LEVELS];
    uint8_t parts[YARD_MAX_UPWARD_LEVELS]; /* of each cluster, the one that holds the cell */
    uint32_t *rows[YARD_MAX_UPWARD_LEVELS];
    YARD_ARRAY(uint32_t) storage;
} yard_upward_search;

typedef struct {
    uint32_t distance; /* YARD_FAR if they do not meet */
    int level;
} yard_meeting;

/* Fills the leaf's row for a free cell. False if memory ran out. */
bool yard_upward_start(yard_upward_search *upward, const yard_hierarchy *hierarchy, yard_cell cell);

/* With `charge: enter`, half the cost of a cell. A walk counts that much more than the tables say
 * for its last cell, and that much less for its first. */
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

/* With what the goal's own distance starts at. It may be over YARD_FAR. */
static inline uint32_t yard_upward_portal_to_goal(const yard_leaf *leaf, uint32_t portal,
                                                  yard_cell goal, uint32_t start)
{
    return yard_leaf_way_to(leaf, portal, yard_cell_index_of(goal)).distance + start;
}

/* As yard_upward_start, for the nearest of some goals in one tile, each with a distance to start
 * at. Such a search cannot be unpacked. */
bool yard_upward_start_from_all(yard_upward_search *upward, const yard_hierarchy *hierarchy,
                                const yard_cell *cells, const uint32_t *starts, int count);

/* Fills the rows up to `level`. */
void yard_upward_to(yard_upward_search *upward, const yard_kernels *kernels, int level);

/* The best way between two cells that passes a portal. It goes only as high as could help. */
yard_meeting yard_upward_meet(yard_upward_search *a, yard_upward_search *b,
                              const yard_kernels *kernels);

/* The same for two searches that have reached one level, by the ways inside its cluster. */
yard_meeting yard_upward_meet_whole(const yard_upward_search *a, const yard_upward_search *b,
                                    const yard_kernels *kernels);
