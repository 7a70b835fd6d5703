/* The best way to safety from every place near some threats. A way is better if it leaves fewer
 * avoided places, and then if it is cheaper. So it crosses a threat only if every way does, and
 * never enters a dead end.
 *
 * It is Dijkstra's search inwards from the rim of the near places, or fast marching if it is for
 * headings, in rounds: an avoided place is reached in one round, and searched from in the next. All
 * other free places are goals, so only the near ones take time or memory. */
#pragma once
#include "maps/base/field_cells.h"
#include "maps/query/flee/threats.h"

/* Beside the values of a field of directions, a way can be this plus the index of a link edge. */
enum { YARD_FLIGHT_FIRST_LINK_EDGE = 256 };

typedef struct {
    double cost;
    uint32_t round; /* the avoided places that the way leaves after this one */
    uint16_t way;
    bool is_settled;
    bool is_avoided; /* and no goal */
} yard_flight_node;

typedef struct {
    const yard_nav_grid *nav;
    const yard_threats *threats;
    bool partial;            /* a place with no way to safety goes as far as it can */
    bool is_for_headings;    /* costs are then travel times, and a step's direction is not kept */
    yard_flight_node *nodes; /* YARD_TILE_CELLS for each group of the near places */
} yard_flight;

/* Sets `nodes`, which the caller frees either way. False if it was stopped or memory ran out. */
bool yard_flight_solve(yard_flight *flight, yard_stop stop);

/* NULL unless the place is near. */
static inline yard_flight_node *yard_flight_node_at(const yard_flight *flight, yard_cell place)
{
    const yard_cell_set *near = &flight->threats->near;
    return yard_cell_set_holds(near, place) ? &flight->nodes[yard_near_index(near, place)] : NULL;
}

/* Of a near place whose way is a step. */
uint8_t yard_flight_heading(const yard_flight *flight, yard_cell place);
