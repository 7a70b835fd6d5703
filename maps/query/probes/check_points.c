/* Checks a path in the plane by the rules that made it (maps/nav/collider.h). */
#include "maps/query/probes/given_points.h"
#include "maps/query/probes/probes.h"
#include "maps/query/probes/zone_watch.h"
#include "maps/query/searcher.h"
#include "maps/search/visibility/any_angle.h"

enum { BACKING_NS = 100000 };

/* How far the unit backs out from one of the path's ends: over some whole legs, and then a part. */
typedef struct {
    size_t legs;
    yard_backing part;
} backed_out;

typedef struct {
    yard_collider collider;
    yard_polyline *path;
    bool has_true_ends;
    yard_stop stop;
    bool has_backed_out; /* the next two are found only if a leg needs them */
    backed_out start, end;
    yard_zone_watch zones;
} checker;

static yard_segment leg_of(const yard_polyline *path, size_t leg)
{
    return (yard_segment){path->items[leg].point, path->items[leg + 1].point};
}

static backed_out back_out(const checker *work, bool from_end)
{
    const yard_nav_grid *nav = work->collider.nav;
    const size_t count = work->path->count - 1;
    double limit = yard_placing_limit(nav) + yard_backing_limit(nav);
    backed_out done = {0};
    for (; done.legs < count; done.legs++) {
        yard_segment line = leg_of(work->path, from_end ? count - 1 - done.legs : done.legs);
        line = from_end ? (yard_segment){line.to, line.from} : line;
        if (!yard_meter(work->stop, BACKING_NS))
            break;
        yard_backing part = yard_back_out(&work->collider, line, limit, false);
        /* Legs that stay on a wall's edge could creep through it. */
        if (part.length < yard_line_length(nav, line.from, line.to) ||
            (part.clearance == 0 && count > 1)) {
            done.part = part;
            break;
        }
        limit -= part.length;
    }
    return done;
}

static bool can_walk(checker *work, size_t leg)
{
    const size_t from_end = work->path->count - 2 - leg;
    const yard_segment line = leg_of(work->path, leg);
    if (leg > 0 && !yard_collider_can_bend(&work->collider, leg_of(work->path, leg - 1), line.to))
        return false;
    if (yard_collider_can_sweep(&work->collider, line))
        return true;
    if (!work->has_true_ends || !yard_line_arrives(work->collider.nav, line))
        return false;
    if (!work->has_backed_out) {
        work->start = back_out(work, false);
        work->end = back_out(work, true);
        work->has_backed_out = true;
    }
    const yard_backing none = {0};
    return leg < work->start.legs || from_end < work->end.legs ||
           yard_collider_can_join(&work->collider, line,
                                  leg == work->start.legs ? work->start.part : none,
                                  from_end == work->end.legs ? work->end.part : none);
}

/* Says how the leg is best taken, in the point that ends it. False if there is no way. */
static bool choose_way(checker *work, size_t leg)
{
    const yard_nav_grid *nav = work->collider.nav;
    const yard_segment line = leg_of(work->path, leg);
    yard_bend *to = &work->path->items[leg + 1];
    if (!yard_meter(work->stop,
                    yard_collider_ns(&work->collider, yard_line_length(nav, line.from, line.to))))
        return false;
    bool is_walkable = can_walk(work, leg) || yard_is_diagonal_step(nav, line);
    if (!yard_zone_watch_leg(&work->zones, line, &is_walkable))
        return false;
    to->link_edge = yard_cheapest_way(nav, line, is_walkable);
    return is_walkable || to->link_edge != YARD_WALKED;
}

static bool can_start(const checker *work)
{
    const yard_nav_grid *nav = work->collider.nav;
    yard_point start = work->path->items[0].point;
    yard_cell under = yard_cell_under_centre(nav, start);
    yard_cell cell;
    /* Otherwise its first leg decides. A unit that stays put needs no cell to back out to, which an
     * edit could take away from afar. */
    return work->path->count > 1 || yard_collider_fits(&work->collider, start) ||
           (work->has_true_ends && (yard_nav_cost_anywhere(nav->walls, under) ||
                                    yard_access_choose(nav, start, &cell, work->stop) == YARD_OK));
}

static yard_zone_watch watch_over(const yard_nav_grid *nav, const yard_polyline *path,
                                  bool has_true_ends, yard_stop stop)
{
    yard_zone_watch zones = {nav, .at = yard_place_under(nav, path->items[0].point)};
    for (size_t end = 0; has_true_ends && end < 2; end++) {
        yard_point point = path->items[end * (path->count - 1)].point;
        yard_cell *place = &zones.ends[zones.end_count];
        zones.end_count += yard_access_choose(nav, point, place, stop) == YARD_OK &&
                           !yard_cell_equal(*place, yard_place_under(nav, point));
    }
    return zones;
}

static yard_verdict check_legs(const yard_nav_grid *nav, bool is_any_angle, yard_polyline *path,
                               const yard_points_check *check, yard_stop stop)
{
    checker work = {yard_collider_for_replies(nav, is_any_angle), path, check->has_positions,
                    .stop = stop};
    if (check->one_turn)
        work.zones = watch_over(nav, path, check->has_positions, stop);
    size_t leg = 0;
    if (!can_start(&work))
        return (yard_verdict){0};
    while (leg + 1 < path->count && choose_way(&work, leg))
        leg++;
    return (yard_verdict){.is_valid = leg + 1 == path->count, .broken_at = leg};
}

static bool is_at_place(const yard_nav_grid *nav, yard_point point)
{
    return yard_is_cell_centre(nav, point) &&
           yard_nav_cost_anywhere(nav, yard_plane_cell(nav->layout, point));
}

/* A smooth path bends at the centres of cells, and an any-angle path at their corners. A line with
 * no bend, or with arcs, may be either, if the world has any-angle paths at all. In world
 * coordinates it is taken for smooth, as paths there are by default. The ends of a link are no
 * bends. */
static bool may_be_any_angle(const yard_nav_grid *nav, const yard_polyline *path,
                             bool has_positions)
{
    bool has_bend = false;
    bool bends_at_corners = true;
    for (size_t i = 1; i + 1 < path->count; i++) {
        yard_point bend = path->items[i].point;
        if (yard_cheapest_way(nav, leg_of(path, i - 1), false) != YARD_WALKED ||
            yard_cheapest_way(nav, leg_of(path, i), false) != YARD_WALKED)
            continue;
        if (is_at_place(nav, bend))
            return false;
        has_bend = true;
        bends_at_corners &=
            yard_distance(bend, (yard_point){round(bend.x), round(bend.y)}) < YARD_POINT_ROUNDING;
    }
    return (has_bend && bends_at_corners) ||
           (!has_positions && !yard_any_angle_why_unsupported(nav));
}

static yard_verdict better_of(yard_verdict a, yard_verdict b)
{
    return b.is_valid || b.broken_at > a.broken_at ? b : a;
}

static yard_verdict check_part(const yard_nav_grid *nav, yard_polyline part, yard_stop stop)
{
    yard_verdict verdict =
        check_legs(nav, false, &part, &(yard_points_check){.has_positions = true}, stop);
    verdict.cost = verdict.is_valid ? yard_polyline_cost(nav, &part) : 0;
    return verdict;
}

static bool is_placed_on(const yard_nav_grid *nav, yard_point end, yard_point centre,
                         yard_stop stop)
{
    yard_cell cell;
    return yard_access_choose(nav, end, &cell, stop) == YARD_OK &&
           yard_cell_equal(cell, yard_plane_cell(nav->layout, centre));
}

static bool is_on_a_bearing(const yard_nav_grid *nav, yard_segment line)
{
    line = yard_line_level(nav, line);
    yard_cell way = yard_grid_offset(nav->layout, yard_plane_cell(nav->layout, line.from),
                                     yard_plane_cell(nav->layout, line.to));
    return way.x == 0 || way.y == 0 || way.x == -way.y || (way.x == way.y && !yard_nav_is_hex(nav));
}

/* In world coordinates, the cells or waypoints of a path are points too, between its true ends. */
static yard_status check_as_cells(const yard_nav_data *data, yard_path_scratch *scratch,
                                  const yard_polyline *path, bool one_turn, yard_verdict *verdict,
                                  yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    if (!YARD_RESERVE(scratch->points, path->count))
        return YARD_ERR_NOMEM;
    size_t first = 0;
    while (first < path->count && !is_at_place(nav, path->items[first].point))
        first++;
    size_t end = first;
    for (; end < path->count && yard_is_cell_centre(nav, path->items[end].point); end++)
        scratch->points.items[end - first] =
            yard_nav_absolute(nav, yard_plane_cell(nav->layout, path->items[end].point));
    /* Unlike a smooth path, they go by the cells that their ends are placed on. */
    if (end == first || !is_placed_on(nav, path->items[0].point, path->items[first].point, stop) ||
        !is_placed_on(nav, path->items[path->count - 1].point, path->items[end - 1].point, stop))
        return YARD_OK;
    const size_t starts[] = {0, first, end - 1};
    const yard_verdict parts[] = {
        check_part(nav, (yard_polyline){path->items, .count = first + 1}, stop),
        yard_check_cells(data, scratch->points.items, end - first, false, stop),
        check_part(nav, (yard_polyline){path->items + end - 1, .count = path->count - end + 1},
                   stop)};
    yard_verdict whole = {.is_valid = true};
    for (size_t i = 0; whole.is_valid && i < YARD_COUNT_OF(parts); i++)
        whole = (yard_verdict){.is_valid = parts[i].is_valid,
                               .broken_at = starts[i] + parts[i].broken_at,
                               .cost = whole.cost + parts[i].cost};
    const size_t legs = whole.is_valid ? path->count - 1 : whole.broken_at;
    yard_zone_watch zones = one_turn ? watch_over(nav, path, true, stop) : (yard_zone_watch){0};
    for (size_t leg = 0; one_turn && leg < legs; leg++) {
        bool is_walk = yard_cheapest_way(nav, leg_of(path, leg), false) == YARD_WALKED;
        bool is_walkable = is_walk;
        if (!yard_zone_watch_leg(&zones, leg_of(path, leg), &is_walkable) ||
            is_walkable != is_walk) {
            whole = (yard_verdict){.broken_at = leg};
            break;
        }
    }
    if (whole.is_valid || whole.broken_at + 1 == path->count ||
        is_on_a_bearing(nav, leg_of(path, whole.broken_at)))
        *verdict = better_of(*verdict, whole);
    return YARD_OK;
}

/* By each of the rules that may have made it. */
static yard_status judge(const yard_nav_data *data, yard_searcher *searcher,
                         const yard_points_check *check, yard_polyline *path, yard_verdict *verdict)
{
    const yard_nav_grid *nav = data->grid;
    const yard_stop stop = searcher->stop;
    bool is_point =
        yard_unit_is_square(nav) && check->has_mode && check->mode == YARD_MODE_ANY_ANGLE;
    *verdict = check_legs(nav, is_point, path, check, stop);
    if (!verdict->is_valid && yard_unit_is_square(nav) && !check->has_mode &&
        may_be_any_angle(nav, path, check->has_positions))
        *verdict = better_of(*verdict, check_legs(nav, true, path, check, stop));
    if (verdict->is_valid)
        verdict->cost = yard_polyline_cost(nav, path);
    else if (check->has_positions && !is_point)
        return check_as_cells(data, &searcher->path, path, check->one_turn, verdict, stop);
    return YARD_OK;
}

/* Some rules are for whole legs, which the points that a reply adds would break up. */
static yard_status judge_bends(const yard_nav_data *data, yard_searcher *searcher,
                               const yard_points_check *check, yard_verdict *verdict)
{
    const yard_polyline *given = &searcher->path.lines;
    yard_polyline *bends = &searcher->path.rounded;
    if (!yard_given_bends(data->grid, given, bends, searcher->stop))
        return yard_failure(searcher->stop);
    if (bends->count == given->count)
        return YARD_OK;
    yard_verdict other;
    const yard_status status = judge(data, searcher, check, bends, &other);
    other.broken_at = yard_given_index(given, bends, other.broken_at);
    *verdict = better_of(*verdict, other);
    return status;
}

yard_status yard_check_points(const yard_nav_data *data, yard_searcher *searcher,
                              const yard_points_check *check, yard_verdict *verdict)
{
    const yard_nav_grid *nav = data->grid;
    const yard_stop stop = searcher->stop;
    yard_polyline *path = &searcher->path.lines;
    *verdict = (yard_verdict){0};
    yard_status status = yard_given_points(nav, check, path, stop);
    if (status != YARD_OK)
        return status;
    status = judge(data, searcher, check, path, verdict);
    if (status == YARD_OK && !verdict->is_valid &&
        (yard_nav_has_ramps(nav) || nav->layers->heights))
        status = judge_bends(data, searcher, check, verdict);
    if (!verdict->is_valid && yard_stop_asked(stop))
        return YARD_STOPPED;
    if (status != YARD_OK || path->count == check->count)
        return status;
    *verdict =
        (yard_verdict){.broken_at = verdict->is_valid ? path->count - 1 : verdict->broken_at};
    return YARD_OUT_OF_BOUNDS;
}
