/* The shared route. At each point of its spine a rib measures the room to either side, up to a wall
 * or more expensive ground, and becomes a stage. A unit's lane is a fixed share of the way across
 * each stage, so the ranks narrow where the corridor does. Sides are drawn in until every lane is
 * clear from each stage to the next; at worst only the spine is left. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

enum { LEFT, RIGHT, SIDES };
enum { FINEST_PROBE = 4 }; /* room is measured to a probe step over this */

static const double probe_step = 0.5;
static const double funnel_slope = 0.5; /* cells inwards for each cell forwards */

typedef struct {
    yard_spot spine;
    yard_point forward;
    double room[SIDES];
    double used[SIDES]; /* of that room */
    bool is_checked;    /* every lane is clear from here to the next */
} rib;

/* Members of one size that have one lane cross the same ground. */
typedef struct {
    double lane;
    int32_t size;
} file;

typedef struct {
    yard_group *group;
    const yard_nav_grid *nav; /* the largest unit's */
    YARD_ARRAY(rib) ribs;
    YARD_ARRAY(file) files;
    yard_formation_stage *stages; /* one for each rib */
} corridor;

static yard_point beside(const rib *at, int side, double distance)
{
    return yard_point_rounded(yard_point_plus(at->spine.point, yard_point_turned(at->forward),
                                              side == RIGHT ? distance : -distance));
}

typedef struct {
    const rib *at;
    int side;
    uint32_t max_cost;
    double room;
    yard_spot end; /* of that room */
} probe;

static bool reach_further(const corridor *way, probe *out, double more)
{
    /* A cost is read under the anchor alone, but the body goes on for half a cell. */
    const double overhang = 0.49;
    const yard_group *group = way->group;
    if (out->room >= group->width)
        return false;
    const yard_spot next =
        yard_spot_towards(group, out->end, beside(out->at, out->side, out->room + more));
    if (!yard_body_can_walk(way->nav, out->end, next, out->max_cost))
        return false;
    if (!yard_nav_is_even(way->nav)) {
        const yard_point flank = beside(out->at, out->side, out->room + more + overhang);
        if (yard_body_cost(way->nav, yard_spot_towards(group, next, flank)) > out->max_cost)
            return false;
    }
    out->room += more;
    out->end = next;
    return true;
}

static double measure_room(const corridor *way, const rib *at, int side)
{
    probe out = {at, side, yard_like_cost(yard_body_cost(way->nav, at->spine)), 0, at->spine};
    while (reach_further(way, &out, probe_step))
        continue;
    for (int divisor = 2; divisor <= FINEST_PROBE; divisor *= 2)
        reach_further(way, &out, probe_step / divisor);
    return out.room;
}

/* A wide rank wheels slowly, so it faces along a stretch of route as long as it is wide. */
static void measure_rib(corridor *way, size_t index)
{
    rib *ribs = way->ribs.items;
    size_t span = 1 + (size_t)(way->group->width / 2 / YARD_STAGE_SPACING);
    size_t ahead = index + span < way->ribs.count ? index + span : way->ribs.count - 1;
    yard_point chord = yard_point_minus(ribs[ahead].spine.point,
                                        ribs[index > span ? index - span : 0].spine.point);
    ribs[index].forward = yard_length(chord) > 0 ? yard_unit(chord) : (yard_point){1, 0};
    for (int side = LEFT; side < SIDES; side++)
        ribs[index].room[side] = measure_room(way, &ribs[index], side);
}

static void taper(rib *at, const rib *neighbour)
{
    double widening = funnel_slope * yard_distance(at->spine.point, neighbour->spine.point);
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
        if (at->is_checked)
            continue;
        way->stages[i].left =
            yard_spot_towards(way->group, at->spine, beside(at, LEFT, at->used[LEFT]));
        way->stages[i].right =
            yard_spot_towards(way->group, at->spine, beside(at, RIGHT, at->used[RIGHT]));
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

/* An obstacle may lie between two ribs, so each file's own line is tried. */
static bool check_leg(corridor *way, size_t leg)
{
    const yard_group *group = way->group;
    rib *ends = &way->ribs.items[leg];
    uint32_t max_costs[YARD_MAX_UNIT_SIZE + 1] = {0};
    for (const file *own = way->files.items; own < way->files.items + way->files.count; own++) {
        const yard_nav_grid *nav = group->navs[own->size]->grid;
        if (!max_costs[own->size])
            max_costs[own->size] =
                yard_like_cost(yard_body_line(nav, ends[0].spine, ends[1].spine).highest_cost);
        if (!yard_body_can_walk(nav, yard_stage_spot(group, &way->stages[leg], own->lane),
                                yard_stage_spot(group, &way->stages[leg + 1], own->lane),
                                max_costs[own->size]))
            return !draw_in(ends, own->lane);
    }
    return true;
}

static bool list_files(corridor *way)
{
    const yard_group *group = way->group;
    for (size_t i = 0; i < group->count; i++) {
        const file own = {group->places[i].lane, group->members[i].size};
        size_t same = 0;
        while (same < way->files.count &&
               (way->files.items[same].lane != own.lane || way->files.items[same].size != own.size))
            same++;
        if (same == way->files.count && !YARD_PUSH(way->files, own))
            return false;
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
        double length = (yard_distance(stages[i - 1].left.point, stages[i].left.point) +
                         yard_distance(stages[i - 1].right.point, stages[i].right.point)) /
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

/* That of the ground by which the route comes to the goal, within bounds. So a group that crosses a
 * field to a road forms up on both, but one that has just left lava keeps out of it. */
static uint32_t usual_cost(const corridor *way)
{
    const yard_group *group = way->group;
    const yard_nav_grid *nav = group->navs[1]->grid;
    const size_t wanted = 1 + (size_t)((group->width + group->depth) / YARD_STAGE_SPACING);
    const size_t count = wanted < way->ribs.count ? wanted : way->ribs.count;
    double sum = 0;
    for (size_t i = way->ribs.count - count; i < way->ribs.count; i++)
        sum += yard_body_cost(nav, way->ribs.items[i].spine);
    const double at_goal = yard_nav_cost(nav, group->goals[1]);
    return (uint32_t)fmin(fmax(rint(sum / (double)count), at_goal), 2 * at_goal);
}

static yard_status lay_stages(corridor *way)
{
    yard_group *group = way->group;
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
    group->usual_cost = usual_cost(way);
    return status;
}

yard_status yard_corridor_find(yard_group *group)
{
    corridor way = {.group = group, .nav = group->navs[group->largest]->grid};
    yard_spot_list spine = {0};
    yard_status status = yard_spine_find(group, &spine);
    for (size_t i = 0; status == YARD_OK && i < spine.count; i++)
        status = YARD_PUSH(way.ribs, (rib){.spine = spine.items[i]}) ? YARD_OK : YARD_ERR_NOMEM;
    if (status == YARD_OK && way.ribs.count > 0) {
        group->out->stages = way.stages = calloc(way.ribs.count, sizeof *way.stages);
        group->out->stage_count = way.ribs.count;
        status = way.stages && list_files(&way) ? lay_stages(&way) : YARD_ERR_NOMEM;
    }
    free(spine.items);
    free(way.ribs.items);
    free(way.files.items);
    return status;
}
