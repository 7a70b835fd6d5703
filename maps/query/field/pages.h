/* The values of a field that is solved at once, in a page for each tile that needs one. In the
 * other tiles every free cell is a goal, so an empty floor takes no page. */
#pragma once
#include "maps/base/field_cells.h"
#include "maps/nav/cell_set.h"

/* A zeroed one is empty. */
typedef struct {
    yard_field_format format;
    yard_tile_list tiles;   /* of the pages */
    uint32_t *page_of_tile; /* from 1; 0 if it has none */
    uint8_t *cells;         /* each page has its tile's own cells, row by row */
} yard_field_pages;

/* Makes unwritten pages for the tiles that have free cells and, unless it is NULL, cells of `only`.
 * False if it was stopped or memory ran out. Clear it either way. */
bool yard_field_pages_create(yard_field_pages *pages, const yard_nav_grid *nav,
                             yard_field_format format, const yard_cell_set *only, yard_stop stop);
void yard_field_pages_clear(yard_field_pages *pages);

size_t yard_field_pages_bytes(const yard_field_pages *pages, const yard_nav_grid *nav);

static inline uint8_t *yard_field_page(const yard_field_pages *pages, size_t number)
{
    return pages->cells + number * YARD_TILE_CELLS * yard_field_cell_bytes(pages->format);
}

/* Writes the value of a goal with no bias if the cell is free, and otherwise that of no way. */
void yard_write_goal_if_free(yard_field_format format, bool is_free, uint8_t *cell);

/* Writes the values of some local cells of the world, row by row. False if it was stopped. */
bool yard_field_pages_read(const yard_field_pages *pages, const yard_nav_grid *nav,
                           yard_rect region, uint8_t *cells, yard_stop stop);

/* The same for cells of one tile, with `stride` bytes from each row to the next. */
void yard_field_pages_read_part(const yard_field_pages *pages, const yard_nav_grid *nav,
                                yard_rect part, uint8_t *cells, size_t stride);

/* The value of a cell whose tile has a page. */
static inline uint8_t *yard_field_pages_at(const yard_field_pages *pages, const yard_nav_grid *nav,
                                           yard_cell cell)
{
    const yard_cell tile = yard_tile_of(cell);
    return yard_field_page(pages, pages->page_of_tile[yard_nav_tile_number(nav, tile)] - 1) +
           yard_rect_index(yard_tile_cells(tile), cell) * yard_field_cell_bytes(pages->format);
}
