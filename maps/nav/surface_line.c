#include "maps/nav/surface_line.h"

#include <stdlib.h>

#include "maps/nav/ramps_near.h"

enum { PROBES = 4 };

static bool has_tile_with_ramp(const yard_nav_grid *nav, yard_rect cells)
{
    const yard_rect inside = yard_rect_overlap(cells, yard_nav_cells(nav));
    if (yard_rect_area(inside) == 0)
        return false;
    const yard_block tiles = yard_block_touching(inside);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            /* A cell away, as a step on a border may be listed only by the tile beyond it. */
            const yard_rect near = {inside.x - tile.x * YARD_TILE - 1,
                                    inside.y - tile.y * YARD_TILE - 1, inside.width + 2,
                                    inside.height + 2};
            if (yard_may_have_ramp_steps(nav, tile, near))
                return true;
        }
    return false;
}

static bool may_be_by_ramp(const yard_nav_grid *nav, yard_cell cell, int32_t steps)
{
    return yard_nav_has_ramps(nav) &&
           has_tile_with_ramp(nav, yard_rect_grown(yard_rect_of(cell), steps));
}

bool yard_line_may_meet_ramp(const yard_nav_grid *nav, yard_segment level, double reach)
{
    if (!yard_nav_has_ramps(nav))
        return false;
    const int32_t steps = (int32_t)(reach / YARD_HEX_LINE_SPACING) + 3;
    const int32_t parts = 1 + (int32_t)(yard_distance(level.from, level.to) / YARD_TILE);
    yard_rect last = yard_rect_of(yard_plane_cell(nav->layout, level.from));
    for (int32_t i = 1; i <= parts; i++) {
        const yard_rect next =
            yard_rect_of(yard_plane_cell(nav->layout, yard_segment_at(level, (double)i / parts)));
        if (has_tile_with_ramp(nav, yard_rect_grown(yard_rect_around(last, next), steps)))
            return true;
        last = next;
    }
    return false;
}

/* One of the two ways past a corner, which is better the more it scores. */
typedef struct {
    yard_cell end;
    int score; /* 0 if it is closed */
} way_round;

static way_round go_round(const yard_nav_grid *nav, yard_cell from, unsigned first, unsigned second)
{
    const bool is_open = yard_nav_cross(nav, &from, first);
    const bool is_free = yard_is_free(nav->walls, from.x, from.y);
    if (!is_open || !yard_nav_cross(nav, &from, second))
        return (way_round){from, 0};
    return (way_round){from, 1 + is_free + 2 * yard_is_free(nav->walls, from.x, from.y)};
}

typedef struct {
    way_round ways[2]; /* both are the same across a side */
} passage;

static inline passage passage_to(const yard_nav_grid *nav, yard_cell from, yard_cell level)
{
    const unsigned direction = yard_direction_of((yard_cell){level.x - from.x, level.y - from.y});
    if (direction != YARD_DIRECTIONS && yard_is_diagonal(direction) && !yard_nav_is_hex(nav)) {
        const unsigned sides[2] = {direction - 1, (direction + 1) % YARD_DIRECTIONS};
        return (passage){
            {go_round(nav, from, sides[0], sides[1]), go_round(nav, from, sides[1], sides[0])}};
    }
    const bool is_open = direction == YARD_DIRECTIONS || yard_nav_cross(nav, &from, direction);
    return (passage){{{from, is_open}, {from, is_open}}};
}

static yard_cell beside(const yard_nav_grid *nav, yard_cell from, yard_cell next)
{
    return abs(next.y - from.y) < YARD_FLOOR_GAP
               ? next
               : yard_cell_on_floor(nav->floors, next, yard_floor_of(nav->floors, from));
}

yard_cell yard_cell_across(const yard_nav_grid *nav, yard_cell from, yard_cell next,
                           bool *is_closed)
{
    next = beside(nav, from, next);
    const passage both = passage_to(nav, from, next);
    const way_round best = both.ways[both.ways[1].score > both.ways[0].score];
    *is_closed |= best.score == 0;
    return best.score ? best.end : next;
}

bool yard_cells_meet(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    const passage both = passage_to(nav, a, beside(nav, a, b));
    return (both.ways[0].score && yard_cell_equal(both.ways[0].end, b)) ||
           (both.ways[1].score && yard_cell_equal(both.ways[1].end, b));
}

/* Rounding must not choose the cell of a point on a border. The centre of a disc of even size is on
 * a corner when it is placed, and goes to the top-left cell, which is its anchor. */
static yard_cell cell_holding(const yard_nav_grid *nav, yard_point point)
{
    const double hair =
        nav->shape.radius > 0 && nav->shape.inset > nav->shape.anchor ? -1e-7 : 1e-7;
    return yard_plane_cell(nav->layout, yard_point_plus(point, (yard_point){1, 0.75}, hair));
}

static bool is_regular_towards(const yard_nav_grid *nav, yard_cell cell, const yard_cell *others)
{
    for (int i = 0; i < PROBES; i++) {
        const passage both = passage_to(nav, cell, others[i]);
        if (!both.ways[0].score || !both.ways[1].score ||
            !yard_cell_equal(both.ways[0].end, both.ways[1].end))
            return false;
    }
    return true;
}

/* Which of the cells that a point touches on its floor is meant: a free one, and if possible one
 * that has no closed side there, as the cell beyond a ramp has. */
static yard_cell cell_meant(const yard_nav_grid *nav, const yard_nav_grid *grid, yard_point point)
{
    const yard_cell level = yard_plane_cell(nav->layout, point);
    if (!may_be_by_ramp(grid, level, 2))
        return level;
    yard_cell cells[1 + PROBES] = {cell_holding(nav, point)};
    bool is_inside = true;
    for (unsigned i = 0; i < PROBES; i++) {
        const yard_cell aside = yard_step(2 * i + 1);
        cells[1 + i] =
            yard_plane_cell(nav->layout, yard_point_plus(point, (yard_point){aside.x, aside.y},
                                                         YARD_EDGE_ROUNDING));
        is_inside &= yard_cell_equal(cells[1 + i], cells[0]);
    }
    int first_free = -1;
    for (int i = 0; !is_inside && i <= PROBES; i++) {
        if (!yard_is_free(grid, cells[i].x, cells[i].y))
            continue;
        if (is_regular_towards(grid, cells[i], cells + 1))
            return cells[i];
        first_free = first_free < 0 ? i : first_free;
    }
    return cells[yard_max(first_free, 0)];
}

/* A closed side leads to the closed side at the other end of the ramps there. Every side then leads
 * back as it came, so that the anchor of a unit that overlaps one still tells where its centre is.
 */
static yard_cell pass_through(const yard_nav_grid *walls, yard_cell from, unsigned direction)
{
    yard_cell to = from;
    if (yard_nav_cross(walls, &to, direction))
        return to;
    for (int32_t i = 0; i < walls->floors.count; i++) {
        const int32_t climb = yard_step_climb(walls, to, yard_opposite(direction));
        if (climb == YARD_CLOSED_SIDE)
            break;
        to = yard_cell_raised(walls->floors, to, climb);
    }
    return to;
}

/* Between the cells under a large square's anchor and its centre, either way by the same steps. */
static yard_cell carried(const yard_nav_grid *walls, yard_cell from, yard_cell to)
{
    to = yard_cell_on_floor(walls->floors, to, yard_floor_of(walls->floors, from));
    const bool is_inwards = to.x + to.y > from.x + from.y;
    for (yard_cell left = {to.x - from.x, to.y - from.y}; left.x || left.y;) {
        const bool goes_across = is_inwards ? left.x != 0 : left.y == 0;
        const unsigned direction =
            yard_direction_of(goes_across ? (yard_cell){left.x, 0} : (yard_cell){0, left.y});
        from = pass_through(walls, from, direction);
        left = yard_cell_moved(left, direction, -1);
    }
    return from;
}

yard_cell yard_cell_under_centre(const yard_nav_grid *nav, yard_point point)
{
    const yard_point centre = yard_unit_centre_at(nav, point);
    if (!yard_unit_is_large_square(nav) ||
        !may_be_by_ramp(nav->walls, yard_cell_under(centre), nav->shape.size))
        return cell_meant(nav, nav->walls, centre);
    return carried(nav->walls, cell_meant(nav, nav->unfiltered, point), cell_holding(nav, centre));
}

yard_cell yard_place_under(const yard_nav_grid *nav, yard_point point)
{
    const yard_cell level = yard_plane_cell(nav->layout, point);
    const int32_t anchor = nav->shape.anchor;
    const yard_cell under_anchor = {level.x + anchor, level.y + anchor};
    if (!may_be_by_ramp(nav->walls, under_anchor, 2))
        return level;
    const yard_cell known = yard_unit_is_large_square(nav) ? cell_meant(nav, nav->unfiltered, point)
                                                           : yard_cell_under_centre(nav, point);
    bool is_closed = false;
    const yard_cell found = yard_cell_across(nav->walls, known, under_anchor, &is_closed);
    return (yard_cell){found.x - anchor, found.y - anchor};
}

yard_point yard_point_over(const yard_nav_grid *nav, yard_point point, yard_cell under_centre)
{
    if (may_be_by_ramp(nav->walls, under_centre, nav->shape.size)) {
        bool is_closed = false;
        under_centre =
            yard_cell_across(nav->walls, under_centre,
                             cell_holding(nav, yard_unit_centre_at(nav, point)), &is_closed);
        if (yard_unit_is_large_square(nav))
            under_centre = carried(nav->walls, under_centre, cell_holding(nav, point));
    }
    return yard_point_on_floor(nav, point, yard_floor_of(nav->floors, under_centre));
}

yard_point yard_point_of_position(const yard_nav_grid *nav, yard_point point)
{
    /* A floor that was found by height is that of the cell under the position itself. */
    const yard_nav_grid *ties = nav->layers->heights ? nav->walls : nav;
    return yard_point_over(nav, point,
                           cell_meant(ties, nav->walls, yard_unit_centre_at(nav, point)));
}

yard_surface_walk yard_surface_walk_from(const yard_nav_grid *nav, yard_cell first,
                                         yard_segment level)
{
    yard_surface_walk walk = {.level = yard_line_walk_begin(nav->layout, level.from, level.to),
                              .nav = nav};
    walk.cell = yard_cell_across(nav, first, walk.level.cell, &walk.is_closed);
    return walk;
}

static bool may_change_floor(const yard_nav_grid *nav, yard_segment level)
{
    return yard_line_may_meet_ramp(nav->walls, yard_centre_line(nav, level),
                                   yard_unit_is_large_square(nav) ? nav->shape.inset : 0);
}

yard_point yard_line_end(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    const yard_segment level = yard_line_level(nav, (yard_segment){from, to});
    if (!may_change_floor(nav, level))
        return level.to;
    yard_surface_walk walk = yard_centre_walk_begin(nav, level);
    yard_surface_walk_to(&walk, 1);
    return yard_point_over(nav, to, walk.cell);
}

bool yard_line_arrives(const yard_nav_grid *nav, yard_segment line)
{
    const yard_segment level = yard_line_level(nav, line);
    if (!may_change_floor(nav, level))
        return level.to.y == line.to.y;
    yard_surface_walk walk = yard_centre_walk_begin(nav, level);
    yard_surface_walk_to(&walk, 1);
    return !walk.is_closed &&
           yard_cells_meet(nav->walls, walk.cell, yard_cell_under_centre(nav, line.to));
}
