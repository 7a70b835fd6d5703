/* Each unit's track: its own way from where it stands to its lane (the join), the lane, and its
 * own way from there to its slot (the leave). A way is straight if it can be, and otherwise a
 * smooth exact path. Ways are first measured in cells, and then stretched to fit the group's
 * distances. */
#include "maps/crowd/formation/formation_internal.h"

typedef YARD_ARRAY(yard_formation_mark) mark_list;

/* However quick a unit is, this share of its way to its lane counts as the group's distance. */
static const double min_share = 0.125;

/* Appends a mark whose distance is, for now, the length walked since the way began. A short leg
 * counts for more, so that rounding cannot bring its ends together. */
static bool extend(mark_list *marks, yard_point to)
{
    yard_formation_mark last = marks->items[marks->count - 1];
    double length = yard_distance(last.point, to);
    return length == 0 ||
           YARD_PUSH(*marks, (yard_formation_mark){to, last.distance + fmax(length, 0.5)});
}

static yard_status add_way(const yard_group *group, int32_t size, yard_point from, yard_point to,
                           mark_list *marks)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    if (!YARD_PUSH(*marks, (yard_formation_mark){from, 0}))
        return YARD_ERR_NOMEM;
    yard_path path = {0};
    yard_status status = YARD_OK;
    yard_line line = yard_body_line(nav, from, to);
    if (isinf(line.cost) || line.highest_cost > line.cheapest) {
        const yard_path_query query = {
            .from = yard_nav_absolute(nav, yard_cell_under(yard_body_anchor(from, size))),
            .goal.to = yard_nav_absolute(nav, yard_cell_under(yard_body_anchor(to, size))),
            .mode = YARD_MODE_EXACT,
            .output = YARD_OUTPUT_SMOOTH};
        status = yard_path_find(group->navs[size], group->searcher, &query, &path);
    }
    for (size_t i = 0; status == YARD_OK && i < path.point_count; i++)
        if (!extend(marks, yard_body_on_path(nav, yard_point_coordinates(path.plane_points[i]))))
            status = YARD_ERR_NOMEM;
    return status == YARD_OK && !extend(marks, to) ? YARD_ERR_NOMEM : status;
}

/* The stage at which a lane is nearest to a point and in sight of it, or else the route's `end`.
 * It is moved along by that gap, `inwards` of the end, so that units merge at a slant. */
static ptrdiff_t merging_stage(const yard_formation *formation, const yard_nav_grid *nav,
                               double lane, yard_point point, ptrdiff_t end, ptrdiff_t inwards)
{
    const yard_formation_stage *stages = formation->stages;
    ptrdiff_t count = (ptrdiff_t)formation->stage_count;
    ptrdiff_t best = end;
    double gap = yard_distance(point, yard_stage_point(&stages[end], lane));
    for (ptrdiff_t i = end; i >= 0 && i < count; i += inwards) {
        yard_point there = yard_stage_point(&stages[i], lane);
        if (yard_distance(point, there) < gap && yard_body_can_walk(nav, point, there)) {
            gap = yard_distance(point, there);
            best = i;
        }
    }
    for (ptrdiff_t i = best + inwards; i >= 0 && i < count; i += inwards) {
        yard_point there = yard_stage_point(&stages[i], lane);
        if (yard_distance(point, there) > 1.5 * gap || !yard_body_can_walk(nav, point, there))
            break;
        best = i;
    }
    return best;
}

static uint64_t lane_component(const yard_nav_grid *nav, const yard_formation_stage *stage,
                               double lane)
{
    yard_point anchor = yard_body_anchor(yard_stage_point(stage, lane), yard_nav_unit_size(nav));
    return yard_component_at(nav, yard_cell_under(anchor));
}

/* A unit that is past the stage where it would leave its lane takes none. */
static void choose_stages(const yard_group *group, const yard_member *member, yard_point start,
                          yard_point slot)
{
    const yard_formation *formation = group->out;
    yard_formation_orders *orders = &formation->orders[member->unit];
    const yard_nav_grid *nav = group->navs[member->size]->grid;
    ptrdiff_t end = (ptrdiff_t)formation->stage_count - 1;
    ptrdiff_t first = merging_stage(formation, nav, orders->lane, start, 0, 1);
    ptrdiff_t last = merging_stage(formation, nav, orders->lane, slot, end, -1);
    uint64_t component = yard_nav_component(nav, member->at);
    if (first <= last &&
        lane_component(nav, &formation->stages[first], orders->lane) == component &&
        lane_component(nav, &formation->stages[last], orders->lane) == component) {
        orders->first_stage = (size_t)first;
        orders->stage_count = (size_t)(last - first + 1);
    }
}

/* The join ends, and the leave begins, with a copy of the mark on the stage. */
static yard_status add_ways(const yard_group *group, const yard_member *member, mark_list *marks)
{
    yard_formation_orders *orders = &group->out->orders[member->unit];
    int32_t size = member->size;
    yard_point start = yard_body_centre(member->at, size);
    yard_point slot = yard_body_centre(yard_nav_local(group->navs[1]->grid, orders->slot), size);
    if (!group->is_near)
        choose_stages(group, member, start, slot);
    const yard_formation_stage *first = &group->out->stages[orders->first_stage];
    yard_point joins = orders->stage_count ? yard_stage_point(first, orders->lane) : slot;
    orders->first_mark = marks->count;
    yard_status status = add_way(group, size, start, joins, marks);
    /* A unit that already stands there still needs a mark at which to wait. */
    if (status == YARD_OK && orders->stage_count && marks->count == orders->first_mark + 1 &&
        !YARD_PUSH(*marks, (yard_formation_mark){joins, 0}))
        return YARD_ERR_NOMEM;
    orders->join_count = marks->count - orders->first_mark;
    if (status == YARD_OK && orders->stage_count) {
        yard_point leaves = yard_stage_point(first + orders->stage_count - 1, orders->lane);
        status = add_way(group, size, leaves, slot, marks);
    }
    orders->leave_count = marks->count - orders->first_mark - orders->join_count;
    return marks->count > YARD_MAX_FORMATION_MARKS ? YARD_ERR_TOO_LARGE : status;
}

static double join_length(const yard_formation *formation, const yard_formation_orders *orders)
{
    return formation->marks[orders->first_mark + orders->join_count - 1].distance;
}

/* Puts off the stages until every unit can be in its lane in time, at the slowest one's pace. */
static void allow_for_joining(yard_group *group)
{
    yard_formation *formation = group->out;
    double delay = 1;
    for (size_t i = 0; i < group->count; i++) {
        const yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        double due = yard_stage_mark(&formation->stages[orders->first_stage], orders).distance;
        double share = fmax(group->slowest / group->members[i].speed, min_share);
        if (orders->stage_count)
            delay = fmax(delay, join_length(formation, orders) * share - due);
    }
    for (size_t i = 0; i < formation->stage_count; i++)
        formation->stages[i].distance = yard_rounded(formation->stages[i].distance + delay);
}

/* Turns lengths into the group's distances. */
static void spread(yard_formation_mark *marks, size_t count, double from, double to)
{
    double length = marks[count - 1].distance;
    for (size_t i = 0; i < count; i++)
        marks[i].distance =
            yard_rounded(length > 0 ? from + (to - from) * marks[i].distance / length : from);
}

/* Drops the copies of the marks on stages. Returns the distance at which it is in its slot. */
static double time_ways(yard_formation *formation, yard_formation_orders *orders)
{
    const yard_formation_stage *first = &formation->stages[orders->first_stage];
    yard_formation_mark *join = &formation->marks[orders->first_mark];
    yard_formation_mark *leave = join + orders->join_count;
    double leaves = yard_stage_mark(first + orders->stage_count - 1, orders).distance;
    double arrives = leaves + leave[orders->leave_count - 1].distance;
    spread(join, orders->join_count--, 0, yard_stage_mark(first, orders).distance);
    spread(leave, orders->leave_count--, leaves, arrives);
    memmove(leave - 1, leave + 1, orders->leave_count * sizeof *leave);
    return arrives;
}

/* Units that take no lane arrive with the last of the others. */
static void time_all_ways(yard_group *group)
{
    yard_formation *formation = group->out;
    double end = 0;
    for (size_t i = 0; i < group->count; i++) {
        yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        end = fmax(end, orders->stage_count ? time_ways(formation, orders)
                                            : join_length(formation, orders));
    }
    for (size_t i = 0; i < group->count; i++) {
        const yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        if (!orders->stage_count)
            spread(&formation->marks[orders->first_mark], orders->join_count, 0, end);
    }
}

yard_status yard_tracks_lay(yard_group *group)
{
    mark_list marks = {0};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < group->count; i++)
        status = yard_stop_asked(group->stop) ? YARD_STOPPED
                                              : add_ways(group, &group->members[i], &marks);
    group->out->marks = marks.items;
    group->out->mark_count = marks.count;
    if (status == YARD_OK && marks.count > 0) {
        allow_for_joining(group);
        time_all_ways(group);
    }
    return status;
}
