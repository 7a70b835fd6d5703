/* A second guide, for a search that its first has led into a dead end. Its field avoids every fine
 * cell, so it shows the way round however long that is. */
#pragma once
#include "maps/crowd/steer/routes/route_ends.h"

/* Aims `detour` at the place nearest to the destination that the search can get to by such a way.
 * It stays as it is if there is none, or the search knows too little yet. */
YARD_MUST_USE yard_status yard_detour_aim(const search *work, yard_guide *detour);
