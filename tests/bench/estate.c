#include "tests/bench/estate.h"

#include <stdlib.h>

#include "maps/base/array.h"
#include "tests/support/grid.h"
#include "tests/support/must.h"

enum { SPACING = 97, MARGIN = 23, SIDE = 67, FLIGHT_X = 47, FLIGHT_Y = 10, FLIGHT = 8 };

/* From a building's top-left cell. The stair goes east, turns on a landing, and comes back west to
 * the next floor. */
static const yard_rect walls[] = {
    {0, 0, SIDE, 1}, {0, SIDE - 1, SIDE, 1}, {SIDE - 1, 0, 1, SIDE}, {0, 0, 1, 13},
    {0, 23, 1, 44},  {FLIGHT_X, 9, 11, 1},   {FLIGHT_X, 18, 20, 1},  {0, 33, 10, 1},
    {18, 33, 25, 1}, {51, 33, 16, 1},        {33, 33, 1, 34}};
static const yard_rect entrance = {0, 13, 1, 10};

typedef YARD_ARRAY(yard_absolute_cell) cell_list;

static void fill(grid *map, yard_cell corner, yard_rect part, uint8_t terrain)
{
    grid_fill(map, (yard_rect){corner.x + part.x, corner.y + part.y, part.width, part.height},
              terrain);
}

static void add_storey(grid *map, yard_cell corner, int32_t floor, int32_t floors, cell_list *ramp)
{
    fill(map, corner, (yard_rect){0, 0, SIDE, SIDE}, 1);
    for (size_t i = 0; i < COUNT_OF(walls); i++)
        fill(map, corner, walls[i], 0);
    fill(map, corner, entrance, floor == 0);
    if (floor + 1 == floors) {
        fill(map, corner, (yard_rect){FLIGHT_X, 0, SIDE - FLIGHT_X, FLIGHT_Y + FLIGHT}, 0);
        return;
    }
    for (int32_t i = 0; i < FLIGHT; i++) {
        const yard_absolute_cell top = {corner.x + FLIGHT_X, corner.y + FLIGHT_Y + i, floor};
        if (!YARD_PUSH(*ramp, top) ||
            !YARD_PUSH(*ramp, (yard_absolute_cell){top.x - 1, top.y, floor + 1}))
            die("out of memory");
    }
}

yard_snapshot *simulated_estate(int32_t side, int32_t floors)
{
    const yard_rect bounds = {0, 0, side, side};
    uint8_t *terrain = must_allocate((size_t)floors, yard_rect_area(bounds));
    cell_list ramp = {0};
    memset(terrain, 1, yard_rect_area(bounds));
    for (int32_t floor = 0; floor < floors; floor++) {
        grid map = {bounds, terrain + (size_t)floor * yard_rect_area(bounds)};
        for (yard_cell corner = {0, MARGIN}; corner.y + SIDE < side; corner.y += SPACING)
            for (corner.x = MARGIN; corner.x + SIDE < side; corner.x += SPACING)
                add_storey(&map, corner, floor, floors, &ramp);
    }
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){bounds, .terrain = terrain, .floors = floors},
                              &world));
    yard_feature disc = yard_default_profile;
    disc.traits.profile.radius_millionths = 2000000;
    const yard_feature stairs = {.traits = {.kind = YARD_FENCE, .fence.is_ramp = true},
                                 .name = "stairs"};
    const yard_change changes[] = {
        {.action = YARD_PLACE, .feature = &disc},
        {{YARD_SHAPE_CELLS, .points = ramp.items, .point_count = ramp.count},
         .action = YARD_PLACE,
         .feature = &stairs}};
    edit_world(&world, changes, 1 + (ramp.count > 0));
    free(ramp.items);
    free(terrain);
    return world;
}
