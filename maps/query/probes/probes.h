/* Small questions about a navigation grid of any depth. Bad cells are answered as yard_nav_reach
 * answers. */
#pragma once
#include "maps/query/query.h"

enum { YARD_MAX_RANGE_CELLS = 1 << 20 };

typedef struct {
    yard_absolute_cell cell;
    double cost;
    int32_t previous; /* the index of the cell that it is reached from; -1 for the start */
} yard_range_cell;

/* Every cell within the budget, by cost, row and column. The caller frees *cells.
 * YARD_ERR_TOO_LARGE past YARD_MAX_RANGE_CELLS. */
YARD_MUST_USE yard_status yard_range_find(const yard_nav_data *data, yard_searcher *searcher,
                                          yard_absolute_cell from, double max_cost,
                                          yard_range_cell **cells, size_t *count);

/* The nearest free cell, the first in reading order of any that tie. Unless `reachable_from` is
 * NULL, it is one that a path from there leads to. YARD_UNREACHABLE if no cell is free. */
YARD_MUST_USE yard_status yard_nearest_cell(const yard_nav_data *data, yard_searcher *searcher,
                                            yard_absolute_cell at,
                                            const yard_absolute_cell *reachable_from,
                                            yard_absolute_cell *found);

/* Any of the reachable cells within `radius`, each as likely as another. */
YARD_MUST_USE yard_status yard_random_cell(const yard_nav_data *data, yard_absolute_cell from,
                                           double radius, uint64_t seed, yard_absolute_cell *found,
                                           yard_stop stop);

/* YARD_OK if the line between two centres enters no blocked cell, squeezes between no two and
 * crosses no opaque fence. Otherwise, unless an end is outside the world, *hit is the first cell in
 * the way. The navigation grid is that of a unit of size 1. */
YARD_MUST_USE yard_status yard_sight_line(const yard_nav_data *data, yard_searcher *searcher,
                                          yard_absolute_cell from, yard_absolute_cell to,
                                          yard_absolute_cell *hit);

/* Whether each leg is a straight run of allowed steps, or a link. If so it sets *cost, and if not,
 * *broken_at to the point where the first that is not starts. False too if it is stopped. */
bool yard_path_is_valid(const yard_nav_data *data, const yard_absolute_cell *points, size_t count,
                        size_t *broken_at, double *cost, yard_stop stop);
