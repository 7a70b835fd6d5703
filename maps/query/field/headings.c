/* Keeps the eikonal solver's headings in a field's pages. */
#include "maps/query/field/dense.h"

static void put(void *context, yard_cell tile, const uint8_t *restrict headings)
{
    const yard_dense_request *request = context;
    const uint32_t page = request->pages->page_of_tile[yard_nav_tile_number(request->grid, tile)];
    if (!page)
        return;
    uint8_t *cells = yard_field_page(request->pages, page - 1);
    for (int i = 0; i < YARD_TILE_CELLS; i++)
        cells[i] = (uint8_t)(cells[i] & (headings[i] | -(cells[i] != YARD_FIELD_NO_WAY)));
}

yard_status yard_solve_headings(const yard_dense_request *request, yard_link_edge_list *taken)
{
    const yard_field_pages *pages = request->pages;
    if (!yard_metered_fill(pages->cells, YARD_FIELD_NO_WAY, pages->tiles.count * YARD_TILE_CELLS,
                           request->stop))
        return YARD_STOPPED;
    yard_eikonal *eikonal = request->eikonal;
    yard_status status = yard_eikonal_run(
        eikonal, &(yard_eikonal_request){request->grid, request->kernels, request->goals,
                                         request->part, put, (void *)request, request->stop});
    for (uint32_t edge = 0; status == YARD_OK && edge < eikonal->links.count; edge++)
        if (eikonal->links.items[edge].is_taken && !YARD_PUSH(*taken, edge))
            return YARD_ERR_NOMEM;
    return status;
}
