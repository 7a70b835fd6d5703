/* A group's march to a goal: a slot for each unit, one route, and a timetable. It is the virtual
 * structure method, planned ahead: the formation moves along a corridor as one, and each unit's
 * position is a function of one number, the distance that the group has come. Unlike a rigid
 * structure, it narrows and files through gaps, and every unit's track is checked against the
 * walls.
 *
 * The steps are: admit the units that can reach the goal, lay out ranks, find the corridor, fit
 * slots to the goal, assign units to places and slots, lay each unit's track, and time the
 * march. No unit is ever asked to exceed its speed.
 *
 * Planning is a pure function of the world and the request. Lengths are in cells, and points are
 * units' centres as seen from above. */
#pragma once
#include "maps/crowd/formation/types.h"

/* The world has square cells, and the request is within the limits of types.h. On YARD_OK the
 * caller clears *out; otherwise it is zeroed. YARD_ERR_TOO_LARGE for too many stages or marks. */
YARD_MUST_USE yard_status yard_formation_plan(yard_cache *cache, const yard_snapshot *world,
                                              yard_searcher *searcher,
                                              const yard_formation_request *request,
                                              yard_formation *out);
