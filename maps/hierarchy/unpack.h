/* Turns the meeting of two upward searches into steps, as CRP unpacks its shortcuts. */
#pragma once
#include "maps/hierarchy/upward_search.h"
#include "maps/nav/run_path.h"

/* Adds to `path` the way from the first search's cell to the second's. `spare` is scratch. False if
 * it was stopped. */
bool yard_unpack(const yard_upward_search *from, const yard_upward_search *to, yard_meeting meeting,
                 yard_run_path *path, yard_run_path *spare, yard_stop stop);

/* The portal of the second search's leaf that this way passes last. */
uint32_t yard_unpack_last_portal(const yard_upward_search *from, const yard_upward_search *to,
                                 yard_meeting meeting);
