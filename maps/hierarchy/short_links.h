/* Chooses the links that the hierarchy's tables include, and lays them out as edges of its leaves.
 * The others remain for the link graph. The choice depends only on the navigation grid.
 *
 * A link is included if it is two-way, since tables are symmetric; if it is short; if the ground
 * around it is even; and if there is room for it in its tiles and on the borders between them.
 * Links are tried in reading order. Where costs vary, portals serve only long trips (detours.h), so
 * each walk to or from a link needs a search of its own; and `charge: enter` is symmetric only if a
 * link's ends cost the same.
 *
 * A link inside one tile is one edge of that leaf. Any other crosses the borders along the row of
 * its first end's tile, and then down the column of its second's. It has a portal of its own on
 * each, which is on no cell, and is an edge in each tile on the way.
 *
 * A link between floors starts from its lower end, and its first part is an edge of that column.
 * Each of the two leaves has a *loop* in its place: an edge from its own end of it to the same. */
#pragma once
#include "maps/nav/grid.h"

enum {
    YARD_SHORT_LINK_CELLS = 2 * YARD_TILE, /* between its ends, along each axis */
    YARD_MAX_LINK_ENDS = 30,               /* in one tile */
    YARD_MAX_LINK_PORTALS = 10,            /* on one border */
    YARD_LINK_SHIFT_ROW = 4 * YARD_SHORT_LINK_CELLS,
};

/* The part of a link that lies in one tile. It has no padding, so it can be hashed. */
typedef struct {
    /* Each is a cell index or, from YARD_NAV_TILE_CELLS on, a place among a side's link portals:
     * side * YARD_MAX_LINK_PORTALS + place. */
    uint16_t ends[2];
    uint32_t units; /* never 0 */
    /* In a link's first part, the move from its first end to its second, as
     * (climb * YARD_LINK_SHIFT_ROW + y) * YARD_LINK_SHIFT_ROW + x. In an upper loop, the move back.
     * In the others, 0. */
    int32_t shift;
} yard_leaf_edge;

typedef struct {
    const yard_leaf_edge *items;
    uint32_t count;
} yard_leaf_edges;

/* The nearest whole number of rows. */
static inline int32_t yard_link_shift_rows(int32_t shift)
{
    return (shift + (shift < 0 ? -1 : 1) * YARD_LINK_SHIFT_ROW / 2) / YARD_LINK_SHIFT_ROW;
}

static inline int32_t yard_link_shift_climb(int32_t shift)
{
    return yard_link_shift_rows(yard_link_shift_rows(shift));
}

static inline yard_cell yard_cell_shifted(const yard_nav_grid *nav, yard_cell cell, int32_t shift)
{
    const int32_t rows = yard_link_shift_rows(shift);
    const int32_t climb = yard_link_shift_rows(rows);
    cell.x += shift - rows * YARD_LINK_SHIFT_ROW;
    cell.y += rows - climb * YARD_LINK_SHIFT_ROW;
    return yard_cell_raised(nav->floors, cell, climb);
}

/* A zeroed one is that of a grid with no links. */
typedef struct {
    /* Places in the grid's link edges, in order. A link's two edges are in the same list. */
    uint32_t *included, *remaining;
    uint32_t included_count, remaining_count;

    uint32_t *first_edge; /* for each tile, and one more; NULL if no link is included */
    yard_leaf_edge *edges;
    /* The components that included links join, in order, and for each the place of the one that
     * stands for all those joined to it. */
    uint64_t *components;
    uint32_t *leaders;
    uint32_t component_count;
    uint32_t saving;       /* the most that one saves of the least possible walk, in 65,536ths */
    uint32_t highest_cost; /* of the ground around one */
    size_t bytes;
} yard_short_links;

/* `links` must be zeroed. False if memory ran out. Clear it either way. */
bool yard_short_links_choose(yard_short_links *links, const yard_nav_grid *nav);
void yard_short_links_clear(yard_short_links *links);

static inline yard_leaf_edges yard_short_links_in(const yard_short_links *links, size_t tile_number)
{
    if (!links->first_edge)
        return (yard_leaf_edges){0};
    uint32_t first = links->first_edge[tile_number];
    return (yard_leaf_edges){links->edges + first, links->first_edge[tile_number + 1] - first};
}

static inline bool yard_leaf_edges_equal(yard_leaf_edges a, yard_leaf_edges b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

/* A link edge's cost in the tables' units. It is never 0, so that no ways can circle. */
uint32_t yard_link_edge_units(const yard_link_edge *edge);

/* Maps the grid's components to numbers that are equal exactly if walks and included links join
 * them. 0 stays 0. */
uint64_t yard_short_links_component(const yard_short_links *links, uint64_t component);

/* Turns a distance that no walk can beat into one that no way with included links can. */
static inline uint64_t yard_short_links_floor(const yard_short_links *links, uint64_t walk)
{
    return walk * (65536 - links->saving) >> 16;
}
