/* Fields that are solved for every cell at once. Each writes a page for every tile with a free
 * cell, and lists the link edges that it takes; their cells are left to be marked. */
#pragma once
#include "maps/query/field/goals.h"
#include "maps/query/field/pages.h"
#include "maps/search/dijkstra.h"
#include "maps/search/eikonal.h"
#include "maps/search/fast_sweeping.h"

typedef struct {
    const yard_nav_grid *grid;
    const yard_kernels *kernels;
    const yard_cell_set *goals;
    const yard_field_pages *pages;
    yard_stop stop;
    yard_rect part; /* of headings: the only cells to solve, or empty for all */
    /* Scratch. */
    yard_sweeping *sweeping;
    yard_dijkstra *dijkstra;
    yard_eikonal *eikonal;
} yard_dense_request;

/* Shortest directions or costs. */
YARD_MUST_USE yard_status yard_solve_exact(const yard_dense_request *request,
                                           yard_link_edge_list *taken);

YARD_MUST_USE yard_status yard_solve_headings(const yard_dense_request *request,
                                              yard_link_edge_list *taken);
