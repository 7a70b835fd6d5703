/* Fields that are solved for every cell at once. Each writes the whole world row by row, in the
 * field's format, and lists the link edges that it takes; their cells are left to be marked. */
#pragma once
#include "maps/query/field/goals.h"
#include "maps/search/dijkstra.h"
#include "maps/search/fast_sweeping.h"

typedef struct {
    const yard_nav_grid *grid;
    const yard_kernels *kernels;
    const yard_cell_set *goals;
    yard_field_format format;
    yard_stop stop;
    /* Scratch. */
    yard_sweeping *sweeping;
    yard_dijkstra *dijkstra;
} yard_dense_request;

/* Shortest directions or costs. */
YARD_MUST_USE yard_status yard_solve_exact(const yard_dense_request *request, uint8_t *cells,
                                           yard_link_edge_list *taken);

YARD_MUST_USE yard_status yard_solve_headings(const yard_dense_request *request, uint8_t *cells,
                                              yard_link_edge_list *taken);
