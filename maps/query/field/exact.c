/* Exact fields: by fast sweeping, or by Dijkstra where costs are charged on entry, or the sweep
 * would round a cost or gives up. */
#include "maps/query/field/dense.h"

#include "maps/query/field/values.h"

enum { CELL_NS = 4 };

static uint8_t direction_of(uint64_t label)
{
    if (label == YARD_UNREACHED)
        return YARD_FIELD_NO_WAY;
    return label == 0 ? YARD_DIRECTION_AT_GOAL : (uint8_t)yard_label_direction((uint32_t)label);
}

typedef struct {
    const yard_dense_request *request;
    bool has_sweeping; /* or else the labels are Dijkstra's */
} solution;

static bool mark_goal(void *context, yard_cell goal)
{
    const solution *work = context;
    const yard_dense_request *request = work->request;
    if (work->has_sweeping ? yard_sweeping_ends_at(request->sweeping, request->goals, goal)
                           : yard_dijkstra_label(request->dijkstra, goal) >> YARD_LABEL_SHIFT ==
                                 (uint64_t)yard_cell_set_bias(request->goals, goal).fixed)
        *yard_field_pages_at(request->pages, request->grid, goal) = YARD_DIRECTION_AT_GOAL;
    return true;
}

/* A goal with a bias has a label like any other cell's. */
static yard_status mark_biased_goals(solution work)
{
    const yard_dense_request *request = work.request;
    return request->pages->format != YARD_FIELD_DIRECTION ||
                   !yard_cell_set_is_biased(request->goals) ||
                   yard_cell_set_each(request->goals, request->grid->world, mark_goal, &work,
                                      request->stop)
               ? YARD_OK
               : YARD_STOPPED;
}

static void write_dijkstra_row(const yard_dense_request *request, yard_cell tile, int y,
                               uint8_t *row)
{
    const yard_dijkstra *dijkstra = request->dijkstra;
    const yard_cell first = {tile.x * YARD_TILE, tile.y * YARD_TILE + y};
    const uint64_t *labels =
        &dijkstra->labels.items[yard_flat_grid_index(&dijkstra->flat_grid, first)];
    if (request->pages->format == YARD_FIELD_DIRECTION)
        for (size_t x = 0; x < YARD_TILE; x++)
            row[x] = direction_of(labels[x]);
    else
        for (size_t x = 0; x < YARD_TILE; x++)
            yard_store_cost(row + x * sizeof(float), (float)yard_dijkstra_cost(labels[x]));
}

static void write_sweeping_row(const yard_dense_request *request, yard_cell tile, int y,
                               uint8_t *row)
{
    const uint32_t *labels = yard_sweeping_row(request->sweeping, tile, y);
    if (request->pages->format == YARD_FIELD_COST) {
        for (size_t x = 0; x < YARD_TILE; x++)
            yard_store_cost(row + x * sizeof(float),
                            labels ? yard_cost_of_label(labels[x], YARD_FINE_STRAIGHT) : INFINITY);
    } else if (labels) {
        request->kernels->point(row, labels);
    } else {
        memset(row, YARD_FIELD_NO_WAY, YARD_TILE);
    }
}

static yard_status write_pages(solution work)
{
    const yard_dense_request *request = work.request;
    const yard_field_pages *pages = request->pages;
    for (size_t page = 0; page < pages->tiles.count; page++) {
        uint8_t *row = yard_field_page(pages, page);
        for (int y = 0; y < YARD_TILE; y++, row += YARD_TILE * yard_field_cell_bytes(pages->format))
            if (work.has_sweeping)
                write_sweeping_row(request, pages->tiles.items[page], y, row);
            else
                write_dijkstra_row(request, pages->tiles.items[page], y, row);
        if (!yard_meter(request->stop, YARD_TILE_CELLS * CELL_NS))
            return YARD_STOPPED;
    }
    return mark_biased_goals(work);
}

static yard_status solve_by_dijkstra(const yard_dense_request *request, yard_link_edge_list *taken)
{
    const yard_nav_grid *nav = request->grid;
    yard_dijkstra *dijkstra = request->dijkstra;
    if (!yard_dijkstra_begin(dijkstra, nav, true, request->stop) ||
        !yard_dijkstra_add_sources(dijkstra, request->goals, request->stop))
        return yard_failure(request->stop);
    yard_status status = yard_dijkstra_run(dijkstra, request->stop);
    for (uint32_t edge = 0; edge < nav->link_edges.count; edge++)
        if (yard_dijkstra_takes(dijkstra, edge) && !YARD_PUSH(*taken, edge))
            return YARD_ERR_NOMEM;
    return status == YARD_OK ? write_pages((solution){request, false}) : status;
}

static bool has_fine_bias(void *context, yard_cell goal)
{
    const yard_dense_request *request = context;
    return yard_cell_set_bias(request->goals, goal).fixed % YARD_FINE_FIXED_COST == 0;
}

/* Whether costs would show that a bias was rounded to a label's units. */
static bool rounds_a_bias(yard_dense_request request)
{
    return request.pages->format == YARD_FIELD_COST && yard_cell_set_is_biased(request.goals) &&
           !yard_cell_set_each(request.goals, request.grid->world, has_fine_bias, &request,
                               request.stop);
}

static bool rounds_a_link(const yard_link_edges *edges)
{
    for (uint32_t i = 0; i < edges->count; i++)
        if (yard_sweeping_rounding(&edges->items[i]))
            return true;
    return false;
}

/* False if memory ran out. */
static bool list_taken(const yard_sweeping *sweeping, yard_link_edge_list *taken)
{
    for (uint32_t edge = 0; edge < sweeping->links.count; edge++)
        if (yard_sweeping_takes(sweeping, edge) && !YARD_PUSH(*taken, edge))
            return false;
    return true;
}

yard_status yard_solve_exact(const yard_dense_request *request, yard_link_edge_list *taken)
{
    const yard_nav_grid *nav = request->grid;
    if (rounds_a_link(&nav->link_edges) || yard_nav_charges_entry(nav) || rounds_a_bias(*request))
        return solve_by_dijkstra(request, taken);
    yard_units units = yard_fine_units(yard_nav_is_hex(nav));
    if (!yard_sweeping_begin(request->sweeping, nav, request->kernels, nav->world, units) ||
        !yard_sweeping_take_links(request->sweeping, (yard_cell){0, 0}, request->stop) ||
        !yard_sweeping_add_goals(request->sweeping, request->goals, request->stop))
        return yard_failure(request->stop);
    yard_status status = yard_sweeping_run(request->sweeping, true, request->stop);
    if (status == YARD_OK && request->sweeping->has_skipped_link)
        status = YARD_GAVE_UP;
    if (status == YARD_OK && !list_taken(request->sweeping, taken))
        return YARD_ERR_NOMEM;
    if (status == YARD_OK)
        return write_pages((solution){request, true});
    return status == YARD_GAVE_UP ? solve_by_dijkstra(request, taken) : status;
}
