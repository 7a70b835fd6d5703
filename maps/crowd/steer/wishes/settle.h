/* Agents with `hold` that share a destination. If it is crowded they are sent to slots (slots.h),
 * the innermost first, and one that is moving holds only once it is on a slot. Those for whom no
 * slot is open wait outside, until there is one or nobody else is on the way in. */
#pragma once
#include "maps/crowd/steer/wishes/travel.h"

/* Tells those that have arrived, finds all the agents that cannot move, and deals with
 * those that go to slots or wait for one. Until then, `immobile` has only those with no speed. */
YARD_MUST_USE yard_status yard_travel_settle(yard_travel *travel);
