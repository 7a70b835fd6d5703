/* A set of cells, as a bitboard for each tile. A zeroed one is ready for yard_cell_set_begin. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    uint32_t rows[YARD_TILE]; /* a bit for each cell */
    yard_rect box;            /* around them */
    yard_cell tile;
} yard_cell_group;

typedef struct {
    int32_t tiles_across;
    YARD_ARRAY(uint32_t) place_of_tile; /* in `groups`, from 1; 0 if it has no cell */
    YARD_ARRAY(yard_cell_group) groups;
    yard_rect box;
} yard_cell_set;

/* Empties it. This and adding return false if memory ran out. */
bool yard_cell_set_begin(yard_cell_set *set, const yard_nav_grid *nav);
bool yard_cell_set_add(yard_cell_set *set, yard_cell cell);
void yard_cell_set_clear(yard_cell_set *set);

/* NULL if the tile has none of the cells. */
static inline const yard_cell_group *yard_cell_set_group(const yard_cell_set *set, yard_cell tile)
{
    uint32_t place = set->place_of_tile.items[tile.y * set->tiles_across + tile.x];
    return place ? &set->groups.items[place - 1] : NULL;
}

static inline bool yard_cell_set_holds(const yard_cell_set *set, yard_cell cell)
{
    const yard_cell_group *group =
        yard_rect_holds(set->box, cell) ? yard_cell_set_group(set, yard_tile_of(cell)) : NULL;
    return group && group->rows[cell.y % YARD_TILE] >> cell.x % YARD_TILE & 1;
}

static inline bool yard_cell_set_has_one(const yard_cell_set *set)
{
    return set->box.width == 1 && set->box.height == 1;
}

/* Writes the group's cells in reading order, and returns their number. */
int yard_cell_group_list(const yard_cell_group *group, yard_cell cells[YARD_TILE_CELLS]);

/* Calls `visit` for each cell in a block's tiles until it returns false, and returns that. False
 * too if it is stopped. */
bool yard_cell_set_each(const yard_cell_set *set, yard_block block,
                        bool (*visit)(void *context, yard_cell cell), void *context,
                        yard_stop stop);
