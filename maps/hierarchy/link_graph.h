/* Links in the hierarchy. They are few, so they form a small complete graph of their own, in which
 * the walk from one link's exit to another's entry is a distance query on the tables. Distances
 * here are in the tables' units, charged as the profile says. */
#pragma once
#include "maps/hierarchy/upward_search.h"

/* A cell with its upward search, run to the root. Zero it before its first use. */
typedef struct {
    yard_cell cell;
    uint64_t component;
    yard_upward_search upward;
} yard_endpoint;

/* The cell must be free. False if memory ran out. */
bool yard_endpoint_set(yard_endpoint *node, const yard_hierarchy *hierarchy, yard_cell cell);
void yard_endpoint_clear(yard_endpoint *node);

/* About how long an upward search takes. */
static inline size_t yard_endpoint_ns(const yard_hierarchy *hierarchy)
{
    return 1000 + (size_t)hierarchy->root->strides_below * 16;
}

/* A distance that no walk from a cell into a box can beat. */
uint64_t yard_floor_distance(const yard_nav_grid *nav, yard_cell from, yard_rect to);

/* Portals serve long trips (detours.h). On uneven ground, shorter walks are searched cell by cell
 * as well, within this many tiles of the start. */
int32_t yard_near_tiles(const yard_nav_grid *nav, yard_cell from);

static inline bool yard_is_near(const yard_nav_grid *nav, yard_cell from, yard_rect to)
{
    return !yard_nav_is_even(nav) &&
           yard_rect_holds(yard_rect_grown(to, yard_near_tiles(nav, from) * YARD_TILE - 1), from);
}

static inline yard_block yard_near_block(const yard_nav_grid *nav, yard_cell from)
{
    return yard_rect_overlap(
        nav->world, yard_rect_grown(yard_rect_of(yard_tile_of(from)), yard_near_tiles(nav, from)));
}

/* Measures walks from one endpoint. The tables do not know the ways inside its own tile, and may
 * overrate those to near cells, so these are found in `sweeping` when they are needed. */
typedef struct {
    const yard_hierarchy *hierarchy;
    yard_sweeping *sweeping;
    const yard_endpoint *from;
    yard_stop stop;
    unsigned near_searches;
    bool has_own_tile;
    bool has_failed; /* it was stopped or memory ran out, so its answers are of no use */
} yard_distance_query;

/* Charges for meeting one other endpoint. False if the query has failed. */
static inline bool yard_distance_query_meter(yard_distance_query *query)
{
    query->has_failed |= !yard_meter(query->stop, 100 + query->hierarchy->root->strides_below / 16);
    return !query->has_failed;
}

/* The walk that the tables give as `distance`, which may be YARD_FAR, or a shorter one to a near
 * cell. In that case the fast sweep's labels lead from the cell to the endpoint. Neither is
 * charged. */
uint32_t yard_distance_query_refine(yard_distance_query *query, yard_cell to, uint32_t distance);

/* Both give YARD_FAR if there is no such walk. This one stays inside the endpoint's tile, and is
 * for even ground. */
uint32_t yard_distance_query_inside(yard_distance_query *query, yard_cell to);
uint32_t yard_distance_query_to(yard_distance_query *query, const yard_endpoint *to);

typedef struct {
    const yard_hierarchy *hierarchy; /* which must outlive it */
    uint32_t count, stride;          /* of link edges; the stride is whole lanes */
    const yard_endpoint **entries, **exits;
    uint32_t *edge_costs; /* never 0, so that no ways can circle */

    yard_endpoint *nodes;
    _Atomic(uint32_t *) *rows;
    atomic_size_t bytes, *account;
} yard_link_graph;

/* A graph that is yet to be built. It adds the memory that it takes, now or later, to *account.
 * NULL if memory ran out. */
yard_link_graph *yard_link_graph_create(const yard_hierarchy *hierarchy, atomic_size_t *account);

/* False if it was stopped or memory ran out; another call then resumes it. */
bool yard_link_graph_build(yard_link_graph *graph, yard_stop stop);

/* Accepts NULL. */
void yard_link_graph_destroy(yard_link_graph *graph);

/* The walks from a link edge's exit to each link edge's entry. A row is measured when any thread
 * first needs it. NULL if it was stopped or memory ran out. */
const uint32_t *yard_link_graph_row(yard_link_graph *graph, yard_sweeping *sweeping, uint32_t edge,
                                    yard_stop stop);

/* Fills such a row for the distance query's endpoint. */
void yard_link_graph_measure(const yard_link_graph *graph, yard_distance_query *query,
                             uint32_t *row);
