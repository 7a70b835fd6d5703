/* The shared route. Its spine is a smooth path that the largest unit can walk, kept away from
 * walls and relaxed at its bends. Every few cells a rib measures the room to either side, and
 * becomes a stage. A unit's lane is a fixed share of the way across each stage, so the ranks
 * narrow where the corridor does. Sides are drawn in until every lane is clear from each stage
 * to the next; at worst only the spine is left. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

enum { LEFT, RIGHT, SIDES, MAX_RELAXING = 24 };
enum { FINEST_PROBE = 4 }; /* room is measured to a probe step over this */

static const double stage_spacing = 3;
static const double probe_step = 0.5;
static const double funnel_slope = 0.5; /* cells inwards for each cell forwards */

typedef struct {
    yard_point point, forward;
    double room[SIDES];
    double used[SIDES]; /* of that room */
    bool is_checked;    /* every lane is clear from here to the next */
} rib;

typedef struct {
    yard_group *group;
    const yard_nav_grid *nav; /* the largest unit's */
    YARD_ARRAY(rib) ribs;
    yard_formation_stage *stages; /* one for each rib */
} corridor;

static yard_point rounded(yard_point point)
{
    return (yard_point){yard_rounded(point.x), yard_rounded(point.y)};
}

/* At the member nearest to the group's middle from where the largest unit could reach the goal. */
static yard_cell find_start(const yard_group *group)
{
    const yard_nav_grid *nav = group->navs[group->largest]->grid;
    yard_point middle = {0, 0};
    for (size_t i = 0; i < group->count; i++)
        middle =
            yard_point_plus(middle, yard_centre_of(group->members[i].at), 1 / (double)group->count);
    yard_cell start = group->goals[group->largest];
    uint64_t component = yard_nav_component(nav, start);
    double min = INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        yard_cell at = group->members[i].at;
        double distance = yard_distance(yard_centre_of(at), middle);
        if (distance < min && yard_nav_component(nav, at) == component) {
            min = distance;
            start = at;
        }
    }
    return start;
}

static yard_status add_ribs(corridor *way, yard_point to)
{
    yard_point from = way->ribs.count ? way->ribs.items[way->ribs.count - 1].point : to;
    int32_t pieces = yard_max(1, (int32_t)ceil(yard_distance(from, to) / stage_spacing));
    if (way->ribs.count + (size_t)pieces > YARD_MAX_FORMATION_STAGES)
        return YARD_ERR_TOO_LARGE;
    for (int32_t i = 1; i <= pieces; i++) {
        yard_point point = yard_point_plus(from, yard_point_minus(to, from), (double)i / pieces);
        if (!YARD_PUSH(way->ribs, (rib){.point = rounded(point)}))
            return YARD_ERR_NOMEM;
    }
    return YARD_OK;
}

static yard_status find_spine(corridor *way)
{
    const yard_group *group = way->group;
    const yard_feature *profile = group->request->profile;
    /* Two margins serve all groups, since each needs a navigation grid of its own. */
    int32_t margin = yard_max(group->width > YARD_MAX_WALL_MARGIN ? YARD_MAX_WALL_MARGIN : 2,
                              (int32_t)profile->traits.profile.wall_margin);
    const yard_path_query query = {.from = yard_nav_absolute(way->nav, find_start(group)),
                                   .goal.to =
                                       yard_nav_absolute(way->nav, group->goals[group->largest]),
                                   .output = YARD_OUTPUT_SMOOTH};
    yard_nav_data *with_margin = NULL;
    yard_path path = {0};
    yard_status status = yard_formation_nav(group->cache, group->world, profile,
                                            yard_group_variant_size(group, group->largest), margin,
                                            group->stop, &with_margin);
    if (status == YARD_OK)
        status = yard_path_find(with_margin, group->searcher, &query, &path);
    for (size_t i = 0; status == YARD_OK && i < path.point_count; i++)
        status = add_ribs(
            way, yard_body_on_path(way->nav, yard_point_coordinates(path.plane_points[i])));
    yard_nav_close(with_margin);
    return status;
}

static uint32_t max_cost_through(const corridor *way, const rib *at, yard_point point)
{
    return (uint32_t)yard_max((int32_t)yard_body_line(way->nav, at[-1].point, point).highest_cost,
                              (int32_t)yard_body_line(way->nav, point, at[1].point).highest_cost);
}

/* Rounds the bends a little, onto no more expensive ground, and evens out the spacing. */
static void relax(corridor *way)
{
    for (size_t i = 1; i + 1 < way->ribs.count; i++) {
        rib *at = &way->ribs.items[i];
        yard_point sum =
            yard_point_plus(yard_point_plus(at[-1].point, at[1].point, 1), at->point, 2);
        yard_point moved = rounded(yard_point_times(sum, 0.25));
        if (yard_body_can_walk(way->nav, at[-1].point, moved) &&
            yard_body_can_walk(way->nav, moved, at[1].point) &&
            max_cost_through(way, at, moved) <= max_cost_through(way, at, at->point))
            at->point = moved;
    }
}

static yard_point beside(const rib *at, int side, double distance)
{
    return rounded(yard_point_plus(at->point, yard_point_turned(at->forward),
                                   side == RIGHT ? distance : -distance));
}

static bool has_more_room(const corridor *way, const rib *at, int side, double room, double more)
{
    return yard_body_can_walk(way->nav, beside(at, side, room), beside(at, side, room + more));
}

static double measure_room(const corridor *way, const rib *at, int side)
{
    double room = 0;
    while (room < way->group->width && has_more_room(way, at, side, room, probe_step))
        room += probe_step;
    for (int divisor = 2; divisor <= FINEST_PROBE; divisor *= 2)
        if (room < way->group->width && has_more_room(way, at, side, room, probe_step / divisor))
            room += probe_step / divisor;
    return room;
}

/* A wide rank wheels slowly, so it faces along a stretch of route as long as it is wide. */
static void measure_rib(corridor *way, size_t index)
{
    rib *ribs = way->ribs.items;
    size_t span = 1 + (size_t)(way->group->width / 2 / stage_spacing);
    size_t ahead = index + span < way->ribs.count ? index + span : way->ribs.count - 1;
    yard_point chord =
        yard_point_minus(ribs[ahead].point, ribs[index > span ? index - span : 0].point);
    ribs[index].forward = yard_length(chord) > 0 ? yard_unit(chord) : (yard_point){1, 0};
    for (int side = LEFT; side < SIDES; side++)
        ribs[index].room[side] = measure_room(way, &ribs[index], side);
}

static void taper(rib *at, const rib *neighbour)
{
    double widening = funnel_slope * yard_distance(at->point, neighbour->point);
    for (int side = LEFT; side < SIDES; side++)
        at->room[side] = fmin(at->room[side], neighbour->room[side] + widening);
}

/* The ranks keep their width by moving over, and narrow only when both sides are short of room. */
static void set_edges(corridor *way)
{
    rib *ribs = way->ribs.items;
    double width = way->group->width;
    for (size_t i = 1; i < way->ribs.count; i++)
        taper(&ribs[i], &ribs[i - 1]);
    for (size_t i = way->ribs.count; i-- > 1;)
        taper(&ribs[i - 1], &ribs[i]);
    for (size_t i = 0; i < way->ribs.count; i++) {
        rib *at = &ribs[i];
        for (int side = LEFT; side < SIDES; side++) {
            double used = fmin(at->room[side], fmax(width / 2, width - at->room[RIGHT - side]));
            if (used != at->used[side])
                at->is_checked = ribs[i - (i > 0)].is_checked = false;
            at->used[side] = used;
        }
        way->stages[i].left = beside(at, LEFT, at->used[LEFT]);
        way->stages[i].right = beside(at, RIGHT, at->used[RIGHT]);
    }
}

/* Draws in a lane's side, from the leg's wider end. False if only the spine is left. */
static bool draw_in(rib *ends, double lane)
{
    double left = ends[0].used[LEFT] + ends[1].used[LEFT];
    double right = ends[0].used[RIGHT] + ends[1].used[RIGHT];
    int side = left == 0 || lane * right > (1 - lane) * left ? RIGHT : LEFT;
    double max =
        fmax(0, 0.9 * fmax(ends[0].used[side], ends[1].used[side]) - probe_step / FINEST_PROBE);
    for (rib *at = ends; at < ends + 2; at++)
        at->room[side] = fmin(at->room[side], max);
    return left + right > 0;
}

/* An obstacle may lie between two ribs, so each unit's own line is tried. */
static bool check_leg(corridor *way, size_t leg)
{
    const yard_group *group = way->group;
    for (size_t i = 0; i < group->count; i++) {
        double lane = group->places[i].lane;
        if (!yard_body_can_walk(group->navs[group->members[i].size]->grid,
                                yard_stage_point(&way->stages[leg], lane),
                                yard_stage_point(&way->stages[leg + 1], lane)))
            return !draw_in(&way->ribs.items[leg], lane);
    }
    return true;
}

static yard_status clear_lanes(corridor *way)
{
    for (bool is_clear = false; !is_clear;) {
        set_edges(way);
        is_clear = true;
        for (size_t leg = 0; leg + 1 < way->ribs.count; leg++) {
            rib *at = &way->ribs.items[leg];
            if (at->is_checked)
                continue;
            if (yard_stop_asked(way->group->stop))
                return YARD_STOPPED;
            at->is_checked = check_leg(way, leg);
            is_clear &= at->is_checked;
        }
    }
    return YARD_OK;
}

/* The share of its full width that the group has at a rib. */
static double breadth_at(const corridor *way, size_t index)
{
    const rib *at = &way->ribs.items[index];
    return (at->used[LEFT] + at->used[RIGHT] + way->group->pitch) /
           (way->group->width + way->group->pitch);
}

/* Narrow ground counts for less, so the ranks draw apart there and each unit keeps its area. */
static void set_distances(corridor *way)
{
    yard_formation_stage *stages = way->stages;
    for (size_t i = 1; i < way->ribs.count; i++) {
        double length = (yard_distance(stages[i - 1].left, stages[i].left) +
                         yard_distance(stages[i - 1].right, stages[i].right)) /
                        2;
        double breadth = (breadth_at(way, i - 1) + breadth_at(way, i)) / 2;
        stages[i].distance = yard_rounded(stages[i - 1].distance + fmax(length * breadth, 0.01));
    }
}

/* It changes so gently that no unit has to stop or hurry for it. */
static void set_staggers(corridor *way)
{
    yard_formation_stage *stages = way->stages;
    double rate = 0.25 / (way->group->largest + way->group->request->gap);
    for (size_t i = 0; i < way->ribs.count; i++)
        stages[i].stagger = fmin(1, fmax(0, 3 * (0.9 - breadth_at(way, i))));
    for (size_t i = 1; i < way->ribs.count; i++) {
        double change = rate * (stages[i].distance - stages[i - 1].distance);
        stages[i].stagger = fmax(stages[i].stagger, stages[i - 1].stagger - change);
    }
    for (size_t i = way->ribs.count; i-- > 1;) {
        double change = rate * (stages[i].distance - stages[i - 1].distance);
        stages[i - 1].stagger = fmax(stages[i - 1].stagger, stages[i].stagger - change);
    }
    for (size_t i = 0; i < way->ribs.count; i++)
        stages[i].stagger = yard_rounded(stages[i].stagger);
}

static bool is_near(const corridor *way)
{
    for (size_t i = 0; i < way->ribs.count; i++)
        if (breadth_at(way, i) < 0.5)
            return false;
    return way->stages[way->ribs.count - 1].distance <= way->group->width + way->group->depth;
}

static yard_status lay_stages(corridor *way)
{
    yard_group *group = way->group;
    for (int round = 0; round < yard_min((int32_t)group->width, MAX_RELAXING); round++) {
        if (yard_stop_asked(group->stop))
            return YARD_STOPPED;
        relax(way);
    }
    for (size_t i = 0; i < way->ribs.count; i++) {
        if (yard_stop_asked(group->stop))
            return YARD_STOPPED;
        measure_rib(way, i);
    }
    yard_status status = clear_lanes(way);
    set_distances(way);
    set_staggers(way);
    group->departure = way->ribs.items[0].forward;
    group->arrival = way->ribs.items[way->ribs.count - 1].forward;
    group->is_near = is_near(way);
    return status;
}

yard_status yard_corridor_find(yard_group *group)
{
    corridor way = {.group = group, .nav = group->navs[group->largest]->grid};
    yard_status status = find_spine(&way);
    if (status == YARD_OK && way.ribs.count > 0) {
        group->out->stages = way.stages = calloc(way.ribs.count, sizeof *way.stages);
        group->out->stage_count = way.ribs.count;
        status = way.stages ? lay_stages(&way) : YARD_ERR_NOMEM;
    }
    free(way.ribs.items);
    return status;
}
