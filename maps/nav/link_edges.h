/* The links that one kind of unit can take, as directed edges, and the transitive closure of the
 * components that they join. */
#pragma once
#include <stdatomic.h>
#include <stddef.h>

#include "maps/base/geometry.h"
#include "maps/base/meter.h"
#include "maps/base/reachability.h"

typedef struct {
    yard_cell from, to;
    uint64_t from_component, to_component;
    double cost;
    const char *name; /* the snapshot's */
} yard_link_edge;

/* A zeroed one has none. */
typedef struct {
    yard_link_edge *items; /* in reading order of `from`, and then by name */
    uint32_t *by_end;      /* their indexes, in reading order of `to` */
    uint32_t count;
    /* A Bloom filter of their ends with one hash, since searches ask about every cell. */
    uint64_t *filter;
    uint32_t filter_words;
    uint64_t *components; /* those that a link edge leaves or enters, in order */
    uint32_t component_count;
    yard_reachability reachability; /* among them */
    yard_cell *blocked;             /* for each link that only a blocked end keeps out, that end */
    uint32_t blocked_count;
    size_t bytes;
    atomic_uint *references; /* to all the arrays; NULL until they are indexed */
} yard_link_edges;

/* Reserve room, append to `items` in order of name and to `blocked`, and index them. Each returns
 * false if memory ran out. */
bool yard_link_edges_reserve(yard_link_edges *edges, size_t max);
bool yard_link_edges_index(yard_link_edges *edges, yard_stop stop);
void yard_link_edges_clear(yard_link_edges *edges);

/* Another reference to edges that are indexed. Clear each. */
static inline yard_link_edges yard_link_edges_share(const yard_link_edges *edges)
{
    ++*edges->references;
    return *edges;
}

/* The first place in `items` whose `from` is not before this cell, and in `by_end` whose `to` is
 * not. */
uint32_t yard_link_edges_first_from(const yard_link_edges *edges, yard_cell cell);
uint32_t yard_link_edges_first_to(const yard_link_edges *edges, yard_cell cell);

typedef struct {
    uint32_t first, end;
} yard_link_edge_span;

/* The places in `items` of the edges that start on a cell, and in `by_end` of those that end on
 * it. */
yard_link_edge_span yard_link_edges_from(const yard_link_edges *edges, yard_cell cell);
yard_link_edge_span yard_link_edges_to(const yard_link_edges *edges, yard_cell cell);

/* A component's place in `components`, or component_count if it is not there. */
uint32_t yard_link_edges_place(const yard_link_edges *edges, uint64_t component);

/* By places in `components`. */
static inline bool yard_link_edges_lead(const yard_link_edges *edges, uint32_t from, uint32_t to)
{
    return yard_reachability_leads(&edges->reachability, from, to);
}

/* Whether a path leads from one component to another. */
static inline bool yard_link_edges_join(const yard_link_edges *edges, uint64_t from, uint64_t to)
{
    if (from == to || edges->component_count == 0)
        return from == to;
    uint32_t places[2] = {yard_link_edges_place(edges, from), yard_link_edges_place(edges, to)};
    return places[0] < edges->component_count && places[1] < edges->component_count &&
           yard_link_edges_lead(edges, places[0], places[1]);
}

/* Names the strongly connected component: it is equal for two components exactly if each can be
 * reached from the other. */
uint64_t yard_link_edges_circuit(const yard_link_edges *edges, uint64_t component);
