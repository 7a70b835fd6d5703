#include "maps/search/floor_line.h"

static yard_cell on_lowest(const yard_floor_line *line, yard_cell cell, uint64_t floors)
{
    return yard_cell_raised(line->nav->floors, cell, __builtin_ctzll(floors));
}

static unsigned side_towards(yard_cell from, yard_cell to)
{
    return yard_direction_of((yard_cell){to.x - from.x, to.y - from.y});
}

/* Those that a side leads to from these. */
static uint64_t floors_beyond(const yard_floor_line *line, uint64_t floors, yard_cell from,
                              yard_cell to)
{
    const unsigned direction = side_towards(from, to);
    uint64_t beyond = 0;
    for (; floors; floors &= floors - 1) {
        yard_cell cell = on_lowest(line, from, floors);
        if (line->obstacles ? yard_obstacles_cross(line->obstacles, &cell, direction)
                            : yard_nav_cross(line->nav, &cell, direction))
            beyond |= UINT64_C(1) << yard_floor_of(line->nav->floors, cell);
    }
    return beyond;
}

static uint64_t free_floors(const yard_floor_line *line, uint64_t floors, yard_cell cell)
{
    for (uint64_t rest = floors; line->obstacles && rest; rest &= rest - 1)
        if (!yard_obstacles_is_free(line->obstacles, on_lowest(line, cell, rest)))
            floors ^= rest & -rest;
    return floors;
}

static uint64_t floors_round(const yard_floor_line *line, yard_cell next,
                             const yard_cell between[2])
{
    uint64_t beyond = 0;
    for (int i = 0; i < 2; i++) {
        const uint64_t beside = floors_beyond(line, line->floors, line->at, between[i]);
        beyond |= floors_beyond(line, free_floors(line, beside, between[i]), between[i], next);
    }
    return beyond;
}

/* If it gets to the cell on no floor, `hit` is left as it is. */
static void enter(yard_floor_line *line, yard_cell next, uint64_t floors)
{
    line->at = next;
    line->floors = free_floors(line, floors, next);
    if (floors)
        line->hit = on_lowest(line, next, line->floors ? line->floors : floors);
}

void yard_floor_line_begin(yard_floor_line *line, yard_cell from)
{
    line->at = yard_cell_on_floor(line->nav->floors, from, 0);
    line->floors = UINT64_C(1) << yard_floor_of(line->nav->floors, from);
    line->hit = from;
}

void yard_floor_line_cross(yard_floor_line *line, yard_cell next)
{
    const uint64_t beyond = floors_beyond(line, line->floors, line->at, next);
    if (!beyond)
        line->hit = yard_nav_neighbour(line->nav, line->hit, side_towards(line->at, next));
    enter(line, next, beyond);
}

void yard_floor_line_squeeze(yard_floor_line *line, yard_cell next, const yard_cell between[2])
{
    const yard_nav_grid *nav = line->nav;
    const uint64_t beyond = floors_round(line, next, between);
    const yard_cell last = line->hit;
    line->hit = on_lowest(line, next, line->floors);
    for (int i = 2; !beyond && line->obstacles && i-- > 0;) {
        const yard_cell side = yard_nav_neighbour(nav, last, side_towards(line->at, between[i]));
        if (yard_rect_holds(yard_nav_floor_cells(nav, 0), between[i]) &&
            !yard_obstacles_is_free(line->obstacles, side))
            line->hit = side;
    }
    enter(line, next, beyond);
}

void yard_floor_line_shift(yard_floor_line *line, yard_cell next)
{
    if (yard_cell_equal(line->at, next))
        return;
    const yard_floor_line open = {line->nav, NULL, line->at, .floors = line->floors};
    const uint64_t beyond =
        yard_grid_adjoins(line->nav->layout, line->at, next)
            ? floors_beyond(&open, line->floors, line->at, next)
            : floors_round(&open, next, (yard_cell[]){{next.x, line->at.y}, {line->at.x, next.y}});
    line->at = next;
    line->floors = beyond ? beyond : line->floors;
    line->hit = on_lowest(line, next, line->floors);
}
