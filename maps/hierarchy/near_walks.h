/* On uneven ground the tables may overrate a short walk, so those between the link graph's nodes
 * are also searched cell by cell. A node's searches are interned under the tiles around it and what
 * they were asked, so the next version of the world repeats only those near an edit. */
#pragma once
#include "maps/hierarchy/link_graph.h"

/* Whether any cell of a cluster may be near this one, or this one near it (yard_is_near). */
static inline bool yard_link_cluster_is_near(const yard_link_cluster *part,
                                             const yard_nav_grid *nav, yard_cell cell)
{
    return !yard_nav_is_even(nav) &&
           yard_rect_holds(yard_rect_grown(part->block, YARD_MAX_NEAR_TILES),
                           yard_column_with(nav, cell));
}

/* The walks from a node that are shorter than the tables say, to the near nodes that edges leave
 * or, backwards, enter. They are not charged, and the graph keeps them. NULL if it was stopped or
 * memory ran out. */
const yard_link_walks *yard_near_walks_find(yard_link_graph *graph, uint32_t slot, bool is_backward,
                                            yard_sweeping *sweeping, yard_stop stop);
