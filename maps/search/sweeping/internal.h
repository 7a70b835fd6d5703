/* What the files of fast sweeping share. */
#pragma once
#include <stdlib.h>

#include "maps/kernels/tile_sweep.h"
#include "maps/search/fast_sweeping.h"

enum { YARD_MAX_SWEPT_LABEL = YARD_LABEL_FAR - (1 << 27) }; /* leaves room for any step */

/* The tile in hand. A kernel advances only from row to row, so sideways sweeps work on transposed
 * copies. */
typedef struct {
    const yard_kernels *kernels;
    yard_units units;
    const yard_nav_tile *tile; /* whose steps these are, between its rows and between its columns */
    yard_line_steps steps[2];
    _Alignas(32) yard_padded_tile turned;
} yard_settler;

void yard_settler_begin(yard_settler *settler, const yard_kernels *kernels, yard_units units);

/* Sweeps a tile until no line is stale. Returns the number of rounds that it took. */
size_t yard_settle(yard_settler *settler, const yard_nav_tile *nav_tile, yard_sweeping_tile *tile,
                   yard_padded_tile *labels);

enum { YARD_OUTSIDE_SWEEP = -1 };

/* A tile's place in `slots`, or YARD_OUTSIDE_SWEEP. */
static inline int32_t yard_sweeping_number(const yard_sweeping *sweeping, yard_cell tile)
{
    const yard_block block = sweeping->block;
    const int32_t floor = yard_nav_tile_floor(sweeping->nav, tile);
    const yard_cell column = yard_nav_tile_raised(sweeping->nav, tile, -floor);
    return yard_rect_holds(block, column) && floor < sweeping->nav->floors.count
               ? (floor * block.height + column.y - block.y) * block.width + column.x - block.x
               : YARD_OUTSIDE_SWEEP;
}

/* NULL if the tile has no record. */
static inline const yard_sweeping_tile *yard_sweeping_find(const yard_sweeping *sweeping,
                                                           yard_cell tile)
{
    const int32_t number = yard_sweeping_number(sweeping, tile);
    const uint32_t slot = number == YARD_OUTSIDE_SWEEP ? 0 : sweeping->slots.items[number];
    return slot ? &sweeping->tiles.items[slot - 1] : NULL;
}

/* These three are for a tile that has a page. */

static inline yard_padded_tile *yard_sweeping_page(const yard_sweeping *sweeping,
                                                   const yard_sweeping_tile *tile)
{
    return &sweeping->pages.items[tile->page - 1];
}

static inline uint32_t *yard_sweeping_label_at(const yard_sweeping *sweeping,
                                               const yard_sweeping_tile *tile, int cell_index)
{
    return yard_padded_line(yard_sweeping_page(sweeping, tile), cell_index / YARD_SPAN) +
           cell_index % YARD_SPAN;
}

void yard_sweeping_lower(yard_sweeping *sweeping, yard_sweeping_tile *tile, int cell_index,
                         uint32_t label);

static inline void yard_sweeping_note_entry(yard_sweeping *sweeping, uint32_t label)
{
    sweeping->highest_entry = label > sweeping->highest_entry ? label : sweeping->highest_entry;
}

/* These four return false if memory ran out. The first two give a tile a page if it has none, which
 * may move the others. */
bool yard_sweeping_add_page(yard_sweeping *sweeping, yard_sweeping_tile *tile);
bool yard_sweeping_take_borders(yard_sweeping *sweeping, yard_sweeping_tile *tile);
bool yard_sweeping_enqueue(yard_sweeping *sweeping, yard_sweeping_tile *tile, uint32_t due,
                           uint32_t min);
/* Over its borders and ramps. `from` is a copy of its record. */
bool yard_sweeping_pass_on(yard_sweeping *sweeping, const yard_sweeping_tile *from);

/* The record of a tile of the block. Making one may move the others. NULL if memory ran out. */
yard_sweeping_tile *yard_sweeping_touch(yard_sweeping *sweeping, yard_cell place);

/* Adds a source whose tile waits for those with a lower `bias`, which is part of the distance. */
bool yard_sweeping_add_biased(yard_sweeping *sweeping, yard_cell cell, uint32_t distance,
                              uint32_t bias);

/* The least distance from the target, by a link that beats walking, to within some steps of a cell.
 */
uint32_t yard_sweeping_least_by_links(const yard_sweeping *sweeping, yard_cell cell, int64_t steps);

/* Offers the labels of the links' exits in a tile to their entries. False if it is stopped or
 * memory ran out. */
bool yard_sweeping_pass_links(yard_sweeping *sweeping, uint32_t first_exit, yard_stop stop);

/* Sets `rest` for the target, once the sweep has its sources and links. */
void yard_sweeping_aim(yard_sweeping *sweeping);

/* The least that is left to the target from a cell on floor 0. */
static inline uint32_t yard_least_rest(const yard_sweeping_estimates *rest, yard_grid layout,
                                       yard_cell cell, uint32_t by_links)
{
    const yard_cell across = {abs(cell.x - rest->centre.x), abs(cell.y - rest->centre.y)};
    const yard_cell apart = layout == YARD_GRID_SQUARE
                                ? across
                                : yard_grid_apart(layout, cell, yard_rect_of(rest->centre));
    const int64_t walk =
        yard_max(apart.x, apart.y) * rest->along + yard_min(apart.x, apart.y) * rest->aside;
    return (uint32_t)(walk < by_links ? walk : by_links) +
           rest->surcharges[yard_min(yard_max(across.x, across.y), rest->rings)];
}

/* That for any cell, and the distance of its label. */
uint32_t yard_sweeping_estimate(const yard_sweeping *sweeping, uint32_t label, yard_cell cell);
