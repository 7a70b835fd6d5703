/* Gives a column's tiles the portals of their four borders. Choosing them can take as long as
 * building a leaf, so a choice is taken over from the earlier navigation grid or from the tile next
 * door where possible. */
#pragma once
#include "maps/hierarchy/hierarchy.h"
#include "maps/hierarchy/portals.h"

enum { YARD_REMEMBERED_LINES = 512 };

typedef struct {
    yard_border border;
    uint64_t portals;
} yard_border_choice;

/* The latest border in each row of tiles, and in each column: a tree is built from left to right
 * and from top to bottom. Zero it before each build. */
typedef struct {
    yard_border_choice in_row[YARD_REMEMBERED_LINES], in_column[YARD_REMEMBERED_LINES];
} yard_border_memory;

typedef struct {
    const yard_nav_grid *nav;
    const yard_kernels *kernels;
    const yard_hierarchy *earlier; /* or NULL */
    yard_border_memory *memory;
    yard_tile_sweep *sweep; /* scratch */
    yard_stop stop;         /* it is never stopped */
} yard_borders;

/* Whether portals among obstacles are chosen by trying trips, as where costs vary. With six moves,
 * the detours round obstacles would otherwise exceed the bound for uneven ground. Any border may
 * change when this does. */
bool yard_borders_try_clutter(const yard_nav_grid *nav);

/* With no diagonals, a step aside to a portal is never partly won back, so bounds are stricter. */
bool yard_has_four_moves(const yard_nav_grid *nav);

/* The lowest crossing cost in a block of columns, on any floor. It may reach outside the world. */
uint16_t yard_min_crossing_cost(const yard_nav_grid *nav, yard_block block);

/* Of something that these columns touch. */
yard_surroundings yard_surroundings_of(const yard_nav_grid *nav, yard_block touching);

/* For each floor, sets a bit for each position along each side that is a portal. */
void yard_borders_find(yard_borders borders, yard_cell column, uint64_t portals[][YARD_SIDES]);
