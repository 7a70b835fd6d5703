/* A sparse table with a value for each cell, in a page for each tile that has been used. */
#pragma once
#include "maps/base/index.h"
#include "maps/nav/tile.h"

typedef struct {
    yard_index_entry entry;
    yard_cell tile;
    bool is_filled; /* for the owner's use */
    union {
        uint32_t numbers[YARD_TILE][YARD_TILE];
        float costs[YARD_TILE][YARD_TILE];
    };
} yard_cell_page;

/* A zeroed one is empty. */
typedef struct {
    yard_index index;
    yard_cell_page *recent[2][2]; /* by the parity of their tiles */
} yard_cell_pages;

/* Leaves it empty. */
void yard_cell_pages_clear(yard_cell_pages *pages);

/* As yard_cell_page_of, with no look at the recent ones. */
yard_cell_page *yard_cell_pages_find(yard_cell_pages *pages, yard_cell tile);

/* A new page is zeroed. NULL if memory ran out. */
static inline yard_cell_page *yard_cell_page_of(yard_cell_pages *pages, yard_cell cell)
{
    const yard_cell tile = {cell.x >> YARD_TILE_SHIFT, cell.y >> YARD_TILE_SHIFT};
    yard_cell_page **recent = &pages->recent[tile.y & 1][tile.x & 1];
    if (!*recent || !yard_cell_equal((*recent)->tile, tile))
        *recent = yard_cell_pages_find(pages, tile);
    return *recent;
}
