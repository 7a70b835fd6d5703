/* The ends of links as nodes of the search in the plane. Internal to this folder.
 *
 * With n link edges, the first 3n nodes are the links'. An entry has the number of the first edge
 * that leaves its cell. An exit has that too if it is also an entry, and otherwise one from n on.
 * Node 2n + i is the approach to entry i: its length is the least that a straight line from a
 * source would give, and only when that is the best in the queue is the entry joined to the corners
 * and sources that it sees. A source is the start, or an exit that its link is the best way to. */
#pragma once
#include "maps/search/visibility/frontier.h"

typedef struct {
    double rest;        /* the least length to a goal by a link from here; negative until needed */
    uint32_t link_edge; /* by which the node is reached, or YARD_WALKED */
    uint32_t tried;     /* the sources before this have been */
    bool is_joined;     /* to the corners that it sees */
} yard_link_end;

typedef struct {
    yard_point point; /* as seen from above */
    double length;
    yard_rect seen; /* likewise, around all that can be seen from it */
    uint32_t node;
} yard_walk_source;

/* One of the entries that a corner sees. */
typedef struct {
    uint32_t entry, next; /* `next` is from 1; 0 after the last */
} yard_sighting;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_link_end) ends; /* for the first 2n nodes */
    YARD_ARRAY(yard_walk_source) sources;
    YARD_ARRAY(yard_sighting) sightings;
    YARD_ARRAY(uint32_t) first_sighting; /* by node, from 1; those past the end have none */
    yard_cone_list unscanned;
} yard_link_ends;

void yard_link_ends_clear(yard_link_ends *links);

/* All of these return false if they are stopped or memory ran out. */

/* Leaves room for the links' nodes in a search that has no nodes yet. */
bool yard_link_ends_reserve(const yard_plane_search *search);

/* Makes the search take links. It empties the queue, and queues the approaches from its start. So
 * the queue stays empty if no link can beat `shortest`. */
bool yard_link_ends_begin(yard_link_ends *links, yard_plane_search *search, yard_stop stop);

/* Expands one of those nodes. */
bool yard_link_ends_expand(yard_link_ends *links, yard_plane_search *search, uint32_t number,
                           yard_stop stop);

/* Offers the entries that a corner sees. */
bool yard_link_ends_offer_seen(yard_link_ends *links, const yard_plane_search *search,
                               uint32_t corner, yard_stop stop);
