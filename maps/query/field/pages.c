#include "maps/query/field/pages.h"

#include <math.h>
#include <stdlib.h>

enum { TILE_NS = 20, CELL_NS = 2 };

static bool has_free_cell(const yard_nav_tile *tile)
{
    uint32_t any = 0;
    for (int y = 0; y < YARD_TILE; y++)
        any |= tile->free_rows[y];
    return any != 0;
}

static bool add_page(yard_field_pages *pages, const yard_nav_grid *nav, yard_cell tile)
{
    if (!has_free_cell(yard_nav_tile_at(nav, tile)))
        return true;
    pages->page_of_tile[yard_nav_tile_number(nav, tile)] = (uint32_t)pages->tiles.count + 1;
    return YARD_PUSH(pages->tiles, tile);
}

bool yard_field_pages_create(yard_field_pages *pages, const yard_nav_grid *nav,
                             yard_field_format format, const yard_cell_set *only, yard_stop stop)
{
    pages->format = format;
    pages->page_of_tile = calloc(yard_nav_tile_count(nav), sizeof *pages->page_of_tile);
    bool ok = pages->page_of_tile != NULL;
    for (size_t i = 0; ok && only && i < only->groups.count; i++)
        ok = add_page(pages, nav, only->groups.items[i].tile) && yard_meter(stop, TILE_NS);
    for (yard_cell tile = {0, 0}; ok && !only && tile.y < nav->world.height; tile.y++)
        for (tile.x = 0; ok && tile.x < nav->world.width; tile.x++)
            ok = add_page(pages, nav, tile) && yard_meter(stop, TILE_NS);
    if (ok)
        pages->cells =
            malloc(pages->tiles.count * YARD_TILE_CELLS * yard_field_cell_bytes(format) + 1);
    return pages->cells != NULL;
}

void yard_field_pages_clear(yard_field_pages *pages)
{
    free(pages->tiles.items);
    free(pages->page_of_tile);
    free(pages->cells);
    *pages = (yard_field_pages){0};
}

size_t yard_field_pages_bytes(const yard_field_pages *pages, const yard_nav_grid *nav)
{
    return pages->tiles.capacity * sizeof *pages->tiles.items +
           yard_nav_tile_count(nav) * sizeof *pages->page_of_tile +
           pages->tiles.count * YARD_TILE_CELLS * yard_field_cell_bytes(pages->format);
}

void yard_write_goal_if_free(yard_field_format format, bool is_free, uint8_t *cell)
{
    if (format == YARD_FIELD_COST)
        yard_store_cost(cell, is_free ? 0 : INFINITY);
    else if (!is_free)
        *cell = YARD_FIELD_NO_WAY;
    else
        *cell = format == YARD_FIELD_HEADING ? YARD_HEADING_AT_GOAL : YARD_DIRECTION_AT_GOAL;
}

/* A constant size lets the compiler copy whole rows without a call. */
static inline void copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, yard_rect part,
                             size_t size)
{
    for (int32_t y = 0; y < part.height; y++, to += to_stride, from += YARD_TILE * size)
        if (part.width == YARD_TILE)
            memcpy(to, from, YARD_TILE * size);
        else
            memcpy(to, from, (size_t)part.width * size);
}

void yard_field_pages_read_part(const yard_field_pages *pages, const yard_nav_grid *nav,
                                yard_rect part, uint8_t *cells, size_t stride)
{
    const yard_cell first = {part.x, part.y};
    const yard_cell tile = yard_tile_of(first);
    const size_t size = yard_field_cell_bytes(pages->format);
    if (pages->page_of_tile[yard_nav_tile_number(nav, tile)]) {
        if (size == 1)
            copy_rows(cells, stride, yard_field_pages_at(pages, nav, first), part, 1);
        else
            copy_rows(cells, stride, yard_field_pages_at(pages, nav, first), part, sizeof(float));
        return;
    }
    uint8_t values[2][sizeof(float)] = {0};
    for (int is_free = 0; is_free < 2; is_free++)
        yard_write_goal_if_free(pages->format, is_free, values[is_free]);
    for (int32_t y = 0; y < part.height; y++, cells += stride) {
        const uint32_t free_cells = yard_free_row(nav, tile.x, part.y + y) >> part.x % YARD_TILE;
        for (int32_t x = 0; size == 1 && x < part.width; x++)
            cells[x] = values[free_cells >> x & 1][0];
        for (int32_t x = 0; size > 1 && x < part.width; x++)
            memcpy(cells + (size_t)x * sizeof(float), values[free_cells >> x & 1], sizeof(float));
    }
}

bool yard_field_pages_read(const yard_field_pages *pages, const yard_nav_grid *nav,
                           yard_rect region, uint8_t *cells, yard_stop stop)
{
    const size_t size = yard_field_cell_bytes(pages->format);
    const yard_cell first = yard_tile_of((yard_cell){region.x, region.y});
    const yard_cell last =
        yard_tile_of((yard_cell){region.x + region.width - 1, region.y + region.height - 1});
    for (yard_cell tile = first; tile.y <= last.y; tile.y++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            const yard_rect part = yard_rect_overlap(region, yard_tile_cells(tile));
            yard_field_pages_read_part(
                pages, nav, part,
                cells + yard_rect_index(region, (yard_cell){part.x, part.y}) * size,
                (size_t)region.width * size);
            if (!yard_meter(stop, yard_rect_area(part) * CELL_NS))
                return false;
        }
    }
    return true;
}
