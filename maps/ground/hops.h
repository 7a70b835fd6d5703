/* The links that one kind of unit can take, one way at a time, and which islands they join. */
#pragma once
#include <stddef.h>

#include "maps/view.h"

typedef struct {
    yard_cell from, to;
    uint64_t from_island, to_island;
    double cost;
    const char *name; /* the snapshot's */
} yard_hop;

/* A zeroed one has none. */
typedef struct {
    yard_hop *items;  /* in reading order of `from` */
    uint32_t *by_end; /* their indexes, in reading order of `to` */
    uint32_t count;
    uint64_t *islands; /* those that a hop leaves or enters, in order */
    uint32_t island_count;
    uint64_t *reaches; /* for each of them, a bit for each that it leads to */
    size_t bytes;
} yard_hops;

/* Needs the view's regions. False if memory ran out; clear them either way. */
bool yard_hops_find(yard_hops *hops, const yard_view *view);
void yard_hops_clear(yard_hops *hops);

/* The first place in `items` whose `from` is not before this cell. */
uint32_t yard_hops_first_from(const yard_hops *hops, yard_cell cell);

typedef struct {
    uint32_t first, end;
} yard_hop_span;

/* The places in `items` of the hops that start on a cell, and in `by_end` of those that end on it.
 */
yard_hop_span yard_hops_from(const yard_hops *hops, yard_cell cell);
yard_hop_span yard_hops_to(const yard_hops *hops, yard_cell cell);

/* An island's place in `islands`, or island_count if it is not there. */
uint32_t yard_hops_island_place(const yard_hops *hops, uint64_t island);

/* By places in `islands`. */
static inline bool yard_hops_lead(const yard_hops *hops, uint32_t from, uint32_t to)
{
    size_t bit = (size_t)from * hops->island_count + to;
    return hops->reaches[bit / 64] >> bit % 64 & 1;
}

/* Whether a path leads from one island to another. */
static inline bool yard_hops_join(const yard_hops *hops, uint64_t from, uint64_t to)
{
    if (from == to || hops->island_count == 0)
        return from == to;
    uint32_t places[2] = {yard_hops_island_place(hops, from), yard_hops_island_place(hops, to)};
    return places[0] < hops->island_count && places[1] < hops->island_count &&
           yard_hops_lead(hops, places[0], places[1]);
}

/* Equal for two islands exactly if each can be reached from the other. */
uint64_t yard_hops_circuit(const yard_hops *hops, uint64_t island);
