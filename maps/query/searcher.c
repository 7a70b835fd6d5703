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
    yard_eikonal_clear(&searcher->eikonal);
    yard_plan_clear(&searcher->plan);
    yard_any_angle_clear(&searcher->any_angle);
    yard_escape_clear(&searcher->escape);
    yard_places_clear(&searcher->places);
    yard_path_scratch_clear(&searcher->path);
    free(searcher);
}

void yard_searcher_set_stop_check(yard_searcher *searcher, bool (*should_stop)(void *context),
                                  void *context)
{
    searcher->stop = (yard_stop){should_stop, context};
}
