/* What a searcher holds, for the searches that use it. */
#pragma once
#include "maps/search/astar.h"
#include "maps/search/flood.h"
#include "maps/search/nearest.h"
#include "maps/search/path.h"
#include "maps/search/plan.h"

struct yard_searcher {
    yard_stop stop;
    yard_cell_list centres;
    yard_nearest_cells nearest;
    yard_cell_set goals, walk_end;
    yard_plan plan;
    yard_astar astar;
    yard_flood flood;
    yard_tide tide;
    yard_trail trail, spare;
    yard_cell_list points;
    YARD_ARRAY(yard_path_link) links;
};

/* Gives back the scratch of a flood or tide that was unusually large. */
void yard_searcher_trim(yard_searcher *searcher);
