/* Fields that are solved for every cell at once. Each writes the whole world row by row, in the
 * field's format, and lists the link edges that it takes; their cells are left to be marked. */
#pragma once
#include "maps/query/field/goals.h"
#include "maps/query/searcher.h"

/* Shortest directions or costs. */
YARD_MUST_USE yard_status yard_solve_exact(const yard_nav_data *nav, yard_searcher *searcher,
                                           const yard_cell_set *goals, yard_field_format format,
                                           uint8_t *cells, yard_link_edge_list *taken);

YARD_MUST_USE yard_status yard_solve_headings(const yard_nav_data *nav, yard_searcher *searcher,
                                              const yard_cell_set *goals, uint8_t *cells,
                                              yard_link_edge_list *taken);

/* Runs searcher->sweeping over a block, from the goals in its tiles. */
YARD_MUST_USE yard_status yard_sweeping_from_goals(const yard_nav_data *nav,
                                                   yard_searcher *searcher,
                                                   const yard_cell_set *goals, yard_block block,
                                                   yard_units units, bool may_give_up);
