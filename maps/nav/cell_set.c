#include "maps/nav/cell_set.h"

#include <stdlib.h>

enum { VISIT_NS = 30 };

void yard_cell_set_clear(yard_cell_set *set)
{
    free(set->place_of_tile.items);
    free(set->groups.items);
    *set = (yard_cell_set){0};
}

static uint32_t *place_of(const yard_cell_set *set, yard_cell tile)
{
    return &set->place_of_tile.items[tile.y * set->tiles_across + tile.x];
}

bool yard_cell_set_begin(yard_cell_set *set, const yard_nav_grid *nav)
{
    while (set->groups.count > 0)
        *place_of(set, set->groups.items[--set->groups.count].tile) = 0;
    set->tiles_across = nav->world.width;
    set->box = (yard_rect){0};
    return YARD_EXTEND(set->place_of_tile, yard_nav_tile_count(nav));
}

bool yard_cell_set_add(yard_cell_set *set, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    uint32_t *place = place_of(set, tile);
    if (*place == 0) {
        if (!YARD_PUSH(set->groups, (yard_cell_group){.tile = tile}))
            return false;
        *place = (uint32_t)set->groups.count;
    }
    yard_cell_group *group = &set->groups.items[*place - 1];
    group->rows[cell.y % YARD_TILE] |= 1U << cell.x % YARD_TILE;
    group->box = yard_rect_around(group->box, yard_rect_of(cell));
    set->box = yard_rect_around(set->box, yard_rect_of(cell));
    return true;
}

int yard_cell_group_list(const yard_cell_group *group, yard_cell cells[YARD_TILE_CELLS])
{
    int count = 0;
    for (int32_t y = group->box.y; y < group->box.y + group->box.height; y++)
        for (uint32_t rest = group->rows[y % YARD_TILE]; rest; rest &= rest - 1)
            cells[count++] = (yard_cell){group->tile.x * YARD_TILE + __builtin_ctz(rest), y};
    return count;
}

bool yard_cell_set_each(const yard_cell_set *set, yard_block block,
                        bool (*visit)(void *context, yard_cell cell), void *context, yard_stop stop)
{
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++) {
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++) {
            const yard_cell_group *group = yard_cell_set_group(set, tile);
            yard_cell cells[YARD_TILE_CELLS];
            int count = group ? yard_cell_group_list(group, cells) : 0;
            if (count > 0 && !yard_meter(stop, (size_t)count * VISIT_NS))
                return false;
            for (int i = 0; i < count; i++)
                if (!visit(context, cells[i]))
                    return false;
        }
    }
    return true;
}
