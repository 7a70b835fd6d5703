#include "maps/nav/diff/rasters.h"

#include <string.h>

#include "maps/nav/tile.h"

enum { SOUTH_WEST = 1 << YARD_SOUTH_WEST };

/* A cell and those to its east, south and south-east. The steps between them belong to it. */
static const int square[] = {0, 1, YARD_SPAN, YARD_SPAN + 1};

static uint8_t steps_in_square(const uint8_t *steps, int index)
{
    return (uint8_t)((steps[index] & ~SOUTH_WEST) | (steps[index + 1] & SOUTH_WEST));
}

static bool has_uneven_square(const yard_cost_raster *raster, int index)
{
    uint16_t seen = 0;
    for (int i = 0; i < 4; i++) {
        uint16_t cost = raster->cost[index + square[i]];
        if (cost && seen && cost != seen)
            return true;
        seen = cost ? cost : seen;
    }
    return false;
}

static bool has_wall_face_in_square(const yard_cost_raster *raster, int index)
{
    int free_count = 0;
    for (int i = 0; i < 4; i++)
        free_count += raster->cost[index + square[i]] != 0;
    return free_count > 0 && (free_count < 4 || raster->flags[index] & YARD_FENCED);
}

static bool are_equal(const yard_cost_raster *a, const yard_cost_raster *b)
{
    return a->diagonal == b->diagonal && memcmp(a->cost, b->cost, sizeof a->cost) == 0 &&
           memcmp(a->flags, b->flags, sizeof a->flags) == 0 && a->is_near_ramp == b->is_near_ramp &&
           (!a->is_near_ramp || memcmp(&a->ramps, &b->ramps, sizeof a->ramps) == 0);
}

/* 0 unless the step is allowed and changes floor. */
static int climb_of(const yard_cost_raster *raster, int index, unsigned direction)
{
    return raster->is_near_ramp && raster->ramps.allowed[index] >> direction & 1
               ? raster->ramps.climbs[index][direction]
               : 0;
}

static void compare_ramp_steps(const yard_cost_raster *before, const yard_cost_raster *after,
                               yard_raster_difference *found)
{
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const int climb = climb_of(after, i, direction);
            if (climb == climb_of(before, i, direction))
                continue;
            found->rows[yard_min(i / YARD_SPAN, YARD_TILE - 1)] |=
                1U << yard_min(i % YARD_SPAN, YARD_TILE - 1);
            found->is_cheaper |= climb != 0;
        }
    }
}

yard_raster_difference yard_rasters_compare(const yard_cost_raster *before,
                                            const yard_cost_raster *after, yard_rule_changes rules)
{
    yard_raster_difference found = {0};
    if (!rules.charge && !rules.radius && are_equal(before, after))
        return found;
    bool differs[YARD_NAV_TILE_CELLS];
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        uint16_t was = before->cost[i];
        uint16_t is = after->cost[i];
        bool left_zone = before->flags[i] & ~after->flags[i] & YARD_STOPS;
        differs[i] = (was != is) | ((is != 0) & (before->flags[i] != after->flags[i]));
        found.is_cheaper |= (is != 0) & ((was == 0) | (is < was) | left_zone);
    }
    uint8_t steps[2][YARD_NAV_TILE_CELLS];
    yard_nav_tile_find_steps(before, steps[0]);
    yard_nav_tile_find_steps(after, steps[1]);
    for (int y = 0; y < YARD_TILE; y++) {
        for (int x = 0; x < YARD_TILE; x++) {
            int i = yard_cell_index(x, y);
            uint8_t had = steps_in_square(steps[0], i);
            uint8_t has = steps_in_square(steps[1], i);
            /* The neighbours of any one cell of the square take in all of it. */
            bool is_explained =
                differs[i + square[1]] | differs[i + square[2]] | differs[i + square[3]];
            bool is_recharged = rules.charge && has_uneven_square(after, i);
            bool is_marked = differs[i] || (had != has && !is_explained) || is_recharged ||
                             (rules.radius && has_wall_face_in_square(after, i));
            found.rows[y] |= (uint32_t)is_marked << x;
            found.is_cheaper |= (has & ~had) || is_recharged;
        }
    }
    if (before->is_near_ramp || after->is_near_ramp)
        compare_ramp_steps(before, after, &found);
    return found;
}

void yard_raster_keep_walls(yard_cost_raster *raster)
{
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        raster->cost[i] = raster->cost[i] != 0;
        raster->flags[i] &= YARD_FENCED;
    }
}
