/* Between a group's true positions and velocities and a plan on its roadmaps. */
#pragma once
#include "maps/crowd/steer/passing/joint_search.h"

/* Plans for a group that is prepared. Those that must leave their routes or wait get the preferred
 * velocity for that, and `is_planned`. A pair that can never pass is stuck. False if memory ran out
 * or it was stopped. */
bool yard_group_move(yard_group *group, yard_crowd *crowd);
