/* Links in the hierarchy. They are few, so a search runs over their ends, with the tables as the
 * distance between them. Distances here are in the tables' units, charged as the profile says. */
#pragma once
#include "maps/hierarchy/climb.h"
#include "maps/search/tide.h"

/* A cell that has climbed to the root. Zero it before its first use. */
typedef struct {
    yard_cell cell;
    uint64_t island;
    yard_climb climb;
} yard_station;

/* The cell must be free. False if memory ran out. */
bool yard_station_set(yard_station *station, const yard_view *view, yard_cell cell);
void yard_station_clear(yard_station *station);

/* Measures walks from one station. The tables do not know the ways inside its own tile, so those
 * are found in `tide` when they are first needed. */
typedef struct {
    const yard_view *view;
    yard_tide *tide;
    const yard_station *from;
    bool has_own_tile, out_of_memory;
} yard_ruler;

/* Both give YARD_FAR if there is no such walk. This one stays inside the station's tile. */
uint32_t yard_ruler_inside(yard_ruler *ruler, yard_cell to);
uint32_t yard_ruler_to(yard_ruler *ruler, const yard_station *to);

typedef struct yard_transit {
    uint32_t count, stride; /* of hops; the stride is whole lanes */
    const yard_station **entries, **exits;
    uint32_t *tolls; /* never 0, so that no ways can circle */

    yard_station *stations;
    _Atomic(uint32_t *) *rows;
    atomic_size_t bytes, *account;
} yard_transit;

/* It adds the memory that it takes, now or later, to *account. NULL if memory ran out. */
yard_transit *yard_transit_create(const yard_view *view, atomic_size_t *account);

/* Accepts NULL. */
void yard_transit_destroy(yard_transit *transit);

/* The walks from a hop's exit to each hop's entry. A row is measured when any thread first needs
 * it. NULL if memory ran out. */
const uint32_t *yard_transit_row(const yard_view *view, yard_tide *tide, uint32_t hop);

/* Fills such a row for the ruler's station. */
void yard_transit_measure(yard_ruler *ruler, uint32_t *row);
