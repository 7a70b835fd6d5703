#include "maps/nav/line.h"

/* A line that comes this near to a corner is taken to pass through it. */
static const double hair = 1e-9;

static const yard_line not_allowed = {INFINITY, 0, 0};

static bool can_go_round(const yard_nav_grid *nav, yard_cell from, unsigned first, unsigned second)
{
    return yard_step_cost_sum(nav, from, first) &&
           yard_step_cost_sum(nav, yard_cell_moved(from, first, 1), second);
}

/* A unit with no diagonal steps can still pass a corner that is open all round. */
static bool can_move(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    unsigned sides[2] = {direction - 1, (direction + 1) % YARD_DIRECTIONS};
    return yard_step_cost_sum(nav, from, direction) ||
           (yard_is_diagonal(direction) && can_go_round(nav, from, sides[0], sides[1]) &&
            can_go_round(nav, from, sides[1], sides[0]));
}

/* How a line crosses the borders of columns, or of rows. */
typedef struct {
    double from, per_cell; /* in shares of the line */
    int32_t cell, step;
} axis;

static axis axis_of(double from, double to)
{
    if (from == to)
        return (axis){from, 0, (int32_t)floor(from), 0};
    return (axis){from, 1 / (to - from), (int32_t)(to > from ? floor(from) : ceil(from) - 1),
                  to > from ? 1 : -1};
}

static double next_border(const axis *along)
{
    return along->step ? (along->cell + (along->step > 0) - along->from) * along->per_cell
                       : INFINITY;
}

static yard_line walk(const yard_nav_grid *nav, yard_point from, yard_point to,
                      uint32_t highest_cost)
{
    double length = yard_distance(from, to);
    double tolerance = length > 0 ? hair / length : 0;
    axis x = axis_of(from.x, to.x);
    axis y = axis_of(from.y, to.y);
    if (!yard_rect_holds(yard_nav_cells(nav), (yard_cell){x.cell, y.cell}))
        return not_allowed;
    yard_line line = {0, 0, UINT32_MAX};
    for (double done = 0;;) {
        yard_cell at = {x.cell, y.cell};
        uint32_t cost = yard_nav_cost(nav, at);
        if (cost == 0 || cost > highest_cost)
            return not_allowed;
        line.cheapest = cost < line.cheapest ? cost : line.cheapest;
        line.highest_cost = cost > line.highest_cost ? cost : line.highest_cost;
        double borders[2] = {next_border(&x), next_border(&y)};
        double until = borders[0] < borders[1] ? borders[0] : borders[1];
        if (until >= 1 - tolerance)
            return (yard_line){(line.cost + cost * (1 - done)) * length, line.highest_cost,
                               line.cheapest};
        line.cost += cost * (until - done);
        done = until;
        yard_cell step = {borders[0] <= until + tolerance ? x.step : 0,
                          borders[1] <= until + tolerance ? y.step : 0};
        if (!can_move(nav, at, yard_direction_of(step)))
            return not_allowed;
        x.cell += step.x;
        y.cell += step.y;
    }
}

yard_line yard_line_measure(const yard_nav_grid *nav, yard_point from, yard_point to,
                            uint32_t highest_cost)
{
    yard_line line = walk(nav, from, to, highest_cost);
    /* A line along a border may be taken to lie on either side of it. */
    yard_point aside = {from.x == to.x && from.x == floor(from.x),
                        from.y == to.y && from.y == floor(from.y)};
    if (isinf(line.cost) && (aside.x > 0 || aside.y > 0))
        return walk(nav, yard_point_plus(from, aside, -0.5), yard_point_plus(to, aside, -0.5),
                    highest_cost);
    return line;
}

yard_line yard_line_measure_allowed(const yard_nav_grid *nav, yard_point from, yard_point to,
                                    uint32_t highest_cost)
{
    uint32_t cost = nav->component_tree->cheapest;
    if (!yard_nav_is_even(nav))
        return yard_line_measure(nav, from, to, highest_cost);
    return cost > highest_cost ? not_allowed
                               : (yard_line){cost * yard_distance(from, to), cost, cost};
}
