/* Movement range: Dijkstra's search, cut off at a budget. */
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"

enum { COMPARISON_NS = 10, CELL_NS = 200 };

static int cheapest_first(const void *first, const void *second)
{
    const yard_visit *a = first;
    const yard_visit *b = second;
    return a->cost.fixed != b->cost.fixed
               ? (a->cost.fixed > b->cost.fixed) - (a->cost.fixed < b->cost.fixed)
               : yard_cell_compare(a->cell, b->cell);
}

static int metered_cheapest_first(const void *first, const void *second, void *stop)
{
    yard_meter_only(*(const yard_stop *)stop, COMPARISON_NS);
    return cheapest_first(first, second);
}

/* The search lists them in order, unless a link costs nothing. */
static void sort(yard_visit_list *visits, yard_stop stop)
{
    size_t ordered = 1;
    while (ordered < visits->count &&
           metered_cheapest_first(&visits->items[ordered - 1], &visits->items[ordered], &stop) < 0)
        ordered++;
    if (ordered < visits->count)
        qsort_r(visits->items, visits->count, sizeof *visits->items, metered_cheapest_first, &stop);
}

yard_status yard_range_find(const yard_nav_data *data, yard_searcher *searcher,
                            yard_absolute_cell from, double max_cost, yard_range_cell **cells,
                            size_t *count)
{
    const yard_nav_grid *nav = data->grid;
    *cells = NULL;
    *count = 0;
    yard_status status = yard_nav_grid_reach(nav, from, from);
    if (status != YARD_OK)
        return status;
    yard_search_request request = {yard_nav_local(nav, from), NULL, true, .stop = searcher->stop};
    request.budget = yard_budget_fixed_cost(max_cost);
    request.max_expansions = YARD_MAX_RANGE_CELLS;
    yard_visit_list visits = {0};
    status = yard_astar_spread(&searcher->exact.astar, nav, &request, &visits);
    if (status == YARD_OK) {
        sort(&visits, searcher->stop);
        *cells = calloc(visits.count, sizeof **cells);
        *count = *cells ? visits.count : 0;
        status = *cells ? YARD_OK : YARD_ERR_NOMEM;
    }
    for (size_t i = 0; i < *count; i++) {
        if (!yard_meter(searcher->stop, CELL_NS)) {
            free(*cells);
            *cells = NULL;
            *count = 0;
            status = YARD_STOPPED;
            break;
        }
        const yard_visit *visit = &visits.items[i];
        const yard_visit key = {.cell = visit->previous, .cost = visit->previous_cost};
        const yard_visit *previous =
            bsearch(&key, visits.items, *count, sizeof key, cheapest_first);
        (*cells)[i] =
            (yard_range_cell){yard_nav_absolute(nav, visit->cell), yard_fixed_to_real(visit->cost),
                              previous == visit ? -1 : (int32_t)(previous - visits.items)};
    }
    free(visits.items);
    return status == YARD_GAVE_UP ? YARD_ERR_TOO_LARGE : status;
}
