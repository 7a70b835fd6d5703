/* The near places are a union of discs, which may be many and large. So a box is halved only while
 * some disc's edge crosses it and none holds all of it. That is done on each threat's own floor,
 * and the places that its lines lead to across ramps are added one by one. */
#include "maps/query/flee/threats.h"

#include <stdlib.h>

#include "maps/nav/line.h"
#include "maps/nav/ramp_moves.h"
#include "maps/nav/ramps_near.h"
#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum { GAP_NS = 10, BOX_NS = 40, CELL_NS = 10 };

/* Each threat of a chain is compared with all the rest, so a longer one is not followed. */
enum { MAX_CHAIN = 256 };

void yard_threats_clear(yard_threats *threats)
{
    free(threats->centres.items);
    free(threats->cells.items);
    yard_cell_set_clear(&threats->near);
    yard_cell_set_clear(&threats->avoided);
    free(threats->candidates.items);
    *threats = (yard_threats){0};
}

bool yard_threats_are_inside(const yard_nav_grid *nav, const yard_goal *goal)
{
    for (size_t i = 0; i < yard_goal_count(goal); i++)
        if (!yard_nav_holds(nav, yard_goal_cell(goal, i)))
            return false;
    return true;
}

static yard_threat threat_at(const yard_nav_grid *nav, const yard_goal *goal, size_t index)
{
    yard_threat threat = {.cell = yard_nav_local(nav, yard_goal_cell(goal, index))};
    if (goal->has_positions)
        threat.point =
            yard_point_on_floor(nav, yard_point_local(nav, yard_goal_point(goal, index), true),
                                yard_floor_of(nav->floors, threat.cell));
    return threat;
}

/* Squares of distances: no place in a box is nearer to a threat than `min`, or farther than `max`.
 * Of one place they are equal. */
typedef struct {
    double min, max;
} gaps;

static gaps gaps_in_plane(yard_grid grid, yard_point from, yard_rect box)
{
    yard_point first = yard_plane_centre(grid, (yard_cell){box.x, box.y});
    yard_point last =
        yard_plane_centre(grid, (yard_cell){box.x + box.width - 1, box.y + box.height - 1});
    double shift = yard_grid_is_hex(grid) && yard_rect_area(box) > 1 ? 1 : 0;
    yard_point half = {fabs(last.x - first.x) / 2 + shift, fabs(last.y - first.y) / 2 + shift};
    yard_point apart = {fabs((first.x + last.x) / 2 - from.x),
                        fabs((first.y + last.y) / 2 - from.y)};
    yard_point nearest = {apart.x > half.x ? apart.x - half.x : 0,
                          apart.y > half.y ? apart.y - half.y : 0};
    yard_point farthest = yard_point_plus(apart, half, 1);
    return (gaps){yard_dot(nearest, nearest), yard_dot(farthest, farthest)};
}

static inline gaps gaps_of(yard_grid grid, const yard_goal *goal, yard_threat threat, yard_rect box)
{
    return goal->has_positions ? gaps_in_plane(grid, threat.point, box)
                               : (gaps){(double)yard_gap_to_box(grid, threat.cell, box),
                                        (double)yard_gap_across_box(grid, threat.cell, box)};
}

static double safe_gap(const yard_goal *goal)
{
    const double rounding = goal->has_positions ? 1e-10 : 0;
    double distance = fmax(goal->distance - rounding, 0);
    return distance * distance;
}

/* Of places on one floor, as seen from above. */
static gaps gaps_from_above(const yard_nav_grid *nav, const yard_goal *goal, yard_threat threat,
                            yard_rect box)
{
    const int32_t climb = yard_floor_of(nav->floors, threat.cell) -
                          yard_floor_of(nav->floors, (yard_cell){box.x, box.y});
    return gaps_of(nav->layout, goal, threat, yard_rect_raised(nav->floors, box, climb));
}

bool yard_one_threat_covers(const yard_nav_grid *nav, const yard_goal *goal, yard_rect places)
{
    const yard_cell first = {places.x, places.y};
    if (!yard_share_floor(nav, first, (yard_cell){places.x, places.y + places.height - 1}))
        return false;
    double safe = safe_gap(goal);
    for (size_t i = 0; i < yard_goal_count(goal); i++) {
        const yard_threat threat = threat_at(nav, goal, i);
        if (gaps_from_above(nav, goal, threat, places).max < safe &&
            (yard_share_floor(nav, threat.cell, first) ||
             (yard_rect_area(places) == 1 && yard_line_leads_to_place(nav, threat.cell, first))))
            return true;
    }
    return false;
}

typedef struct {
    yard_threats *threats;
    const yard_nav_grid *nav;
    const yard_goal *goal;
    double safe_gap;
    yard_stop stop;
    yard_threat threat; /* whose lines are being followed */
} division;

/* Floors are often mostly empty, so with several it leaves out the tiles that have no free cell. */
static bool add_box(const division *work, yard_rect box)
{
    yard_cell_set *near = &work->threats->near;
    if (!yard_meter(work->stop, yard_rect_area(box) / YARD_TILE * CELL_NS))
        return false;
    if (work->nav->floors.count == 1)
        return yard_cell_set_add_rect(near, box, NULL, (yard_fixed_cost){0});
    const yard_cell first = yard_tile_of((yard_cell){box.x, box.y});
    for (yard_cell tile = first; tile.y * YARD_TILE < box.y + box.height; tile.y++)
        for (tile.x = first.x; tile.x * YARD_TILE < box.x + box.width; tile.x++)
            if (yard_nav_tile_at(work->nav, tile)->local_component_count > 0 &&
                !yard_cell_set_add_rect(near, yard_rect_overlap(box, yard_tile_cells(tile)), NULL,
                                        (yard_fixed_cost){0}))
                return false;
    return true;
}

/* The threats that can matter to the box are the candidates from `first` to before `end`. */
static bool add_near(const division *work, yard_rect box, size_t first, size_t end)
{
    yard_threats *threats = work->threats;
    if (!yard_meter(work->stop, BOX_NS + (end - first) * GAP_NS) ||
        !YARD_RESERVE(threats->candidates, 2 * end - first))
        return false;
    size_t kept = end;
    for (size_t i = first; i < end; i++) {
        yard_threat threat = threats->candidates.items[i];
        gaps apart = gaps_of(work->nav->layout, work->goal, threat, box);
        if (apart.max < work->safe_gap)
            return add_box(work, box);
        if (apart.min < work->safe_gap)
            threats->candidates.items[kept++] = threat;
    }
    return kept == end || (add_near(work, yard_block_half(box, 0), end, kept) &&
                           add_near(work, yard_block_half(box, 1), end, kept));
}

static bool add_near_on_floor(const division *work, int32_t floor)
{
    yard_threats *threats = work->threats;
    const size_t count = threats->centres.count;
    if (!yard_meter(work->stop, count * GAP_NS) || !YARD_RESERVE(threats->candidates, 2 * count))
        return false;
    size_t end = count;
    for (size_t i = 0; i < count; i++)
        if (yard_floor_of(work->nav->floors, threats->candidates.items[i].cell) == floor)
            threats->candidates.items[end++] = threats->candidates.items[i];
    return add_near(work, yard_nav_floor_cells(work->nav, floor), count, end);
}

static bool add_if_near(void *context, yard_cell anchor)
{
    const division *work = context;
    const yard_nav_grid *nav = work->nav;
    const yard_cell place = {anchor.x - nav->shape.anchor, anchor.y - nav->shape.anchor};
    return !yard_is_free(nav, place.x, place.y) ||
           gaps_from_above(nav, work->goal, work->threat, yard_rect_of(place)).max >=
               work->safe_gap ||
           yard_cell_set_add(&work->threats->near, place);
}

/* The distance, with room for the unit's body, positions within cells and steps between hexes. */
static double reach_of(const yard_nav_grid *nav, double distance)
{
    return (distance + 2 * yard_nav_unit_size(nav) + 2) / YARD_HEX_LINE_SPACING;
}

/* Around the tiles that have free cells, as seen from above. */
static yard_rect find_ground(const yard_nav_grid *nav)
{
    yard_block columns = {0};
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++)
        for (tile.x = 0; tile.x < nav->world.width; tile.x++)
            if (yard_nav_tile_at(nav, tile)->local_component_count > 0)
                columns = yard_rect_around(columns, yard_rect_of(yard_nav_column_of(nav, tile)));
    return yard_block_cells(columns);
}

static bool add_near_across_ramps(division *work)
{
    const yard_nav_grid *nav = work->nav;
    const double reach = fmin(reach_of(nav, work->goal->distance), 4 * YARD_MAX_SIDE);
    /* Lines pass through walls, so long ones are kept from going on where there is no ground. */
    const bool is_long = reach * reach > (double)yard_nav_tile_count(nav);
    const yard_rect ground = is_long ? find_ground(nav->walls) : yard_nav_floor_cells(nav, 0);
    for (size_t i = 0; i < work->threats->centres.count; i++) {
        work->threat = work->threats->candidates.items[i];
        const yard_cell cell = work->threat.cell;
        const int64_t across =
            yard_gap_across_box(nav->layout, yard_cell_on_floor(nav->floors, cell, 0), ground);
        if (!yard_each_across_ramps(nav->walls, (yard_viewpoint){.cell = cell},
                                    (int64_t)fmin(reach * reach, (double)across), add_if_near, work,
                                    work->stop))
            return false;
    }
    return true;
}

static bool add_avoided(yard_threats *threats, const yard_nav_grid *nav, yard_stop stop)
{
    yard_footprint footprint;
    yard_footprint_make(&footprint, &nav->rules, nav->layout);
    for (size_t i = 0; i < threats->centres.count; i++) {
        const yard_cell cell = threats->candidates.items[i].cell;
        const bool is_by_ramp = yard_may_straddle_ramp(nav, cell);
        for (int number = 0; number < yard_footprint_count(&footprint); number++) {
            yard_cell place = yard_footprint_place(&footprint, cell, number);
            if ((!is_by_ramp || yard_place_over(nav, cell, &place)) &&
                yard_is_free(nav, place.x, place.y) && !yard_cell_set_add(&threats->avoided, place))
                return false;
        }
        if (!yard_meter(stop, (size_t)yard_footprint_count(&footprint) * CELL_NS))
            return false;
    }
    return true;
}

/* With no links, a unit is safe once it has left the discs that overlap its start or each other.
 * Moves their threats to the front, and returns how many to keep. */
static size_t gather_chain(yard_threat *threats, size_t count, const yard_nav_grid *nav,
                           double distance, yard_cell from, yard_stop stop)
{
    double reach = 2 * reach_of(nav, distance);
    size_t kept = 0;
    for (size_t followed = 0; kept < count; from = threats[followed++].cell) {
        for (size_t i = kept; i < count; i++) {
            yard_threat threat = threats[i];
            if ((double)yard_gap_from_above(nav, from, threat.cell) > reach * reach)
                continue;
            threats[i] = threats[kept];
            threats[kept++] = threat;
        }
        if (kept > MAX_CHAIN || !yard_meter(stop, count * GAP_NS))
            return count;
        if (followed == kept)
            break;
    }
    return kept;
}

bool yard_threats_begin(yard_threats *threats, const yard_nav_grid *nav, const yard_goal *goal,
                        const yard_cell *from, yard_stop stop)
{
    size_t count = yard_goal_count(goal);
    if (!YARD_RESERVE(threats->centres, count) || !YARD_RESERVE(threats->cells, count) ||
        !YARD_RESERVE(threats->candidates, count) || !yard_cell_set_begin(&threats->near, nav) ||
        !yard_cell_set_begin(&threats->avoided, nav))
        return false;
    yard_threat *all = threats->candidates.items;
    for (size_t i = 0; i < count; i++)
        all[i] = threat_at(nav, goal, i);
    if (from && nav->link_edges.count == 0)
        count = gather_chain(all, count, nav, goal->distance, *from, stop);
    threats->centres.count = threats->cells.count = count;
    for (size_t i = 0; i < count; i++) {
        threats->cells.items[i] = all[i].cell;
        threats->centres.items[i] =
            goal->has_positions ? yard_plane_cell(nav->layout, all[i].point) : all[i].cell;
    }
    return add_avoided(threats, nav, stop);
}

bool yard_threats_find_near(yard_threats *threats, const yard_nav_grid *nav, const yard_goal *goal,
                            yard_stop stop)
{
    division work = {threats, nav, goal, safe_gap(goal), .stop = stop};
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        if (!add_near_on_floor(&work, floor))
            return false;
    return !yard_nav_has_ramps(nav) || add_near_across_ramps(&work);
}

typedef struct {
    const yard_cell_set *near;
    const yard_nav_grid *nav;
    bool (*visit)(void *context, yard_cell place);
    void *context;
} rim_visit;

static bool visit_if_safe(const rim_visit *work, yard_cell place)
{
    return yard_cell_set_holds(work->near, place) || !yard_is_free(work->nav, place.x, place.y) ||
           work->visit(work->context, place);
}

static bool visit_neighbours(void *work, yard_cell place)
{
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (!visit_if_safe(work, yard_cell_moved(place, direction, 1)))
            return false;
    return true;
}

static bool visit_across_ramps(void *context, yard_cell place)
{
    const rim_visit *work = context;
    for (unsigned rest = yard_nav_ramp_moves(work->nav, place); rest; rest &= rest - 1)
        if (!visit_if_safe(work,
                           yard_nav_neighbour(work->nav, place, (unsigned)__builtin_ctz(rest))))
            return false;
    return true;
}

bool yard_threats_each_on_rim(const yard_threats *threats, const yard_nav_grid *nav,
                              bool (*visit)(void *context, yard_cell place), void *context,
                              yard_stop stop)
{
    rim_visit work = {&threats->near, nav, visit, context};
    const yard_link_edges *edges = &nav->link_edges;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (yard_cell_set_holds(&threats->near, edge->from) && !visit_if_safe(&work, edge->to))
            return false;
    return yard_cell_set_each_on_rim(&threats->near, visit_neighbours, &work, stop) &&
           yard_cell_set_each_at_ramp(&threats->near, nav, visit_across_ramps, &work, stop);
}
