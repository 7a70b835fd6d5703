/* The plan of a formation's march, and how a game follows it. The engine makes one, and a client
 * reads one from a reply. */
#pragma once
#include <stdlib.h>

#include "maps/base/answer.h"
#include "maps/base/plane.h"

/* A unit's centre as seen from above, and the floor under it. */
typedef struct {
    yard_point point;
    int32_t floor;
} yard_spot;

/* Where a unit is when the group has come `distance`. */
typedef struct {
    yard_spot at;
    double distance;
} yard_formation_mark;

/* A line across the route, anywhere on which the largest unit fits. */
typedef struct {
    yard_spot left, right;
    double distance; /* of the group when its front is here */
    double stagger;  /* from 0, where ranks are abreast, to 1, where they file through */
} yard_formation_stage;

/* The floor that a unit is on from this distance, or the height that it has at it. */
typedef struct {
    double distance, level;
} yard_formation_level;

/* A unit's track is its `join` marks, a mark on each of its stages, and its `leave` marks. */
typedef struct {
    /* Unless it is OK, the rest is 0. NEEDS_PATH: the unit can reach the goal, but not by a way
     * that the group can march. */
    yard_answer status;
    yard_absolute_cell slot; /* its top-left cell */
    yard_spot slot_centre;
    double speed;
    double lane;        /* from 0 at a stage's left to 1 at its right */
    double behind, lag; /* it passes a stage at distance + behind + lag × stagger */
    size_t first_stage, stage_count;
    size_t first_mark, join_count, leave_count; /* in the formation's `marks` */
    size_t first_level, level_count;            /* in its `levels`; none on one floor alone */
} yard_formation_orders;

typedef struct {
    double seconds, distance;
} yard_formation_time;

typedef struct {
    yard_formation_orders *orders; /* one for each unit of the request */
    yard_formation_stage *stages;
    yard_formation_mark *marks;
    yard_formation_level *levels;
    yard_formation_time *timetable; /* from {0, 0} to the end; the pace is steady between two */
    size_t unit_count, stage_count, mark_count, time_count;
    yard_point facing; /* of length 1 */
    yard_point goal;   /* the middle of the formation */
    bool has_heights;  /* as its levels */
} yard_formation;

/* Accepts a zeroed one. */
static inline void yard_formation_clear(yard_formation *formation)
{
    free(formation->orders);
    free(formation->stages);
    free(formation->marks);
    free(formation->levels);
    free(formation->timetable);
    *formation = (yard_formation){0};
}

static inline yard_point yard_stage_point(const yard_formation_stage *stage, double lane)
{
    return yard_segment_at((yard_segment){stage->left.point, stage->right.point}, lane);
}

/* The group's distance when a unit passes a stage. */
static inline double yard_stage_due(const yard_formation_stage *stage,
                                    const yard_formation_orders *orders)
{
    return stage->distance + orders->behind + orders->lag * stage->stagger;
}

static inline size_t yard_track_length(const yard_formation_orders *orders)
{
    return orders->join_count + orders->stage_count + orders->leave_count;
}

/* A mark on a stage lacks its floor. */
static inline yard_formation_mark yard_track_mark(const yard_formation *formation,
                                                  const yard_formation_orders *orders, size_t index)
{
    if (index < orders->join_count)
        return formation->marks[orders->first_mark + index];
    if (index >= orders->join_count + orders->stage_count)
        return formation->marks[orders->first_mark + index - orders->stage_count];
    const yard_formation_stage *stage =
        &formation->stages[orders->first_stage + index - orders->join_count];
    return (yard_formation_mark){{yard_stage_point(stage, orders->lane), 0},
                                 yard_stage_due(stage, orders)};
}

static inline double yard_share_between(double value, double low, double high)
{
    return value >= high ? 1 : value > low ? (value - low) / (high - low) : 0;
}

/* Where a unit should be when the group has come so far. NAN if it has no slot. */
static inline yard_point yard_formation_position(const yard_formation *formation, size_t unit,
                                                 double distance)
{
    if (unit >= formation->unit_count || formation->orders[unit].status != YARD_ANSWER_OK)
        return (yard_point){NAN, NAN};
    const yard_formation_orders *orders = &formation->orders[unit];
    size_t low = 0;
    size_t high = yard_track_length(orders) - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(yard_track_mark(formation, orders, middle).distance <= distance ? &low : &high) = middle;
    }
    yard_formation_mark from = yard_track_mark(formation, orders, low);
    yard_formation_mark to = yard_track_mark(formation, orders, high);
    return yard_segment_at((yard_segment){from.at.point, to.at.point},
                           yard_share_between(distance, from.distance, to.distance));
}

/* The floor or the height of that position, for a unit that has a slot. */
static inline double yard_formation_level_at(const yard_formation *formation, size_t unit,
                                             double distance)
{
    const yard_formation_orders *orders = &formation->orders[unit];
    if (orders->level_count == 0)
        return 0;
    const yard_formation_level *rows = formation->levels + orders->first_level;
    size_t low = 0;
    size_t end = orders->level_count;
    while (end - low > 1) {
        size_t middle = (low + end) / 2;
        *(rows[middle].distance <= distance ? &low : &end) = middle;
    }
    if (!formation->has_heights || end == orders->level_count)
        return rows[low].level;
    return rows[low].level +
           (rows[end].level - rows[low].level) *
               yard_share_between(distance, rows[low].distance, rows[end].distance);
}

/* Whether a unit at this point has fallen behind, as those that are steered round others do. */
static inline bool yard_formation_is_late(const yard_formation *formation, size_t unit,
                                          double distance, yard_point at)
{
    const double seconds_allowed = 2.5;
    return yard_distance(at, yard_formation_position(formation, unit, distance)) >
           seconds_allowed * formation->orders[unit].speed;
}

/* The share of real time at which the group's clock then runs. It never stops, since a unit may be
 * held up by one that is waiting for the clock. */
static inline double yard_formation_clock_rate(size_t late, size_t marching)
{
    const double slowest = 0.2;
    return late > 0 ? fmax(slowest, 1 - 2 * (double)late / (double)marching) : 1;
}

/* How far the group has come after so long, if it keeps to the timetable. */
static inline double yard_formation_distance(const yard_formation *formation, double seconds)
{
    if (formation->time_count == 0)
        return 0;
    const yard_formation_time *times = formation->timetable;
    size_t low = 0;
    size_t high = formation->time_count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(times[middle].seconds <= seconds ? &low : &high) = middle;
    }
    return times[low].distance +
           (times[high].distance - times[low].distance) *
               yard_share_between(seconds, times[low].seconds, times[high].seconds);
}
