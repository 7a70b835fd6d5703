/* Where a unit is to go, as paths and fields both take it. It borrows what it points to. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/base/distance.h"
#include "maps/query/query.h"

typedef enum {
    YARD_GOAL_AT,
    YARD_GOAL_WITHIN, /* `distance` of it, from the unit's nearest cell */
    YARD_GOAL_AWAY,   /* at least `distance` from each of its cells (query/flee) */
} yard_goal_kind;

enum {
    YARD_MAX_GOALS = 10000,
    YARD_MAX_BIAS = 1000000,
    /* In the boxes around a goal's discs, inside the world, where every cell is looked at. */
    YARD_MAX_GOAL_CELLS = 1 << 28,
};

/* One cell, a list of cells, or an area. Cells outside the world are skipped. */
typedef struct {
    yard_absolute_cell to;
    const yard_absolute_cell *cells; /* in place of `to`; NULL for none */
    size_t count;
    const double *bias;       /* for each of `cells`, a cost that counts in choosing; or NULL */
    const yard_feature *area; /* the snapshot's, in place of either; NULL for none */
    yard_goal_kind kind;
    double distance;
    bool needs_sight; /* only with YARD_GOAL_WITHIN */
    /* In world coordinates, `to` and each of `cells` stand for a point in the plane, where the
     * unit's centre is to be or from which its centre's `distance` is measured. */
    bool has_positions;
    yard_absolute_point point;
    const yard_absolute_point *points;
} yard_goal;

/* These four take `to` as a list of one. An area has no list. */
static inline size_t yard_goal_count(const yard_goal *goal)
{
    return goal->area ? 0 : goal->cells ? goal->count : 1;
}

static inline yard_absolute_cell yard_goal_cell(const yard_goal *goal, size_t index)
{
    return goal->cells ? goal->cells[index] : goal->to;
}

static inline yard_absolute_point yard_goal_point(const yard_goal *goal, size_t index)
{
    return goal->cells ? goal->points[index] : goal->point;
}

static inline yard_fixed_cost yard_goal_bias(const yard_goal *goal, size_t index)
{
    return yard_real_to_fixed(goal->bias ? goal->bias[index] : 0, 0.5);
}

/* Whether a path is for one of its cells, which the result names. */
static inline bool yard_goal_has_choice(const yard_goal *goal)
{
    return goal->cells && goal->kind != YARD_GOAL_AWAY;
}

static inline bool yard_goal_is_one_cell(const yard_goal *goal)
{
    return !goal->cells && !goal->area && goal->kind == YARD_GOAL_AT;
}

/* Whether an area's distance counts. Under 1 it would leave no place beside one that blocks. */
static inline bool yard_goal_is_ranged(const yard_goal *goal)
{
    return goal->kind == YARD_GOAL_WITHIN && goal->distance >= 1;
}
