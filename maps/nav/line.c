#include "maps/nav/line.h"

static const yard_line not_allowed = {INFINITY, 0, 0};

static bool can_go_round(const yard_nav_grid *nav, yard_cell from, unsigned first, unsigned second)
{
    return yard_step_cost_sum(nav, from, first) &&
           yard_step_cost_sum(nav, yard_nav_neighbour(nav, from, first), second);
}

/* A unit with no diagonal steps can still pass a corner that is open all round. */
static bool can_move(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    unsigned sides[2] = {direction - 1, (direction + 1) % YARD_DIRECTIONS};
    return yard_step_cost_sum(nav, from, direction) ||
           (yard_is_diagonal(direction) && !yard_nav_is_hex(nav) &&
            can_go_round(nav, from, sides[0], sides[1]) &&
            can_go_round(nav, from, sides[1], sides[0]));
}

static inline void add_cell(yard_line *line, const yard_line_walk *walk, uint32_t cost)
{
    line->cheapest = cost < line->cheapest ? cost : line->cheapest;
    line->highest_cost = cost > line->highest_cost ? cost : line->highest_cost;
    line->cost += cost * (walk->left - walk->entered);
}

static yard_line follow(const yard_nav_grid *nav, yard_point from, yard_point to,
                        uint32_t highest_cost)
{
    yard_surface_walk walk = yard_surface_walk_begin(nav, from, to);
    if (!yard_rect_holds(yard_nav_cells(nav), walk.cell))
        return not_allowed;
    yard_line line = {0, 0, UINT32_MAX};
    do {
        uint32_t cost = yard_nav_cost(nav, walk.cell);
        if (cost == 0 || cost > highest_cost ||
            (walk.level.direction != YARD_DIRECTIONS &&
             !can_move(nav, walk.cell, walk.level.direction)))
            return not_allowed;
        add_cell(&line, &walk.level, cost);
    } while (yard_surface_walk_next(&walk));
    line.cost *= walk.level.length;
    return nav->floors.count == 1 ||
                   (!walk.is_closed && yard_cells_meet(nav, walk.cell, yard_place_under(nav, to)))
               ? line
               : not_allowed;
}

yard_line yard_line_measure(const yard_nav_grid *nav, yard_point from, yard_point to,
                            uint32_t highest_cost)
{
    yard_line line = follow(nav, from, to, highest_cost);
    /* A line along a border may be taken to lie on either side of it. */
    yard_point aside = {from.x == to.x && from.x == floor(from.x),
                        from.y == floor(from.y) &&
                            from.y == yard_line_level(nav, (yard_segment){from, to}).to.y};
    if (isinf(line.cost) && (aside.x > 0 || aside.y > 0) && !yard_nav_is_hex(nav))
        return follow(nav, yard_line_end(nav, from, yard_point_plus(from, aside, -0.5)),
                      yard_line_end(nav, to, yard_point_plus(to, aside, -0.5)), highest_cost);
    return line;
}

/* Of a place that has the point on its right or bottom edge. 0 if there is none. */
static uint32_t cost_at_edge(const yard_nav_grid *nav, yard_point point, yard_cell own)
{
    const yard_cell level = yard_cell_under(point);
    uint32_t cost = 0;
    for (int up = 0; up <= (point.y == level.y); up++)
        for (int left = 0; !cost && left <= (point.x == level.x); left++) {
            bool is_closed = false;
            cost = yard_nav_cost_anywhere(
                nav, yard_cell_across(nav, own, (yard_cell){own.x - left, own.y - up}, &is_closed));
        }
    return cost;
}

/* Whether every line costs the same for its length, even over ground where the unit cannot stand.
 */
static bool is_all_even(const yard_nav_grid *nav)
{
    return yard_nav_is_even(nav) && yard_nav_is_even(nav->walls) &&
           nav->walls->component_tree->cheapest == nav->component_tree->cheapest;
}

uint32_t yard_cost_at(const yard_nav_grid *nav, yard_point point)
{
    const yard_cell place = yard_place_under(nav, point);
    uint32_t cost = yard_nav_cost_anywhere(nav, place);
    if (!cost) /* a line can run along the edge of a closed place */
        cost = yard_nav_cost_anywhere(nav->unfiltered, place);
    if (!cost && !yard_nav_is_hex(nav) && nav->walls != nav->without_margin)
        cost = cost_at_edge(nav, point, place);
    if (!cost)
        cost = yard_nav_cost_anywhere(nav->walls, yard_cell_under_centre(nav, point));
    return cost ? cost : nav->component_tree->cheapest;
}

/* The cost of the place that a walk from above is in. `centre` follows the same line. */
static uint32_t cost_over_ramps(const yard_nav_grid *nav, const yard_line_walk *walk,
                                yard_surface_walk *centre)
{
    yard_surface_walk_to(centre, (walk->entered + walk->left) / 2);
    if (nav->shape.inset == 0) {
        /* The walks differ only where the line runs along an edge. */
        const uint32_t cost = yard_nav_cost_anywhere(
            nav, yard_cell_across(nav->walls, centre->cell, walk->cell, &centre->is_closed));
        if (cost)
            return cost;
    }
    return yard_cost_at(nav, yard_point_over(nav, yard_line_walk_middle(walk), centre->cell));
}

yard_line yard_line_measure_allowed(const yard_nav_grid *nav, yard_point from, yard_point to,
                                    uint32_t highest_cost)
{
    const yard_segment level = yard_line_level(nav, (yard_segment){from, to});
    to = level.to;
    uint32_t cost = nav->component_tree->cheapest;
    if (is_all_even(nav))
        return cost > highest_cost ? not_allowed
                                   : (yard_line){cost * yard_distance(from, to), cost, cost};
    /* Many lines run along the edges of hexes. Rounding must not choose their side. */
    yard_point aside = {0, 0};
    if (yard_nav_is_hex(nav))
        aside = yard_point_turned(yard_unit(yard_point_minus(to, from)));
    yard_line_walk walk =
        yard_line_walk_begin(nav->layout, yard_point_plus(from, aside, 3 * YARD_POINT_ROUNDING),
                             yard_point_plus(to, aside, 3 * YARD_POINT_ROUNDING));
    const bool is_by_ramp =
        yard_nav_has_ramps(nav) && yard_line_may_meet_ramp(nav->walls, level, 2 * nav->shape.inset);
    yard_surface_walk centre; /* unused away from ramps */
    if (is_by_ramp)
        centre = yard_centre_walk_begin(nav, level);
    yard_line line = {0, 0, UINT32_MAX};
    do {
        cost = is_by_ramp ? cost_over_ramps(nav, &walk, &centre)
                          : yard_nav_cost_anywhere(nav, walk.cell);
        cost = cost ? cost : yard_cost_at(nav, yard_line_walk_middle(&walk));
        if (cost > highest_cost)
            return not_allowed;
        add_cell(&line, &walk, cost);
    } while (yard_line_walk_next(&walk));
    line.cost *= walk.length;
    return line;
}

static double onto_border(double coordinate)
{
    return fabs(coordinate - rint(coordinate)) < YARD_POINT_ROUNDING ? rint(coordinate)
                                                                     : coordinate;
}

static yard_line walked(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    /* Nor may it choose the side of a square's border. */
    if (!yard_nav_is_hex(nav) && !is_all_even(nav)) {
        from = yard_line_end(nav, from, (yard_point){onto_border(from.x), onto_border(from.y)});
        to = yard_line_end(nav, to, (yard_point){onto_border(to.x), onto_border(to.y)});
    }
    yard_line line = yard_line_measure_allowed(nav, from, to, UINT32_MAX);
    if (yard_nav_charges_entry(nav) && !is_all_even(nav))
        line.cost += ((double)yard_cost_at(nav, to) - yard_cost_at(nav, from)) / 2;
    return line;
}

double yard_leg_cost(const yard_nav_grid *nav, yard_point from, yard_bend to)
{
    return to.link_edge == YARD_WALKED ? walked(nav, from, to.point).cost
                                       : nav->link_edges.items[to.link_edge].cost;
}

static bool is_near_centre(const yard_nav_grid *nav, yard_point point)
{
    yard_point centre = yard_plane_centre(nav->layout, yard_plane_cell(nav->layout, point));
    return yard_distance(point, centre) < YARD_POINT_ROUNDING;
}

/* Charging for entry refunds half of the first cell, of which a path may walk much less. So each
 * stretch up to a cell's centre costs at least its length on its cheapest ground. The costs of
 * paths that join at a centre then add up. */
static double cost_by_entry(const yard_nav_grid *nav, const yard_polyline *path)
{
    double total = 0;
    for (size_t i = 1; i < path->count;) {
        double cost = 0;
        double length = 0;
        double cheapest = YARD_MAX_COST;
        do {
            const yard_bend *to = &path->items[i++];
            if (to->link_edge != YARD_WALKED) {
                total += yard_leg_cost(nav, to[-1].point, *to);
                break;
            }
            yard_line line = walked(nav, to[-1].point, to->point);
            cost += line.cost;
            length += yard_line_length(nav, to[-1].point, to->point);
            cheapest = fmin(cheapest, line.cheapest);
        } while (i < path->count && !is_near_centre(nav, path->items[i - 1].point));
        total += fmax(cost, length * cheapest);
    }
    return total;
}

double yard_polyline_cost(const yard_nav_grid *nav, const yard_polyline *path)
{
    if (yard_nav_charges_entry(nav))
        return cost_by_entry(nav, path);
    double cost = 0;
    for (size_t i = 1; i < path->count; i++)
        cost += yard_leg_cost(nav, path->items[i - 1].point, path->items[i]);
    return cost;
}

static inline yard_point origin_of(const yard_nav_grid *nav)
{
    if (!yard_nav_is_hex(nav))
        return (yard_point){nav->bounds.x, nav->bounds.y};
    return yard_point_minus(
        yard_plane_centre(nav->layers->grid, (yard_cell){nav->bounds.x, nav->bounds.y}),
        yard_plane_centre(nav->layout, (yard_cell){0, 0}));
}

yard_point yard_snapped_to_centre(const yard_nav_grid *nav, yard_point point)
{
    yard_point centre = yard_plane_centre(nav->layout, yard_plane_cell(nav->layout, point));
    bool is_centre = fabs(point.x - centre.x) < YARD_POINT_ROUNDING &&
                     yard_distance(point, centre) < YARD_POINT_ROUNDING;
    return is_centre ? centre : point;
}

yard_point yard_point_local(const yard_nav_grid *nav, yard_absolute_point absolute,
                            bool is_unit_centre)
{
    double inset = is_unit_centre ? nav->shape.inset : 0;
    yard_point point = yard_point_minus(yard_point_coordinates(absolute), origin_of(nav));
    point = yard_point_raised(nav, (yard_point){point.x - inset, point.y - inset}, absolute.floor);
    point = yard_snapped_to_centre(nav, point);
    return inset > 0 && yard_nav_has_ramps(nav) ? yard_point_of_position(nav, point) : point;
}

yard_absolute_point yard_point_absolute(const yard_nav_grid *nav, yard_point local,
                                        bool is_unit_centre)
{
    const int32_t floor = is_unit_centre && yard_unit_is_large_square(nav)
                              ? yard_floor_of(nav->floors, yard_cell_under_centre(nav, local))
                              : yard_point_floor(nav, local);
    local = yard_point_on_floor(nav, local, 0);
    return yard_point_with_floor(
        yard_point_plus(origin_of(nav), is_unit_centre ? yard_unit_centre_at(nav, local) : local,
                        1),
        floor);
}

bool yard_nav_holds_point(const yard_nav_grid *nav, yard_absolute_point absolute)
{
    const double far = 2.0 * YARD_MAX_COORDINATE;
    return fabs(absolute.x) < far && fabs(absolute.y) < far &&
           yard_layers_have_floor(nav->layers, absolute.floor) &&
           yard_rect_holds(yard_nav_floor_cells(nav, absolute.floor),
                           yard_plane_cell(nav->layout, yard_point_local(nav, absolute, false)));
}

bool yard_nav_touches_point(const yard_nav_grid *nav, yard_absolute_point absolute)
{
    bool touches = yard_nav_holds_point(nav, absolute);
    for (unsigned direction = 0; !touches && direction < YARD_DIRECTIONS; direction++) {
        yard_point aside = {yard_step(direction).x, yard_step(direction).y};
        aside = yard_point_plus(yard_point_coordinates(absolute), aside, YARD_POINT_ROUNDING);
        touches = yard_nav_holds_point(nav, yard_point_with_floor(aside, absolute.floor));
    }
    return touches;
}
