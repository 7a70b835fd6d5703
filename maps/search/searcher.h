/* What a searcher holds, for the searches that use it. */
#pragma once
#include "maps/hierarchy/climb.h"
#include "maps/search/astar.h"
#include "maps/search/flood.h"
#include "maps/search/path.h"
#include "maps/search/tide.h"

struct yard_searcher {
    yard_stop stop;
    yard_climb climbs[2];
    yard_astar astar;
    yard_flood flood;
    yard_tide tide;
    yard_trail trail, spare;
    YARD_ARRAY(yard_cell) points;
};

/* Gives back the scratch of a flood or tide that was unusually large. */
void yard_searcher_trim(yard_searcher *searcher);
