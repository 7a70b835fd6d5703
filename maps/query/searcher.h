/* What a searcher holds, for the searches that use it. */
#pragma once
#include "maps/hierarchy/plan.h"
#include "maps/query/path/escape.h"
#include "maps/query/path/path.h"
#include "maps/search/dijkstra.h"
#include "maps/search/jps/search.h"
#include "maps/search/nearest.h"
#include "maps/search/visibility/any_angle.h"

struct yard_searcher {
    yard_stop stop;
    yard_cell_list centres;
    yard_nearest_cells nearest;
    yard_escape escape;
    yard_cell_set goals, walk_end;
    yard_plan plan;
    yard_astar astar;
    yard_jump_search jumps;
    yard_any_angle any_angle;
    yard_dijkstra dijkstra;
    yard_sweeping sweeping;
    yard_run_path run_path, draft, spare;
    yard_polyline lines, rounded;
    YARD_ARRAY(yard_point) plane_points;
    yard_cell_list points;
    YARD_ARRAY(yard_path_link) links;
};

/* Gives back the scratch of a bucket Dijkstra or fast sweep that was unusually large. */
void yard_searcher_trim(yard_searcher *searcher);

/* Makes the draft the run-length path, unless memory ran out for it. */
YARD_MUST_USE yard_status yard_searcher_keep_draft(yard_searcher *searcher);
