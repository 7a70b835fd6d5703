/* The floors or the heights along each unit's track. A lane may change floor anywhere between two
 * stages, so these cannot be told from the stages' ends. */
#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/nav/floor_changes.h"
#include "maps/world/drape.h"

enum { LEG_NS = 300 };

/* In cells: how much further from the ground than a path's a height may be, to save rows. */
static const double height_tolerance = 0.05;

typedef struct {
    const yard_group *group;
    const yard_nav_grid *nav; /* of one cell, which a unit's centre follows */
    YARD_ARRAY(yard_formation_level) levels;
    size_t first;                           /* of the unit in hand */
    YARD_ARRAY(yard_absolute_point) points; /* of one leg: its ends and its changes of floor */
    yard_draped_path draped;
    /* The slopes from the last row but one that pass near enough to every height since. */
    double min_slope, max_slope;
} survey;

static bool add_point(survey *work, yard_point point, int32_t floor)
{
    const yard_rect bounds = work->nav->bounds;
    return YARD_PUSH(work->points,
                     (yard_absolute_point){point.x + bounds.x, point.y + bounds.y, floor});
}

static bool trace_leg(survey *work, yard_spot from, yard_spot to)
{
    const yard_nav_grid *nav = work->nav;
    const yard_segment line = {yard_point_raised(nav, from.point, from.floor),
                               yard_point_raised(nav, to.point, to.floor)};
    work->points.count = 0;
    if (!yard_line_may_meet_ramp(nav, yard_line_level(nav, line), 0))
        return add_point(work, from.point, from.floor) && add_point(work, to.point, to.floor);
    const yard_collider collider = yard_collider_of(nav, false);
    yard_floor_changes changes = yard_floor_changes_begin(&collider, line, true);
    do {
        const yard_point point =
            yard_segment_at((yard_segment){from.point, to.point}, changes.share);
        if (!add_point(work, point, changes.floor))
            return false;
    } while (yard_floor_changes_next(&changes));
    /* An end on a ramp's edge gets the floor of the cell that holds it. */
    return add_point(work, to.point, yard_spot_towards(work->group, to, to.point).floor);
}

/* A row that a later one at the same distance would hide is replaced. */
static bool add_floor(survey *work, yard_formation_level row)
{
    const yard_formation_level *rows = work->levels.items;
    if (work->levels.count > work->first && rows[work->levels.count - 1].distance >= row.distance)
        work->levels.count--;
    return (work->levels.count > work->first && rows[work->levels.count - 1].level == row.level) ||
           YARD_PUSH(work->levels, row);
}

/* The swinging door method: the last row is replaced for as long as a straight line will do. */
static bool add_height(survey *work, yard_formation_level row)
{
    const size_t count = work->levels.count - work->first;
    if (count == 0)
        return YARD_PUSH(work->levels, row);
    const yard_formation_level *base = &work->levels.items[work->levels.count - 1];
    if (row.distance <= base->distance)
        return true;
    const double slope =
        count > 1 ? (row.level - base[-1].level) / (row.distance - base[-1].distance) : 0;
    if (count > 1 && slope >= work->min_slope && slope <= work->max_slope) {
        work->levels.count--;
        base--;
    } else {
        work->min_slope = -INFINITY;
        work->max_slope = INFINITY;
    }
    const double tolerance = height_tolerance * work->nav->layers->frame.cell_size;
    const double run = row.distance - base->distance;
    work->min_slope = fmax(work->min_slope, (row.level - tolerance - base->level) / run);
    work->max_slope = fmin(work->max_slope, (row.level + tolerance - base->level) / run);
    return YARD_PUSH(work->levels, row);
}

/* The group's distance when the unit is at a point of the leg that was traced. */
static double distance_at(const survey *work, yard_point point, double from, double to)
{
    const yard_point start = yard_point_coordinates(work->points.items[0]);
    const double length =
        yard_distance(start, yard_point_coordinates(work->points.items[work->points.count - 1]));
    return yard_rounded(length > 0 ? from + (to - from) * yard_distance(start, point) / length
                                   : to);
}

static bool add_leg(survey *work, yard_formation_mark from, yard_formation_mark to)
{
    const yard_group *group = work->group;
    bool ok = yard_meter(group->stop, LEG_NS) && trace_leg(work, from.at, to.at);
    if (!group->request->wants_heights) {
        for (size_t i = 0; ok && i < work->points.count; i++) {
            const yard_absolute_point point = work->points.items[i];
            const double distance =
                distance_at(work, yard_point_coordinates(point), from.distance, to.distance);
            ok = add_floor(work, (yard_formation_level){distance, point.floor});
        }
        return ok;
    }
    const double last =
        work->levels.count > work->first ? work->levels.items[work->levels.count - 1].level : NAN;
    work->draped.points.count = 0;
    ok = ok && yard_drape(&work->draped, group->world, work->points.items, work->points.count, last,
                          group->stop);
    for (size_t i = 0; ok && i < work->draped.points.count; i++) {
        const yard_draped_point point = work->draped.points.items[i];
        const double distance = distance_at(work, point.point, from.distance, to.distance);
        ok = add_height(work, (yard_formation_level){distance, point.height});
    }
    return ok;
}

static yard_status add_track(survey *work, yard_formation_orders *orders)
{
    const yard_formation *formation = work->group->out;
    work->first = work->levels.count;
    yard_formation_mark from = formation->marks[orders->first_mark];
    for (size_t i = 0; i < yard_track_length(orders); i++) {
        const yard_formation_mark to = yard_track_mark_on_floor(work->group, orders, i);
        if (!add_leg(work, from, to))
            return yard_failure(work->group->stop);
        from = to;
    }
    orders->first_level = work->first;
    orders->level_count = work->levels.count - work->first;
    return work->levels.count > YARD_MAX_FORMATION_MARKS ? YARD_ERR_TOO_LARGE : YARD_OK;
}

yard_status yard_levels_find(yard_group *group)
{
    survey work = {.group = group, .nav = group->navs[1]->grid};
    if (work.nav->floors.count == 1 && !group->request->wants_heights)
        return YARD_OK;
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < group->count; i++)
        status = add_track(&work, &group->out->orders[group->members[i].unit]);
    group->out->levels = work.levels.items;
    free(work.points.items);
    yard_draped_path_free(&work.draped);
    return status;
}
