#include "maps/fields/dense.h"

#include "maps/fields/values.h"

static uint8_t direction_of(uint64_t mark)
{
    if (mark == YARD_UNFLOODED)
        return YARD_FIELD_NO_WAY;
    return mark == 0 ? YARD_DIRECTION_AT_GOAL : (uint8_t)yard_mark_direction((uint32_t)mark);
}

static yard_status solve_by_flood(const yard_nav_data *nav, yard_searcher *searcher,
                                  const yard_cell_set *goals, yard_field_format format,
                                  uint8_t *cells, yard_link_edge_list *taken)
{
    yard_flood *flood = &searcher->flood;
    if (!yard_flood_begin(flood, nav, true) || !yard_flood_add_sources(flood, goals))
        return YARD_ERR_NOMEM;
    yard_status status = yard_flood_run(flood, searcher->stop);
    for (uint32_t link_edge = 0; link_edge < nav->link_edges.count; link_edge++)
        if (yard_flood_takes(flood, link_edge) && !YARD_PUSH(*taken, link_edge))
            return YARD_ERR_NOMEM;
    size_t width = (size_t)nav->bounds.width;
    for (int32_t y = 0; status == YARD_OK && y < nav->bounds.height; y++) {
        const uint64_t *marks =
            &flood->marks.items[yard_plot_index(&flood->plot, (yard_cell){0, y})];
        uint8_t *row = cells + (size_t)y * width * yard_field_cell_bytes(format);
        if (format == YARD_FIELD_DIRECTION)
            for (size_t x = 0; x < width; x++)
                row[x] = direction_of(marks[x]);
        else
            for (size_t x = 0; x < width; x++)
                yard_store_cost(row + x * sizeof(float), (float)yard_flooded_cost(marks[x]));
    }
    return status;
}

yard_status yard_tide_from_goals(const yard_nav_data *nav, yard_searcher *searcher,
                                 const yard_cell_set *goals, yard_block block, yard_units units,
                                 bool may_give_up)
{
    yard_tide *tide = &searcher->tide;
    if (!yard_tide_begin(tide, nav, block, units) || !yard_tide_add_goals(tide, goals))
        return YARD_ERR_NOMEM;
    return yard_tide_run(tide, may_give_up, searcher->stop);
}

/* `marks` is NULL for cells that have no way. */
static void print_marks(const yard_kernels *kernels, const uint32_t *marks, size_t count,
                        yard_field_format format, uint8_t *out)
{
    if (format == YARD_FIELD_COST) {
        for (size_t x = 0; x < count; x++)
            yard_store_cost(out + x * sizeof(float),
                            marks ? yard_cost_of_mark(marks[x], YARD_FINE_STRAIGHT) : INFINITY);
    } else if (!marks) {
        memset(out, YARD_FIELD_NO_WAY, count);
    } else if (count == YARD_TILE) {
        kernels->point(out, marks);
    } else {
        for (size_t x = 0; x < count; x++)
            out[x] = yard_direction_of_mark(marks[x]);
    }
}

static void print_tide(const yard_nav_data *nav, const yard_tide *tide, yard_field_format format,
                       uint8_t *cells)
{
    size_t size = yard_field_cell_bytes(format);
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            yard_rect interned = yard_rect_overlap(yard_tile_cells(tile), yard_nav_cells(nav));
            for (int y = 0; y < interned.height; y++)
                print_marks(
                    nav->kernels, yard_tide_row(tide, tile, y), (size_t)interned.width, format,
                    cells + (size_t)((interned.y + y) * nav->bounds.width + interned.x) * size);
        }
    }
}

yard_status yard_solve_exact(const yard_nav_data *nav, yard_searcher *searcher,
                             const yard_cell_set *goals, yard_field_format format, uint8_t *cells,
                             yard_link_edge_list *taken)
{
    if (nav->link_edges.count > 0 || yard_nav_charges_entry(nav))
        return solve_by_flood(nav, searcher, goals, format, cells, taken);
    yard_units units = yard_fine_units(yard_nav_is_hex(nav));
    yard_status status = yard_tide_from_goals(nav, searcher, goals, nav->world, units, true);
    if (status == YARD_OK)
        print_tide(nav, &searcher->tide, format, cells);
    return status == YARD_ERR_TOO_LARGE ? solve_by_flood(nav, searcher, goals, format, cells, taken)
                                        : status;
}
