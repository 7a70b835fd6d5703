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
    yard_exact_search_clear(&searcher->exact);
    yard_dijkstra_clear(&searcher->dijkstra);
    yard_plan_clear(&searcher->plan);
    yard_any_angle_clear(&searcher->any_angle);
    yard_nearest_clear(&searcher->nearest);
    yard_escape_clear(&searcher->escape);
    yard_endpoint_clear(&searcher->matrix.start);
    free(searcher->matrix.link_search.storage.items);
    yard_sweeping_clear(&searcher->matrix.sweeping);
    yard_cell_set_clear(&searcher->goals.cells);
    free(searcher->goals.centres.items);
    yard_nearest_clear(&searcher->goals.nearest);
    free(searcher->goal_points.items);
    free(searcher->run_path.runs.items);
    free(searcher->draft.runs.items);
    free(searcher->lines.items);
    free(searcher->output.points.items);
    free(searcher->output.plane_points.items);
    free(searcher->output.links.items);
    free(searcher->output.rounded.items);
    free(searcher);
}

void yard_searcher_set_stop_check(yard_searcher *searcher, bool (*should_stop)(void *context),
                                  void *context)
{
    searcher->stop = (yard_stop){should_stop, context};
}
