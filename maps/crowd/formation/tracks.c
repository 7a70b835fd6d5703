/* Each unit's track: its own way from where it stands to its lane (the join), the lane, and its
 * own way from there to its slot (the leave). A way is straight if it can be, and otherwise a
 * path. A unit takes no lane if that would lead it over ground that its own path
 * avoids. Ways are measured here in cells. */
#include "maps/crowd/formation/formation_internal.h"

/* In cells. Over uneven ground, the time to find a shortest way and smooth it grows as the square
 * of its length. So a longer one is a `fast` path. */
enum { MAX_EXACT = 24 };

/* Appends a mark whose distance is, for now, the length walked since the way began. A short leg
 * counts for more, so that rounding cannot bring its ends together. */
static bool extend(yard_mark_list *marks, yard_spot to)
{
    yard_formation_mark last = marks->items[marks->count - 1];
    double length = yard_distance(last.at.point, to.point);
    return length == 0 ||
           YARD_PUSH(*marks, (yard_formation_mark){to, last.distance + fmax(length, 0.5)});
}

static bool add_path(yard_mark_list *marks, const yard_nav_grid *nav, const yard_path *path)
{
    bool ok = true;
    for (size_t i = 0; ok && i < path->point_count; i++) {
        if (!path->plane_points)
            ok = extend(marks, yard_body_on(nav, yard_nav_local(nav, path->points[i])));
        else if (!yard_path_only_changes_floor(path, i))
            ok = extend(marks, yard_body_on_path(nav, path->plane_points[i]));
    }
    return ok;
}

static yard_status add_way(yard_group *group, int32_t size, yard_spot from, yard_spot to,
                           yard_mark_list *marks)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    const bool has_room = yard_body_can_walk(nav, from, to, UINT32_MAX);
    const yard_line line = has_room ? yard_body_line(nav, from, to) : (yard_line){0};
    const bool is_uneven = line.highest_cost > line.cheapest;
    yard_path path = {0};
    yard_status status = YARD_OK;
    if (is_uneven && yard_distance(from.point, to.point) > MAX_EXACT) {
        status = yard_find_own_path(group, size, yard_body_place(nav, from),
                                    yard_body_place(nav, to), &path);
    } else if (is_uneven || !has_room) {
        const yard_path_query query = {.from = yard_nav_absolute(nav, yard_body_place(nav, from)),
                                       .goal.to = yard_nav_absolute(nav, yard_body_place(nav, to)),
                                       .mode = YARD_MODE_EXACT,
                                       .output = YARD_OUTPUT_SMOOTH};
        status = yard_path_find(group->navs[size], group->searcher, &query, &path);
    }
    if (status != YARD_OK)
        return status;
    return YARD_PUSH(*marks, (yard_formation_mark){from, 0}) && add_path(marks, nav, &path) &&
                   extend(marks, to)
               ? YARD_OK
               : YARD_ERR_NOMEM;
}

/* A unit's start or slot, and its lane. */
typedef struct {
    const yard_group *group;
    const yard_nav_grid *nav;
    double lane;
    yard_spot spot;
} merger;

static double gap_to(const merger *unit, ptrdiff_t stage)
{
    return yard_distance(unit->spot.point,
                         yard_stage_point(&unit->group->out->stages[stage], unit->lane));
}

/* Over no ground that costs more than both ends. */
static bool sees(const merger *unit, ptrdiff_t stage)
{
    const yard_spot there =
        yard_stage_spot(unit->group, &unit->group->out->stages[stage], unit->lane);
    const int32_t cost = yard_max((int32_t)yard_body_cost(unit->nav, unit->spot),
                                  (int32_t)yard_body_cost(unit->nav, there));
    return yard_body_can_walk(unit->nav, unit->spot, there, yard_like_cost((uint32_t)cost));
}

static ptrdiff_t nearest_stage(const merger *unit, ptrdiff_t end, ptrdiff_t inwards, bool must_see)
{
    const ptrdiff_t count = (ptrdiff_t)unit->group->out->stage_count;
    ptrdiff_t best = end;
    double min = gap_to(unit, end);
    for (ptrdiff_t i = end; i >= 0 && i < count; i += inwards) {
        const double gap = gap_to(unit, i);
        if (gap < min && (!must_see || sees(unit, i))) {
            min = gap;
            best = i;
        }
    }
    return best;
}

/* The stage at which the lane is nearest and in sight, or else the route's `end`. It is moved along
 * by about that gap, `inwards` of the end, so that units merge at a slant. */
static ptrdiff_t merging_stage(const merger *unit, ptrdiff_t end, ptrdiff_t inwards)
{
    const ptrdiff_t count = (ptrdiff_t)unit->group->out->stage_count;
    ptrdiff_t best = nearest_stage(unit, end, inwards, false);
    if (best != end && !sees(unit, best))
        best = nearest_stage(unit, end, inwards, true);
    const double max = 1.5 * gap_to(unit, best);
    ptrdiff_t slant = 0;
    for (ptrdiff_t i = best + inwards; i >= 0 && i < count && gap_to(unit, i) <= max; i += inwards)
        slant++;
    while (slant > 0 && !sees(unit, best + slant * inwards))
        slant /= 2;
    return best + slant * inwards;
}

static uint64_t lane_component(const merger *unit, ptrdiff_t stage)
{
    const yard_spot spot =
        yard_stage_spot(unit->group, &unit->group->out->stages[stage], unit->lane);
    return yard_component_at(unit->nav, yard_body_place(unit->nav, spot));
}

/* A unit that is past the stage where it would leave its lane takes none. */
static void choose_stages(const yard_group *group, const yard_member *member, yard_spot start,
                          yard_spot slot)
{
    yard_formation_orders *orders = &group->out->orders[member->unit];
    const yard_nav_grid *nav = group->navs[member->size]->grid;
    const merger joining = {group, nav, orders->lane, start};
    const merger leaving = {group, nav, orders->lane, slot};
    ptrdiff_t first = merging_stage(&joining, 0, 1);
    ptrdiff_t last = merging_stage(&leaving, (ptrdiff_t)group->out->stage_count - 1, -1);
    uint64_t component = yard_nav_component(nav, member->at);
    if (first <= last && lane_component(&joining, first) == component &&
        lane_component(&leaving, last) == component) {
        orders->first_stage = (size_t)first;
        orders->stage_count = (size_t)(last - first + 1);
    }
}

/* The join ends, and the leave begins, with a copy of the mark on the stage. */
static yard_status add_ways(yard_group *group, const yard_member *member, yard_mark_list *marks)
{
    yard_formation_orders *orders = &group->out->orders[member->unit];
    int32_t size = member->size;
    const yard_nav_grid *nav = group->navs[size]->grid;
    yard_spot start = yard_body_on(nav, member->at);
    yard_spot slot = orders->slot_centre = yard_body_on(nav, yard_nav_local(nav, orders->slot));
    if (!group->is_near && !member->is_past)
        choose_stages(group, member, start, slot);
    const yard_formation_stage *first = &group->out->stages[orders->first_stage];
    yard_spot joins = orders->stage_count ? yard_stage_spot(group, first, orders->lane) : slot;
    orders->first_mark = marks->count;
    yard_status status = add_way(group, size, start, joins, marks);
    /* A unit that already stands there still needs a mark at which to wait. */
    if (status == YARD_OK && orders->stage_count && marks->count == orders->first_mark + 1 &&
        !YARD_PUSH(*marks, (yard_formation_mark){joins, 0}))
        return YARD_ERR_NOMEM;
    orders->join_count = marks->count - orders->first_mark;
    if (status == YARD_OK && orders->stage_count) {
        yard_spot leaves = yard_stage_spot(group, first + orders->stage_count - 1, orders->lane);
        status = add_way(group, size, leaves, slot, marks);
    }
    orders->leave_count = marks->count - orders->first_mark - orders->join_count;
    group->out->marks = marks->items;
    return status;
}

/* The route suits the largest unit and the group's middle, so it may not suit one that is smaller,
 * or that starts elsewhere. Such a unit's track, the last in the list, is replaced. */
static yard_status keep_to_own_ground(yard_group *group, const yard_member *member,
                                      yard_mark_list *marks)
{
    yard_formation_orders *orders = &group->out->orders[member->unit];
    const yard_nav_grid *nav = group->navs[member->size]->grid;
    if (yard_nav_is_even(nav))
        return YARD_OK;
    yard_ground_crossed ground = {.end = marks->items[orders->first_mark].at};
    for (size_t i = 1; i < yard_track_length(orders); i++)
        yard_ground_add(&ground, nav, yard_track_mark_on_floor(group, orders, i).at);
    const yard_cell slot = yard_nav_local(nav, orders->slot);
    yard_path path;
    yard_status status =
        yard_find_better_path(group, member->size, member->at, slot, &ground, &path);
    if (status != YARD_OK || path.point_count == 0)
        return status;
    marks->count = orders->first_mark + 1;
    if (!add_path(marks, nav, &path))
        return YARD_ERR_NOMEM;
    orders->join_count = marks->count - orders->first_mark;
    orders->first_stage = orders->stage_count = orders->leave_count = 0;
    return status;
}

yard_status yard_tracks_lay(yard_group *group)
{
    yard_mark_list marks = {0};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        status = yard_stop_asked(group->stop) ? YARD_STOPPED
                                              : add_ways(group, &group->members[i], &marks);
        if (status == YARD_OK)
            status = keep_to_own_ground(group, &group->members[i], &marks);
        if (status == YARD_OK && marks.count > YARD_MAX_FORMATION_MARKS)
            status = YARD_ERR_TOO_LARGE;
    }
    group->out->marks = marks.items;
    group->out->mark_count = marks.count;
    return status;
}
