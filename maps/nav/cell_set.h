/* A set of cells, as a bitboard for each tile. A cell may have a bias: a cost that a search adds to
 * the ways that end on it. A zeroed one is ready for yard_cell_set_begin. */
#pragma once
#include "maps/base/distance.h"
#include "maps/nav/grid.h"

typedef struct {
    uint32_t rows[YARD_TILE]; /* a bit for each cell */
    yard_rect box;            /* around them */
    yard_cell tile;
    uint32_t bias_page;         /* in `bias_pages`, from 1; 0 if all have the first bias */
    yard_fixed_cost first_bias; /* that of the first of these cells to be added */
    yard_fixed_cost min_bias;
} yard_cell_group;

/* For each row of a tile, its place in `bias_rows`, from 1; 0 if all have the first bias. */
typedef struct {
    uint32_t rows[YARD_TILE];
} yard_bias_page;

typedef struct {
    yard_fixed_cost cells[YARD_TILE];
} yard_bias_row;

typedef struct {
    int32_t tiles_across;
    YARD_ARRAY(uint32_t) place_of_tile; /* in `groups`, from 1; 0 if it has no cell */
    YARD_ARRAY(yard_cell_group) groups;
    yard_rect box;            /* in the stack of floors */
    yard_fixed_cost max_bias; /* no cell's is more; 0 only if none has one */
    YARD_ARRAY(yard_bias_page) bias_pages;
    YARD_ARRAY(yard_bias_row) bias_rows;
} yard_cell_set;

/* Empties it. This and adding return false if memory ran out. */
bool yard_cell_set_begin(yard_cell_set *set, const yard_nav_grid *nav);
bool yard_cell_set_add(yard_cell_set *set, yard_cell cell);
void yard_cell_set_clear(yard_cell_set *set);

/* A cell that is added more than once keeps its least bias. None is negative. */
bool yard_cell_set_add_biased(yard_cell_set *set, yard_cell cell, yard_fixed_cost bias);

/* Adds the cells of a tile's row that have a bit. `first` is the row's first cell. */
bool yard_cell_set_add_row(yard_cell_set *set, yard_cell first, uint32_t bits,
                           yard_fixed_cost bias);

/* These two add only the cells that are free on a grid, unless it is NULL. The second is also false
 * if it is stopped. */
bool yard_cell_set_add_rect(yard_cell_set *set, yard_rect cells, const yard_nav_grid *free_on,
                            yard_fixed_cost bias);
bool yard_cell_set_add_all(yard_cell_set *set, const yard_cell_set *cells,
                           const yard_nav_grid *free_on, yard_fixed_cost bias, yard_stop stop);

void yard_cell_set_drop_bias(yard_cell_set *set);

size_t yard_cell_set_bytes(const yard_cell_set *set);

/* The box around its cells of all floors, on floor 0. */
yard_rect yard_cell_set_from_above(const yard_cell_set *set, const yard_nav_grid *nav);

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

static inline bool yard_cell_set_is_biased(const yard_cell_set *set)
{
    return set->max_bias.fixed > 0;
}

static inline uint32_t yard_bias_row_of(const yard_cell_set *set, const yard_cell_group *group,
                                        int32_t y)
{
    return group->bias_page ? set->bias_pages.items[group->bias_page - 1].rows[y] : 0;
}

/* Of a cell that it holds. */
static inline yard_fixed_cost yard_cell_set_bias(const yard_cell_set *set, yard_cell cell)
{
    if (!yard_cell_set_is_biased(set))
        return (yard_fixed_cost){0};
    const yard_cell_group *group = yard_cell_set_group(set, yard_tile_of(cell));
    uint32_t row = yard_bias_row_of(set, group, cell.y % YARD_TILE);
    return row ? set->bias_rows.items[row - 1].cells[cell.x % YARD_TILE] : group->first_bias;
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

/* The same for the cells that have any of their eight neighbours outside the set. */
bool yard_cell_set_each_on_rim(const yard_cell_set *set,
                               bool (*visit)(void *context, yard_cell cell), void *context,
                               yard_stop stop);

/* The same for those from which one of a grid's ramps leads out of the set, some more than once. */
bool yard_cell_set_each_at_ramp(const yard_cell_set *set, const yard_nav_grid *nav,
                                bool (*visit)(void *context, yard_cell cell), void *context,
                                yard_stop stop);
