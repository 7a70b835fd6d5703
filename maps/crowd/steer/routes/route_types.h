/* What route_search.h takes and gives. */
#pragma once
#include "maps/base/heap.h"
#include "maps/crowd/steer/routes/destination.h"
#include "maps/crowd/steer/routes/regions.h"

enum { YARD_ROUTE_POINTS = 32, YARD_MAX_SEARCHED_NODES = 1 << 20 };

typedef struct {
    const yard_destination *destination;
    yard_guide *guide; /* aimed at it; NULL for the straight line, which no area has */
    bool is_exact;     /* the heuristic has no weight */
    /* A search that is allowed YARD_MAX_SEARCHED_NODES and finds no way in them is shut in. */
    size_t max_expansions;
    /* Unless the radius is 0, the route keeps within this circle, as seen from above. */
    yard_point centre;
    double radius;
} yard_route_query;

typedef enum {
    YARD_ROUTE_FOUND,
    YARD_ROUTE_SHUT_IN,  /* it has been everywhere that the agent can go */
    YARD_ROUTE_SHUT_OUT, /* or everywhere that leads to the destination */
    YARD_ROUTE_UNKNOWN,  /* it has reached a limit of the query's */
} yard_route_outcome;

typedef struct {
    yard_route_outcome outcome;
    /* The start of a route that is found. */
    yard_point points[YARD_ROUTE_POINTS];
    size_t count;
    bool is_whole, takes_link; /* the last point is in the destination, or on `link_place` */
    yard_cell link_place;
    bool is_straight;    /* it is one point, which the agent can go straight to */
    double overlap;      /* of the agent and the walls, at its start */
    bool starts_on_grid; /* the first point is its own place, so it can slide towards the second */
    uint32_t blocked_by; /* an agent that shuts the way, or UINT32_MAX if none is to blame */
} yard_route;

static inline bool yard_route_is_shut(const yard_route *route)
{
    return route->outcome == YARD_ROUTE_SHUT_IN || route->outcome == YARD_ROUTE_SHUT_OUT;
}

/* Scratch, and what agents share. A zeroed one is ready. */
typedef struct {
    yard_lattice lattice;
    yard_lattice_regions regions;
    bool has_given_up; /* on the largest search, so later ones are kept short */
    yard_heap open;
    YARD_ARRAY(uint32_t) expanded;
    uint32_t search_stamp;
    /* The rest is for one destination. */
    yard_destination destination;
    uint32_t stamp;
    uint32_t route_stamp;         /* it lasts while the destination only grows */
    YARD_ARRAY(uint32_t) flooded; /* first the nodes from which the agent can go straight in */
    size_t end_count;             /* of those, which are its *ends* */
    size_t flooded_from;          /* how many have had their neighbours added */
    bool has_ends;
    uint32_t shut_out_by; /* an agent's index plus 1, once it is known */
} yard_route_search;

/* On open ground, an agent need not heed any that are further ahead than this: no row of them is as
 * long. */
static inline double yard_open_ground_horizon(const yard_free_space *space)
{
    const yard_immobile *immobile = space->immobile;
    return 2 * (immobile->sum_of_radii + space->radius * (double)immobile->agents.count) +
           YARD_ROUTE_POINTS * space->scale;
}
