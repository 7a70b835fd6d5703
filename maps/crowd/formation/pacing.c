/* The group's distance at each mark of the units' own ways.
 *
 * The group forms up as it goes. The unit that is furthest behind its place sets the pace, and
 * those that are ahead of theirs go on along their lanes more slowly, where there is room to pass
 * them. If they waited, they would block narrow ground, and a group whose order is often repeated
 * would never move. */
#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/crowd/formation/formation_internal.h"

enum {
    MAX_STAGES_IN_JOIN = 64, /* which bounds the reply if one unit is far behind */
    EASING_CELLS = 12,
    MARK_NS = 100,
};

/* However quick a unit is, this share of its way to its lane counts as the group's distance. */
static const double min_share = 0.125;

/* So that rounding cannot bring a join's marks together. */
static const double min_scale = 0.05;

/* In cells. A unit that is less far ahead of its place counts as in it. */
static const double min_lead = 0.25;

static double join_length(const yard_formation *formation, const yard_formation_orders *orders)
{
    return formation->marks[orders->first_mark + orders->join_count - 1].distance;
}

/* The group's distance for each cell of the route before a stage: less than 1 on narrow ground. */
static double scale_at(const yard_formation *formation, size_t stage)
{
    if (formation->stage_count < 2)
        return 1;
    const yard_formation_stage *from = &formation->stages[stage - (stage > 0)];
    const double length =
        yard_distance(yard_stage_point(from, 0.5), yard_stage_point(from + 1, 0.5));
    const double distance = from[1].distance - from->distance;
    return distance < length ? fmax(distance / length, min_scale) : 1;
}

/* Times the stages so that every unit can just be in its lane in time, at the slowest one's pace.
 * The first may then be due before 0, so a group that is already in its ranks does not halt. */
static void allow_for_joining(yard_group *group)
{
    yard_formation *formation = group->out;
    double delay = -INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        const yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        if (!orders->stage_count)
            continue;
        const double share = fmax(group->slowest / group->members[i].speed, min_share);
        const double needed = fmax(1, join_length(formation, orders) * share) *
                              scale_at(formation, orders->first_stage);
        delay =
            fmax(delay, needed - yard_stage_due(&formation->stages[orders->first_stage], orders));
    }
    delay = isinf(delay) ? 1 : delay;
    for (size_t i = 0; i < formation->stage_count; i++)
        formation->stages[i].distance = yard_rounded(formation->stages[i].distance + delay);
}

/* Stretches the lengths of a way to run between two of the group's distances. */
static void spread(yard_formation_mark *marks, size_t count, double from, double to)
{
    double length = marks[count - 1].distance;
    for (size_t i = 0; i < count; i++)
        marks[i].distance =
            yard_rounded(length > 0 ? from + (to - from) * marks[i].distance / length : from);
}

static bool append(yard_mark_list *list, const yard_formation_mark *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!YARD_PUSH(*list, marks[i]))
            return false;
    return true;
}

static bool has_room_to_pass(const yard_group *group, const yard_formation_stage *stage)
{
    return stage->stagger == 0 ||
           yard_distance(stage->left.point, stage->right.point) >= 2 * group->largest;
}

/* Whether the lane leads from this stage into ground that has no such room. */
static bool narrows_after(const yard_group *group, const yard_formation_stage *stage)
{
    return has_room_to_pass(group, stage) && !has_room_to_pass(group, stage + 1);
}

static bool narrows_before(const yard_group *group, const yard_formation_orders *orders,
                           double distance)
{
    const yard_formation_stage *stage = &group->out->stages[orders->first_stage];
    for (size_t i = 0; i < MAX_STAGES_IN_JOIN && i + 1 < orders->stage_count; i++, stage++) {
        if (!has_room_to_pass(group, stage) || yard_stage_due(stage, orders) >= distance)
            break;
        if (narrows_after(group, stage))
            return true;
    }
    return false;
}

/* The share of the group's pace at which a unit drops back to its place: a half if it is far ahead,
 * and more if it is not. `lead` is in the group's distance. It is 0 for a unit that waits instead,
 * since it would stand at the mouth of a narrow place while most of the group passes it. */
static double dropping_pace(const yard_group *group, const yard_formation_orders *orders,
                            double lead, double scale)
{
    const double in_place = 2 * lead + fmin(EASING_CELLS * scale, 6 * lead);
    if (lead < min_lead * scale ||
        (lead > group->depth / 2 && narrows_before(group, orders, in_place)))
        return 0;
    return 1 - lead / in_place;
}

/* Continues the join, with which `paced` ends, along the lane until the unit is in its place. */
static bool lengthen_join(const yard_group *group, yard_formation_orders *orders,
                          yard_mark_list *paced)
{
    const yard_formation_stage *stage = &group->out->stages[orders->first_stage];
    const double scale = scale_at(group->out, orders->first_stage);
    double passes = paced->items[paced->count - 1].distance * scale; /* `stage` */
    const double pace = dropping_pace(group, orders, yard_stage_due(stage, orders) - passes, scale);
    if (pace == 0)
        return true;
    passes /= has_room_to_pass(group, stage) ? pace : 1;
    spread(&paced->items[orders->first_mark], orders->join_count, 0, passes);
    for (int taken = 0; taken < MAX_STAGES_IN_JOIN && orders->stage_count > 1 &&
                        passes < yard_stage_due(stage, orders) && !narrows_after(group, stage);
         taken++, stage++) {
        if (passes == 0) { /* it stands on the stage, and needs no mark to wait at */
            paced->count--;
            orders->join_count--;
        }
        passes += (yard_stage_due(stage + 1, orders) - yard_stage_due(stage, orders)) /
                  (has_room_to_pass(group, stage + 1) ? pace : 1);
        const yard_formation_mark mark = {yard_stage_spot(group, stage + 1, orders->lane), passes};
        if (!YARD_PUSH(*paced, mark))
            return false;
        orders->first_stage++;
        orders->stage_count--;
        orders->join_count++;
    }
    return true;
}

/* Copies a unit's marks to `paced`, and sets their distances if it has a lane. *end is raised to
 * the distance by which it can be in its slot. */
static bool pace_track(const yard_group *group, yard_formation_orders *orders,
                       yard_mark_list *paced, double *end)
{
    const yard_formation *formation = group->out;
    yard_formation_mark *join = &formation->marks[orders->first_mark];
    yard_formation_mark *leave = join + orders->join_count;
    orders->first_mark = paced->count;
    if (!YARD_PUSH(*paced, join[0]) || !append(paced, join + 1, orders->join_count - 1))
        return false;
    if (!orders->stage_count) {
        *end = fmax(*end, join[orders->join_count - 1].distance);
        return true;
    }
    if (!lengthen_join(group, orders, paced))
        return false;
    const yard_formation_stage *first = &formation->stages[orders->first_stage];
    const double leaves = yard_stage_due(first + orders->stage_count - 1, orders);
    const double arrives = leaves + leave[orders->leave_count - 1].distance;
    *end = fmax(*end, arrives);
    spread(&paced->items[orders->first_mark], orders->join_count--, 0,
           yard_stage_due(first, orders));
    paced->count--;
    spread(leave, orders->leave_count--, leaves, arrives);
    return append(paced, leave + 1, orders->leave_count);
}

/* They arrive with the last of the others, unless they would be in their way. */
static void pace_those_with_no_lane(yard_group *group, double end)
{
    yard_formation *formation = group->out;
    for (size_t i = 0; i < group->count; i++) {
        const yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        const bool is_ahead = group->members[i].is_past && !group->is_near;
        if (!orders->stage_count)
            spread(&formation->marks[orders->first_mark], orders->join_count, 0,
                   is_ahead ? join_length(formation, orders) : end);
    }
}

yard_status yard_tracks_pace(yard_group *group)
{
    yard_formation *formation = group->out;
    if (group->count == 0)
        return YARD_OK;
    allow_for_joining(group);
    yard_mark_list paced = {0};
    double end = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < group->count; i++) {
        yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        ok = pace_track(group, orders, &paced, &end) &&
             yard_meter(group->stop, (orders->join_count + orders->leave_count) * MARK_NS);
    }
    free(formation->marks);
    formation->marks = paced.items;
    formation->mark_count = paced.count;
    if (!ok)
        return yard_failure(group->stop);
    pace_those_with_no_lane(group, end);
    return paced.count > YARD_MAX_FORMATION_MARKS ? YARD_ERR_TOO_LARGE : YARD_OK;
}
