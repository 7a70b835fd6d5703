/* The nodes and the queue of one A* search on the visibility graph. Internal to this folder. */
#pragma once
#include "maps/base/stop.h"
#include "maps/base/word_heap.h"
#include "maps/nav/line.h"
#include "maps/search/heuristic.h"
#include "maps/search/visibility/edges.h"

enum {
    YARD_NODE_BITS = 26,
    YARD_NODE_MASK = (1 << YARD_NODE_BITS) - 1
}; /* a corner in every cell */
#define YARD_FROM_START UINT32_MAX

typedef struct {
    double length; /* from the start; infinite until it is reached */
    uint32_t parent;
    uint32_t goal; /* the nearest that it sees, from 1; 0 for none */
    yard_corner corner;
    bool is_closed;
} yard_corner_node;

typedef struct {
    uint32_t tile, first_node;
    const yard_corner_tile *corners;
} yard_corner_page;

/* Scratch memory; a zeroed one is ready. Nodes come a tile at a time. */
typedef struct {
    yard_scan scan;
    YARD_ARRAY(uint32_t) page_of_tile; /* from 1; all 0 between searches */
    YARD_ARRAY(yard_corner_page) pages;
    YARD_ARRAY(yard_corner_node) nodes;
    yard_word_heap open;
    yard_heuristic heuristic; /* for its links */
} yard_frontier;

typedef struct {
    yard_frontier *memory;
    const yard_nav_grid *nav;
    const yard_corner_graph *graph;
    yard_point start;
    const yard_point *goals;
    /* Those are local, and all other points are as seen from above. */
    size_t goal_count;
    const double *bias;
    double min_bias, max_length;
    double scanned;      /* the length of path that the scans so far are enough for; 0 before any */
    yard_point min, max; /* of the box around the goals */
    double shortest;     /* with its goal's bias */
    uint32_t last_node;
    size_t goal;
    uint32_t link_nodes; /* the nodes before the corners'; 0 unless it takes links */
} yard_plane_search;

void yard_frontier_clear(yard_frontier *frontier);

/* Makes it ready for another search. */
void yard_frontier_forget(yard_frontier *frontier);

const yard_corner_page *yard_corner_page_add(const yard_plane_search *search, yard_cell tile);

/* Valid until the next call, as the nodes are. NULL if memory ran out. */
static inline const yard_corner_page *yard_corner_page_for(const yard_plane_search *search,
                                                           yard_corner corner)
{
    const yard_cell tile = yard_tile_of(yard_corner_cell(search->nav, corner));
    uint32_t page = search->memory->page_of_tile.items[yard_nav_tile_number(search->nav, tile)];
    return page ? &search->memory->pages.items[page - 1] : yard_corner_page_add(search, tile);
}

static inline yard_point yard_from_above(const yard_plane_search *search, yard_point local)
{
    return yard_point_on_floor(search->nav, local, 0);
}

static inline yard_point yard_goal_from_above(const yard_plane_search *search, size_t goal)
{
    return yard_from_above(search, search->goals[goal]);
}

/* Whether a straight line joins two local points. */
bool yard_plane_sees(const yard_plane_search *search, yard_point from, yard_point to);

static inline yard_point yard_node_point(const yard_plane_search *search, uint32_t number)
{
    if (number == YARD_FROM_START)
        return yard_from_above(search, search->start);
    yard_corner corner = search->memory->nodes.items[number].corner;
    return number < search->link_nodes ? yard_centre_of((yard_cell){corner.x, corner.y})
                                       : yard_corner_point(corner);
}

static inline yard_point yard_node_local_point(const yard_plane_search *search, uint32_t number)
{
    return number == YARD_FROM_START
               ? search->start
               : yard_point_raised(search->nav, yard_node_point(search, number),
                                   search->memory->nodes.items[number].corner.floor);
}

static inline double yard_gap_between(double at, double min, double max)
{
    double inside = at > min ? at : min;
    return at - (inside < max ? inside : max);
}

/* The lesser of `walked` and the least length from a point to a goal by way of links. */
double yard_rest_by_links(const yard_plane_search *search, yard_point from, double walked);

/* No path from a point to a goal is shorter. */
static inline double yard_rest_from(const yard_plane_search *search, yard_point from)
{
    double walked =
        yard_length((yard_point){yard_gap_between(from.x, search->min.x, search->max.x),
                                 yard_gap_between(from.y, search->min.y, search->max.y)});
    return search->link_nodes ? yard_rest_by_links(search, from, walked) : walked;
}

/* Lengths are in the order of their bits. A key keeps eight digits, so a node can be reached by a
 * shade less after it is closed, and is then opened again. */
static inline uint64_t yard_length_key(double length)
{
    uint64_t bits;
    memcpy(&bits, &length, sizeof bits);
    return bits & ~(uint64_t)YARD_NODE_MASK;
}

/* Queues a node if a path of this length is wanted. This and the offers of corners return false if
 * memory ran out. */
static inline bool yard_queue_node(const yard_plane_search *search, uint32_t number, double whole)
{
    return whole >= search->shortest || whole > search->max_length ||
           yard_word_heap_push(&search->memory->open, yard_length_key(whole) | number);
}

/* Whether a leg after `so_far` makes less than `length`, beyond rounding. */
static inline bool yard_leg_beats(double so_far, yard_point leg, double length)
{
    double spare = length * (1 - 1e-13) - so_far;
    return yard_dot(leg, leg) < spare * fabs(spare);
}

static inline bool yard_offer_corner(const yard_plane_search *search, yard_corner corner,
                                     double so_far, yard_point leg, uint32_t parent)
{
    const yard_corner_page *page = yard_corner_page_for(search, corner);
    if (!page)
        return false;
    uint32_t number = page->first_node + corner.slot / 2;
    yard_corner_node *node = &search->memory->nodes.items[number];
    if (!yard_leg_beats(so_far, leg, node->length))
        return true;
    double length = so_far + yard_length(leg);
    *node = (yard_corner_node){length, parent, node->goal, corner, false};
    return yard_queue_node(search, number,
                           length + yard_rest_from(search, yard_corner_point(corner)));
}

/* Queues the corners that are reached but not closed, after the heuristic has changed. */
bool yard_queue_open_corners(const yard_plane_search *search);

/* Offers the corners that the scan has found from a point. */
bool yard_offer_scanned(const yard_plane_search *search, yard_point from, double so_far,
                        uint32_t parent);

/* Counted from the least, since the heuristic has none. */
static inline double yard_plane_bias(const yard_plane_search *search, size_t goal)
{
    return search->bias ? search->bias[goal] - search->min_bias : 0;
}

static inline bool yard_end_is_better(const yard_plane_search *search, double length, size_t goal)
{
    return length <= search->max_length &&
           length + yard_plane_bias(search, goal) < search->shortest;
}

static inline void yard_offer_end(yard_plane_search *search, double length, uint32_t last_node,
                                  size_t goal)
{
    if (yard_end_is_better(search, length, goal)) {
        search->shortest = length + yard_plane_bias(search, goal);
        search->last_node = last_node;
        search->goal = goal;
    }
}
