#include "maps/search/line_of_sight.h"

#include "maps/nav/line_walk.h"
#include "maps/search/floor_line.h"

/* In axial coordinates, from the line's start. */
typedef struct {
    yard_cell next;
    bool is_squeeze;
    yard_cell between[2];
} crossing;

static int64_t cross(yard_cell a, yard_cell b)
{
    return (int64_t)a.x * b.y - (int64_t)a.y * b.x;
}

static crossing cross_square(yard_cell line, yard_cell at)
{
    yard_cell across = {at.x + (line.x > 0 ? 1 : -1), at.y};
    yard_cell down = {at.x, at.y + (line.y > 0 ? 1 : -1)};
    int64_t to_side = (2 * (int64_t)abs(at.x) + 1) * abs(line.y);
    int64_t to_top = (2 * (int64_t)abs(at.y) + 1) * abs(line.x);
    if (to_side != to_top)
        return (crossing){.next = to_side < to_top ? across : down};
    return (crossing){{across.x, down.y}, true, {across, down}};
}

/* Twice the dot product in the plane of regular hexes. */
static int64_t hex_dot(yard_cell a, yard_cell b)
{
    return (int64_t)a.x * (2 * b.x + b.y) + (int64_t)a.y * (b.x + 2 * b.y);
}

static crossing cross_hex(yard_cell line, yard_cell at)
{
    /* How far a hex's corners stand to the side of its centre, times three. */
    int64_t half_width = 0;
    for (unsigned side = 0; side < YARD_HEX_SIDES; side++) {
        yard_cell corner = yard_cell_moved(yard_step(yard_hex_bearing(side)),
                                           yard_hex_bearing((side + 1) % YARD_HEX_SIDES), 1);
        half_width = cross(line, corner) > half_width ? cross(line, corner) : half_width;
    }
    crossing found = {.is_squeeze = true};
    int64_t soonest = INT64_MAX;
    int touched = 0;
    for (unsigned side = 0; side < YARD_HEX_SIDES; side++) {
        yard_cell next = yard_cell_moved(at, yard_hex_bearing(side), 1);
        int64_t ahead = hex_dot(line, yard_step(yard_hex_bearing(side)));
        int64_t aside = 3 * llabs(cross(line, next));
        if (ahead > 0 && aside == half_width && touched < 2)
            found.between[touched++] = next;
        if (ahead > 0 && aside < half_width && ahead < soonest) {
            soonest = ahead;
            found.next = next;
            found.is_squeeze = false;
        }
    }
    if (found.is_squeeze)
        found.next = (yard_cell){found.between[0].x + found.between[1].x - at.x,
                                 found.between[0].y + found.between[1].y - at.y};
    return found;
}

static yard_cell cell_at(const yard_nav_grid *nav, yard_cell start, yard_cell offset)
{
    yard_cell axial = yard_to_axial(nav->layout, start);
    return yard_from_axial(nav->layout, (yard_cell){axial.x + offset.x, axial.y + offset.y});
}

static bool can_go_round(yard_obstacles *obstacles, yard_cell from, yard_cell side, yard_cell to)
{
    return yard_obstacles_is_free(obstacles, side) &&
           !yard_obstacles_is_fenced(obstacles, from, side) &&
           !yard_obstacles_is_fenced(obstacles, side, to);
}

/* These move *hit on to the next cell, or to one that is in the way. */
static inline __attribute__((always_inline)) bool can_cross(yard_obstacles *obstacles,
                                                            yard_cell next, yard_cell *hit)
{
    yard_cell last = *hit;
    *hit = next;
    return !yard_obstacles_is_fenced(obstacles, last, next) &&
           yard_obstacles_is_free(obstacles, next);
}

static bool can_squeeze(yard_obstacles *obstacles, yard_cell next, const yard_cell sides[2],
                        yard_cell *hit)
{
    yard_cell last = *hit;
    *hit = next;
    if (can_go_round(obstacles, last, sides[0], next) ||
        can_go_round(obstacles, last, sides[1], next))
        return yard_obstacles_is_free(obstacles, next);
    for (int i = 2; i-- > 0;)
        if (yard_rect_holds(yard_nav_cells(obstacles->nav), sides[i]) &&
            !yard_obstacles_is_free(obstacles, sides[i]))
            *hit = sides[i];
    return false;
}

static bool follow_to_cell(yard_floor_line line, yard_cell from, yard_cell to, yard_cell *hit)
{
    const yard_nav_grid *nav = line.nav;
    yard_floor_line_begin(&line, from);
    from = line.at;
    const yard_cell way =
        yard_grid_offset(nav->layout, from, yard_cell_on_floor(nav->floors, to, 0));
    for (yard_cell at = {0, 0}; line.floors && !yard_cell_equal(at, way);) {
        const crossing step = yard_nav_is_hex(nav) ? cross_hex(way, at) : cross_square(way, at);
        at = step.next;
        if (step.is_squeeze)
            yard_floor_line_squeeze(&line, cell_at(nav, from, at),
                                    (yard_cell[]){cell_at(nav, from, step.between[0]),
                                                  cell_at(nav, from, step.between[1])});
        else
            yard_floor_line_cross(&line, cell_at(nav, from, at));
    }
    return yard_floor_line_ends_on(&line, to, hit);
}

bool yard_line_leads(const yard_nav_grid *nav, yard_cell from, yard_cell to)
{
    yard_cell hit;
    return follow_to_cell((yard_floor_line){.nav = nav}, from, to, &hit);
}

bool yard_line_of_sight(yard_obstacles *obstacles, yard_cell from, yard_cell to, yard_cell *hit)
{
    const yard_nav_grid *nav = obstacles->nav;
    if (nav->floors.count > 1)
        return follow_to_cell((yard_floor_line){nav->walls, .obstacles = obstacles}, from, to, hit);
    yard_cell line = yard_grid_offset(nav->layout, from, to);
    *hit = from;
    for (yard_cell at = {0, 0}; !yard_cell_equal(at, line);) {
        crossing step = yard_nav_is_hex(nav) ? cross_hex(line, at) : cross_square(line, at);
        at = step.next;
        yard_cell next = cell_at(nav, from, at);
        if (step.is_squeeze ? !can_squeeze(obstacles, next,
                                           (yard_cell[]){cell_at(nav, from, step.between[0]),
                                                         cell_at(nav, from, step.between[1])},
                                           hit)
                            : !can_cross(obstacles, next, hit))
            return false;
    }
    return true;
}

/* In these two, `own`, which may be NULL, does not block a line that starts in it. */
static bool follow_to_point(yard_floor_line line, yard_point from, yard_point to,
                            const yard_cell *own, yard_cell *hit)
{
    const yard_nav_grid *nav = line.nav;
    yard_line_walk walk = yard_line_walk_begin(nav->layout, yard_point_on_floor(nav, from, 0),
                                               yard_point_on_floor(nav, to, 0));
    yard_floor_line_begin(&line, yard_plane_cell(nav->layout, from));
    yard_floor_line_shift(&line, walk.cell);
    if (line.obstacles && !(own && yard_cell_equal(*own, line.hit)) &&
        !yard_obstacles_is_free(line.obstacles, line.hit))
        line.floors = 0;
    while (line.floors && yard_line_walk_next(&walk)) {
        if (yard_grid_adjoins(nav->layout, line.at, walk.cell))
            yard_floor_line_cross(&line, walk.cell);
        else
            yard_floor_line_squeeze(
                &line, walk.cell,
                (yard_cell[]){{walk.cell.x, line.at.y}, {line.at.x, walk.cell.y}});
    }
    const yard_cell end = yard_plane_cell(nav->layout, to);
    if (yard_floor_line_ends_on(&line, end, hit))
        return true;
    if (!line.floors)
        return false;
    yard_floor_line_shift(&line, yard_cell_on_floor(nav->floors, end, 0));
    return yard_floor_line_ends_on(&line, end, hit);
}

bool yard_line_leads_between(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    yard_cell hit;
    return follow_to_point((yard_floor_line){.nav = nav}, from, to, NULL, &hit);
}

static bool walk_between(yard_obstacles *obstacles, yard_point from, yard_point to,
                         const yard_cell *own, yard_cell *hit)
{
    const yard_nav_grid *nav = obstacles->nav;
    if (nav->floors.count > 1)
        return follow_to_point((yard_floor_line){nav->walls, .obstacles = obstacles}, from, to, own,
                               hit);
    yard_line_walk walk = yard_line_walk_begin(nav->layout, from, to);
    *hit = walk.cell;
    bool is_clear = (own && yard_cell_equal(*own, *hit)) || yard_obstacles_is_free(obstacles, *hit);
    while (is_clear && yard_line_walk_next(&walk)) {
        const yard_cell sides[2] = {{walk.cell.x, hit->y}, {hit->x, walk.cell.y}};
        bool is_squeeze = !yard_grid_adjoins(nav->layout, *hit, walk.cell);
        is_clear = is_squeeze ? can_squeeze(obstacles, walk.cell, sides, hit)
                              : can_cross(obstacles, walk.cell, hit);
    }
    return is_clear;
}

bool yard_line_of_sight_between(yard_obstacles *obstacles, yard_point from, yard_point to,
                                yard_cell *hit)
{
    return walk_between(obstacles, from, to, NULL, hit);
}

bool yard_viewpoint_sees(yard_obstacles *obstacles, yard_viewpoint viewpoint, yard_cell cell)
{
    yard_grid grid = obstacles->nav->layout;
    yard_cell hit;
    if (yard_viewpoint_is_centred(viewpoint))
        return yard_line_of_sight(obstacles, viewpoint.cell, cell, &hit);
    const yard_point eye = yard_viewpoint_eye(grid, viewpoint);
    const yard_point centre = yard_plane_centre(grid, cell);
    /* At a hex's corner the direction can matter, so it is a unit's, as far as that is possible. */
    return yard_obstacles_is_free(obstacles, viewpoint.cell)
               ? walk_between(obstacles, centre, eye, NULL, &hit)
               : walk_between(obstacles, eye, centre, &viewpoint.cell, &hit);
}
