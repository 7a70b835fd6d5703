/* A graph of one agent's free space, which is made as far as it is searched. Most cells have one
 * node, the place of the agent's class, with that grid's steps as its edges. A cell that is near an
 * agent that cannot move, or near a wall in a zone that thins, is *fine*. It has up to four nodes
 * half a cell apart, each retracted from the obstacles, so that some lie along the middle of any
 * narrow gap. Their edges are tested against the true shapes.
 *
 * Cells are the real ones, under a place's anchor. Open ground is given cells of the space's scale.
 */
#pragma once
#include "maps/crowd/steer/routes/cell_pages.h"
#include "maps/crowd/steer/routes/free_space.h"

#define YARD_NO_NODE UINT32_MAX

/* In cells. A step between two places that leave this much room cannot meet an obstacle. */
#define YARD_FINE_MARGIN 1.2

typedef struct {
    uint32_t to;
    float cost;
} yard_lattice_edge;

typedef struct {
    yard_point point;
    yard_cell cell;
    uint32_t first_edge;
    uint16_t ground_cost;
    uint8_t edge_count, quarter;
    bool is_fine, has_edges;

    /* The rest is for route_search.c. Each part is valid if its stamp is the search's own. */
    bool is_expanded, came_by_link, leaves_by_link;
    uint32_t search_stamp, parent;
    double cost_so_far;
    float estimate;
    uint32_t route_stamp, next; /* on a route that has been found */
    uint32_t flood_stamp;       /* it has a way to the destination */
    uint32_t shut_in_by; /* an agent's index plus 1, if every node that it leads to has one */
} yard_lattice_node;

/* Consecutive nodes. */
typedef struct {
    uint32_t first, end;
} yard_node_span;

/* A zeroed one is ready for yard_lattice_begin. */
typedef struct {
    yard_free_space space;     /* its flag is also raised if the lattice runs out of memory */
    const yard_nav_grid *grid; /* the class's; NULL on open ground */
    yard_point origin;         /* of the cells of open ground */
    yard_cell_pages pages;
    YARD_ARRAY(yard_lattice_node) nodes;
    YARD_ARRAY(yard_lattice_edge) edges;
} yard_lattice;

/* Makes it that of a space, around a point. The class's routes are open. False if it could not keep
 * its nodes, as it does for another agent of the same size and class. */
bool yard_lattice_begin(yard_lattice *lattice, const yard_free_space *space, yard_point around);
void yard_lattice_clear(yard_lattice *lattice);

yard_cell yard_lattice_cell(const yard_lattice *lattice, yard_point point);

/* These three may move the nodes and edges in memory. */

yard_node_span yard_lattice_nodes(yard_lattice *lattice, yard_cell cell);

/* Those of a free cell and of the cells that touch it, across any ramp. Returns how many spans. */
size_t yard_lattice_around(yard_lattice *lattice, yard_cell cell,
                           yard_node_span spans[YARD_DIRECTIONS + 1]);

/* Sets a node's edges, if it lacks them. They can be taken either way, and none is a link. */
void yard_lattice_connect(yard_lattice *lattice, uint32_t node);

/* The cell of a place, and the reverse. */
static inline yard_cell yard_lattice_cell_of(const yard_lattice *lattice, yard_cell place)
{
    const int32_t anchor = lattice->grid->shape.anchor;
    return (yard_cell){place.x + anchor, place.y + anchor};
}

static inline yard_cell yard_lattice_place_of(const yard_lattice *lattice, yard_cell cell)
{
    const int32_t anchor = lattice->grid->shape.anchor;
    return (yard_cell){cell.x - anchor, cell.y - anchor};
}

/* The cost of a step of a grid that allows it. */
static inline double yard_lattice_step_cost(const yard_nav_grid *grid, uint32_t cost_sum,
                                            unsigned direction)
{
    return cost_sum * (yard_is_diagonal(direction) && !yard_nav_is_hex(grid) ? M_SQRT1_2 : 0.5);
}

/* Whether the class's grid alone does not show where the agent has room among the walls. */
bool yard_lattice_differs_from_grid(const yard_free_space *space);
