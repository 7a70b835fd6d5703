#include "maps/nav/surface.h"

/* The steps that a run has left in a tile, along one coordinate. */
static int32_t steps_inside(int32_t position, int32_t step)
{
    return step == 0 ? INT32_MAX : step > 0 ? YARD_TILE - position : position;
}

int32_t yard_nav_level_steps(const yard_nav_grid *nav, yard_cell from, unsigned direction,
                             int32_t max)
{
    const yard_cell step = yard_step(direction);
    for (int32_t done = 0; done < max;) {
        const yard_cell at = yard_cell_moved(from, direction, done);
        const yard_cell_in_tile place = yard_step_in_tile(at, direction);
        if (!yard_rect_holds(nav->world, place.tile))
            break;
        const int32_t inside =
            yard_min(max - done, yard_min(steps_inside(at.x - place.tile.x * YARD_TILE, step.x),
                                          steps_inside(at.y - place.tile.y * YARD_TILE, step.y)));
        const yard_cell first = {at.x - place.tile.x * YARD_TILE, at.y - place.tile.y * YARD_TILE};
        const yard_rect cells = yard_rect_around(
            yard_rect_of(first), yard_rect_of(yard_cell_moved(first, direction, inside - 1)));
        const yard_tile_ramps *ramps =
            nav->ramp_boxes && yard_may_have_ramp_steps(nav, place.tile, cells)
                ? yard_nav_tile_at(nav, place.tile)->ramps
                : NULL;
        for (int32_t i = 0; ramps && i < inside; i++)
            if (ramps->directions[place.cell_index + i * yard_cell_index_offset(direction)] >>
                    direction &
                1)
                return done + i;
        done += inside;
    }
    return max;
}

yard_cell yard_nav_follow_steps(const yard_nav_grid *nav, yard_cell from, unsigned direction,
                                int32_t steps)
{
    while (steps > 0) {
        const int32_t level = yard_nav_level_steps(nav, from, direction, steps);
        from = yard_cell_moved(from, direction, level);
        if (level < steps)
            from = yard_nav_neighbour(nav, from, direction);
        steps -= level + 1;
    }
    return from;
}

yard_cell yard_nav_follow_bearing(const yard_nav_grid *nav, yard_cell from, unsigned bearing,
                                  int32_t steps)
{
    if (!yard_nav_is_hex(nav))
        return yard_nav_follow_steps(nav, from, bearing, steps);
    const uint8_t *directions = yard_hex_directions(nav->layout, bearing);
    for (; steps > 0; steps--)
        from = yard_nav_neighbour(nav, from, directions[yard_hex_is_shifted(nav->layout, from)]);
    return from;
}
