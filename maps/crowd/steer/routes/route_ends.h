/* One search of route_search.c: where it can end, and the proofs that it will find no way. */
#pragma once
#include "maps/crowd/steer/routes/route_types.h"

enum {
    LONG_SEARCH = 4096,
    EXPANSION_NS = 400,
    STEP_NS = 100,
    MAX_STARTS = 4 * (YARD_DIRECTIONS + 1),
};

/* In cells, the longest way between a node and the agent or its destination. */
#define MAX_ACCESS 1.6

typedef struct {
    yard_route_search *shared;
    yard_lattice *lattice;
    yard_free_space *space; /* the lattice's */
    const yard_route_query *query;
    yard_route *route;
    yard_point start;
    yard_lattice_edge starts[MAX_STARTS];
    size_t start_count;
    yard_guide *detour; /* NULL until it is aimed (detour.h) */
} search;

static inline yard_lattice_node *node_at(const search *work, uint32_t number)
{
    return &work->lattice->nodes.items[number];
}

/* Charges for some work. */
static inline bool may_go_on(const search *work, size_t ns)
{
    const yard_guide *guide = work->query->guide;
    return yard_meter(work->space->crowd->stop, ns) && !work->space->is_out_of_memory &&
           (!guide || guide->status == YARD_OK);
}

/* The links that leave a cell or, backwards, enter it. */
static inline yard_link_edge_span links_at(const search *work, yard_cell cell, bool is_backwards)
{
    const yard_nav_grid *grid = work->lattice->grid;
    if (!grid || grid->link_edges.count == 0)
        return (yard_link_edge_span){0, 0};
    const yard_cell place = yard_lattice_place_of(work->lattice, cell);
    return (is_backwards ? yard_link_edges_to : yard_link_edges_from)(&grid->link_edges, place);
}

/* Whether the agent can go from a point into the destination with no more nodes, and where to. */
bool yard_route_can_finish(const search *work, yard_point point, double overlap, yard_point *end);

/* These two return whether there is no way, and if so set the route. The first uses only what
 * earlier searches found. The second works for a share of the time that this one has taken. */
bool yard_route_is_known_shut(const search *work);
bool yard_route_prove_shut(const search *work);

/* Sets the route of a search that has no way. The agent to blame is the one that it has been beside
 * where the destination seemed nearest. */
void yard_route_shut_in(const search *work, bool has_been_everywhere);
