/* Textbook Dijkstra and A* on a binary heap. They share no code with the engine: tests take them
 * as the truth and benchmarks as the baseline. */
#pragma once
#include "maps/query/path/path.h"
#include "tests/support/grid.h"

typedef struct reference reference;

/* Copies the map. */
reference *reference_create(const grid *map);
reference *reference_create_hex(const grid *map); /* in the layout odd-r */
void reference_destroy(reference *search);

/* Finds the cost from one cell to every other, for reference_cost_to to read. */
void reference_dijkstra(reference *search, yard_absolute_cell from);

/* The same from the nearest of the cells that are flagged, row by row. */
void reference_dijkstra_from_all(reference *search, const bool *sources);

/* Infinite if there is no path. */
double reference_cost_to(const reference *search, yard_absolute_cell to);

/* A shortest path with every cell, valid until the next search. If there is none, it has no points
 * and an infinite cost. */
yard_path reference_astar(reference *search, yard_absolute_cell from, yard_absolute_cell to);
