/* Small questions about a navigation grid of any depth. Bad cells are answered as yard_nav_reach
 * answers. */
#pragma once
#include "maps/base/absolute_point.h"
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
 * NULL, it is one that a path from there leads to. YARD_UNREACHABLE if no cell is free.
 * search/nearest.h says how other floors count. */
YARD_MUST_USE yard_status yard_nearest_cell(const yard_nav_data *data, yard_searcher *searcher,
                                            yard_absolute_cell at,
                                            const yard_absolute_cell *reachable_from,
                                            yard_absolute_cell *found);

/* Any of the reachable cells within `radius`, each as likely as another. A radius of
 * YARD_MAX_COORDINATE is none, and takes in every floor. */
YARD_MUST_USE yard_status yard_random_cell(const yard_nav_data *data, yard_searcher *searcher,
                                           yard_absolute_cell from, double radius, uint64_t seed,
                                           yard_absolute_cell *found);

/* YARD_OK if the line between two centres enters no blocked cell, squeezes between no two and
 * crosses no opaque fence. Otherwise, unless an end is outside the world, *hit is the first cell in
 * the way. Unless `points` is NULL, the line joins those two instead, which are in these cells. The
 * navigation grid is that of a unit of size 1. */
YARD_MUST_USE yard_status yard_sight_line(const yard_nav_data *data, yard_searcher *searcher,
                                          yard_absolute_cell from, yard_absolute_cell to,
                                          const yard_absolute_point *points,
                                          yard_absolute_cell *hit);

/* Whether a path can still be walked. */
typedef struct {
    bool is_valid;
    double cost;      /* if so */
    size_t broken_at; /* if not, the point where the first leg that cannot starts */
} yard_verdict;

/* Each leg must be a straight run of allowed steps, or a link. It is not valid if it is stopped. */
yard_verdict yard_check_cells(const yard_nav_data *data, const yard_absolute_cell *cells,
                              size_t count, bool one_turn, yard_stop stop);

/* The points of a smooth or any-angle path, as a yard_path has them. */
typedef struct {
    const yard_absolute_point *points;
    size_t count;       /* at least 1 */
    bool has_positions; /* as its query had: they are the unit's centre, and its ends true */
    /* That of its query. Without it, the path is taken as any-angle if it could be. */
    bool has_mode;
    yard_mode mode;
    bool one_turn; /* it may not go on from a zone of control, but for one that it starts in */
} yard_points_check;

/* Each leg must be a line that the unit has room for, or a link. It sets *verdict on YARD_OK, and
 * on YARD_OUT_OF_BOUNDS, which is for a point outside the world. */
YARD_MUST_USE yard_status yard_check_points(const yard_nav_data *data, yard_searcher *searcher,
                                            const yard_points_check *check, yard_verdict *verdict);

/* The same for positions in a world that has heights. Each has the floor that its height gives, but
 * is taken to be where its leg leads if the ground there is about as near. */
YARD_MUST_USE yard_status yard_check_on_ground(const yard_nav_data *data, yard_searcher *searcher,
                                               const yard_snapshot *world,
                                               const yard_points_check *check,
                                               const double *heights, yard_verdict *verdict);
