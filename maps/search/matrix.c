#include "maps/search/matrix.h"

#include <math.h>
#include <stdlib.h>

#include "maps/search/fast.h"

/* From this many targets on, one flood of the world is quicker than a search for each. */
enum { TARGETS_WORTH_A_FLOOD = 3 };

typedef struct {
    yard_cell absolute, cell;
    uint64_t island; /* 0 if it is blocked or outside */
    yard_climb climb;
} target;

struct yard_targets {
    const yard_view *view;
    yard_mode mode;
    size_t count;
    target items[];
};

static uint64_t locate(const yard_view *view, yard_cell absolute, yard_cell *cell)
{
    if (!yard_rect_holds(view->bounds, absolute))
        return 0;
    *cell = yard_view_local(view, absolute);
    return yard_view_island(view, *cell);
}

static bool climb_to_root(yard_climb *climb, const yard_view *view, yard_cell cell)
{
    if (!yard_climb_start(climb, view, cell))
        return false;
    yard_climb_to(climb, view->kernels, 0);
    return true;
}

yard_status yard_targets_create(const yard_view *view, yard_mode mode, const yard_cell *cells,
                                size_t count, yard_targets **out)
{
    yard_targets *targets = *out = calloc(1, sizeof *targets + count * sizeof(target));
    if (!targets)
        return YARD_ERR_NOMEM;
    *targets = (yard_targets){view, mode, count};
    for (size_t i = 0; i < count; i++) {
        target *item = &targets->items[i];
        item->absolute = cells[i];
        item->island = locate(view, cells[i], &item->cell);
        if (item->island && mode == YARD_MODE_FAST &&
            !climb_to_root(&item->climb, view, item->cell)) {
            yard_targets_destroy(targets);
            *out = NULL;
            return YARD_ERR_NOMEM;
        }
    }
    return YARD_OK;
}

void yard_targets_destroy(yard_targets *targets)
{
    for (size_t i = 0; targets && i < targets->count; i++)
        free(targets->items[i].climb.storage.items);
    free(targets);
}

static yard_status measure_fast(const yard_targets *targets, yard_searcher *searcher,
                                yard_cell from, uint64_t island, double *costs)
{
    const yard_view *view = targets->view;
    yard_climb *climb = &searcher->climbs[0];
    yard_status status = climb_to_root(climb, view, from) ? YARD_OK : YARD_ERR_NOMEM;
    for (size_t i = 0; status == YARD_OK && i < targets->count; i++) {
        const target *item = &targets->items[i];
        if (item->island != island)
            continue;
        yard_fast_query query = {from, item->cell, climb, &item->climb,
                                 yard_climb_meet_whole(climb, &item->climb, view->kernels)};
        status = yard_fast_cost(view, searcher, &query, &costs[i]);
    }
    return status;
}

static yard_status measure_by_flood(const yard_targets *targets, yard_searcher *searcher,
                                    yard_cell from, double *costs)
{
    yard_flood *flood = &searcher->flood;
    yard_status status = YARD_ERR_NOMEM;
    if (yard_flood_begin(flood, targets->view) && yard_flood_add_source(flood, from))
        status = yard_flood_run(flood, searcher->stop);
    for (size_t i = 0; status == YARD_OK && i < targets->count; i++)
        if (targets->items[i].island)
            costs[i] = yard_flooded_cost(yard_flood_mark(flood, targets->items[i].cell));
    yard_searcher_trim(searcher);
    return status;
}

static yard_status measure_each(const yard_targets *targets, yard_searcher *searcher,
                                yard_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++) {
        yard_path_query query = {from, targets->items[i].absolute, YARD_MODE_EXACT,
                                 YARD_OUTPUT_COST};
        yard_path path;
        yard_status status = yard_path_find(targets->view, searcher, &query, &path);
        if (status == YARD_OK)
            costs[i] = path.cost;
        else if (status >= YARD_STOPPED)
            return status;
    }
    return YARD_OK;
}

yard_status yard_targets_measure(const yard_targets *targets, yard_searcher *searcher,
                                 yard_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++)
        costs[i] = INFINITY;
    yard_cell cell;
    uint64_t island = locate(targets->view, from, &cell);
    if (!island)
        return YARD_OK;
    if (targets->mode == YARD_MODE_FAST)
        return measure_fast(targets, searcher, cell, island, costs);
    return targets->count >= TARGETS_WORTH_A_FLOOD
               ? measure_by_flood(targets, searcher, cell, costs)
               : measure_each(targets, searcher, from, costs);
}
