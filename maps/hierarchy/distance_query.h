/* The distance between two cells by the hierarchy's tables, with a search of the cells where those
 * do not serve. Distances here are in the tables' units, charged as the profile says. */
#pragma once
#include "maps/hierarchy/upward_search.h"

/* A cell with its upward search, run to the root. Zero it before its first use. */
typedef struct {
    yard_cell cell;
    uint64_t component;
    yard_upward_search upward;
} yard_endpoint;

/* The cell must be free. False if memory ran out. The first stops the search at a level. */
bool yard_endpoint_set_below(yard_endpoint *node, const yard_hierarchy *hierarchy, yard_cell cell,
                             int level);

static inline bool yard_endpoint_set(yard_endpoint *node, const yard_hierarchy *hierarchy,
                                     yard_cell cell)
{
    return yard_endpoint_set_below(node, hierarchy, cell, 0);
}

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
enum { YARD_MAX_NEAR_TILES = 6 };

/* As seen from above. The box lies on one floor. */
static inline bool yard_is_near(const yard_nav_grid *nav, yard_cell from, yard_rect to)
{
    return !yard_nav_is_even(nav) &&
           yard_rect_holds(yard_rect_grown(yard_rect_from_above(nav->floors, to),
                                           yard_near_tiles(nav, from) * YARD_TILE - 1),
                           yard_cell_on_floor(nav->floors, from, 0));
}

static inline yard_cell yard_column_with(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_nav_column_of(nav, yard_tile_of(cell));
}

/* Of columns. */
static inline yard_block yard_near_block(const yard_nav_grid *nav, yard_cell from)
{
    return yard_rect_overlap(
        nav->columns,
        yard_rect_grown(yard_rect_of(yard_column_with(nav, from)), yard_near_tiles(nav, from)));
}

/* Whether a walk that the tables give as `distance` is one of those. */
bool yard_walk_needs_search(const yard_nav_grid *nav, yard_cell from, yard_cell to,
                            uint32_t distance);

/* Whether it is, whatever the tables give. False if in doubt. */
bool yard_walk_always_needs_search(const yard_nav_grid *nav, yard_cell from, yard_cell to);

/* Measures walks from one endpoint. The tables do not know the ways inside its own tile, and may
 * overrate those to near cells, so these are found in `sweeping` when they are needed. */
typedef struct {
    const yard_hierarchy *hierarchy;
    yard_sweeping *sweeping;
    const yard_endpoint *from;
    yard_stop stop;
    unsigned near_searches;
    bool has_many_near; /* so one search of all the near tiles is quicker than one towards each */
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

/* Both give YARD_FAR if there is no such walk. This one is to a cell of the endpoint's tile, stays
 * inside its column, and is for even ground. */
uint32_t yard_distance_query_inside(yard_distance_query *query, yard_cell to);
uint32_t yard_distance_query_to(yard_distance_query *query, const yard_endpoint *to);
