#include "maps/ground/ground.h"

#include <string.h>

static void set_costs(yard_ground *ground, const uint8_t terrain[YARD_SPOTS])
{
    ground->cheapest = UINT16_MAX;
    ground->dearest = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++) {
        uint16_t cost = ground->cost[spot] = terrain[spot];
        if (cost != 0 && cost < ground->cheapest)
            ground->cheapest = cost;
        if (cost > ground->dearest)
            ground->dearest = cost;
    }
}

/* A diagonal step needs both cells beside it to be free. */
static bool can_step(const yard_ground *ground, int x, int y, unsigned axis)
{
    yard_cell to = yard_cell_moved((yard_cell){x, y}, axis, 1);
    if (to.x < 0 || to.x > YARD_TILE || to.y > YARD_TILE)
        return false;
    return ground->cost[yard_spot(to.x, to.y)] && ground->cost[yard_spot(to.x, y)] &&
           ground->cost[yard_spot(x, to.y)];
}

static void allow_step(yard_ground *ground, int x, int y, unsigned axis)
{
    int from = yard_spot(x, y);
    int to = from + yard_spot_offset(axis);
    ground->moves[from] |= (uint8_t)(1U << axis);
    ground->moves[to] |= (uint8_t)(1U << yard_opposite(axis));
    if (ground->cost[from] == ground->cost[to])
        ground->level_steps[axis][yard_level_line(axis, x, y)] |= 1U << yard_level_bit(axis, x, y);
}

static void set_moves(yard_ground *ground)
{
    memset(ground->moves, 0, sizeof ground->moves);
    memset(ground->level_steps, 0, sizeof ground->level_steps);
    for (int y = 0; y < YARD_SPAN; y++) {
        for (int x = 0; x < YARD_SPAN; x++) {
            if (!ground->cost[yard_spot(x, y)])
                continue;
#pragma GCC unroll 4
            for (unsigned axis = 0; axis < YARD_AXES; axis++)
                if (can_step(ground, x, y, axis))
                    allow_step(ground, x, y, axis);
        }
    }
}

static void flood_patch(yard_ground *ground, int first)
{
    uint16_t patch = ground->patch_count++;
    int waiting[YARD_SPOTS];
    int count = 0;
    ground->patch[waiting[count++] = first] = patch;
    while (count > 0) {
        int spot = waiting[--count];
#pragma GCC unroll 8
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            int next = spot + yard_spot_offset(direction);
            if (yard_ground_allows(ground, spot, direction) && ground->patch[next] != patch)
                ground->patch[waiting[count++] = next] = patch;
        }
    }
}

static void set_patches(yard_ground *ground)
{
    ground->patch_count = 0;
    memset(ground->patch, 0xFF, sizeof ground->patch);
    for (int spot = 0; spot < YARD_SPOTS; spot++)
        if (ground->cost[spot] && ground->patch[spot] == YARD_NO_PATCH)
            flood_patch(ground, spot);
}

const yard_ground *yard_ground_derive(yard_parts *parts, const yard_terrain *terrain,
                                      yard_block world, yard_cell tile)
{
    uint8_t cells[YARD_SPOTS] = {0};
    yard_rect area = {tile.x * YARD_TILE, tile.y * YARD_TILE, YARD_SPAN, YARD_SPAN};
    yard_terrain_read(terrain, world, area, cells);

    yard_hash key = yard_part_key(YARD_PART_GROUND, yard_hash_of(cells, sizeof cells));
    const yard_ground *known = yard_part_find(parts, key);
    if (known)
        return known;
    yard_ground *ground = yard_part_allocate(key, sizeof *ground);
    if (!ground)
        return NULL;
    set_costs(ground, cells);
    set_moves(ground);
    set_patches(ground);
    return yard_part_publish(parts, ground);
}
