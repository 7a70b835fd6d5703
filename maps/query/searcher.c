#include "maps/query/searcher.h"

#include <stdlib.h>

yard_searcher *yard_searcher_create(void)
{
    return calloc(1, sizeof(yard_searcher));
}

void yard_searcher_destroy(yard_searcher *searcher)
{
    if (!searcher)
        return;
    free(searcher->centres.items);
    yard_nearest_clear(&searcher->nearest);
    yard_escape_clear(&searcher->escape);
    yard_cell_set_clear(&searcher->goals);
    yard_cell_set_clear(&searcher->walk_end);
    yard_plan_clear(&searcher->plan);
    yard_astar_clear(&searcher->astar);
    yard_dijkstra_clear(&searcher->dijkstra);
    yard_sweeping_clear(&searcher->sweeping);
    free(searcher->run_path.runs.items);
    free(searcher->spare.runs.items);
    free(searcher->draft.runs.items);
    yard_jump_search_clear(&searcher->jumps);
    yard_any_angle_clear(&searcher->any_angle);
    free(searcher->lines.items);
    free(searcher->rounded.items);
    free(searcher->plane_points.items);
    free(searcher->points.items);
    free(searcher->links.items);
    free(searcher);
}

void yard_searcher_set_stop_check(yard_searcher *searcher, bool (*should_stop)(void *context),
                                  void *context)
{
    searcher->stop = (yard_stop){should_stop, context};
}

void yard_searcher_trim(yard_searcher *searcher)
{
    enum { KEPT_CELLS = 5 << 20 };
    if (searcher->dijkstra.flat_grid.cells.capacity > KEPT_CELLS)
        yard_dijkstra_clear(&searcher->dijkstra);
    if (searcher->sweeping.squares.capacity > KEPT_CELLS / YARD_TILE_CELLS)
        yard_sweeping_clear(&searcher->sweeping);
}

yard_status yard_searcher_keep_draft(yard_searcher *searcher)
{
    yard_run_path draft = searcher->draft;
    if (draft.out_of_memory)
        return YARD_ERR_NOMEM;
    searcher->draft = searcher->run_path;
    searcher->run_path = draft;
    return YARD_OK;
}
