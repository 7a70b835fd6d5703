/* Which of the other workers' uses a worker should build ahead of its jobs. */
#pragma once
#include "workers/runtime/homes/homes.h"
#include "workers/runtime/warming/working_set.h"

/* Turns the joined working sets of some members into a plan for `self`, which is one of `members`:
 * each use once, the heaviest first. It keeps the worlds whose home `self` is about to be. For a
 * member that is warming it also keeps those that every worker serves. */
void yard_plan_choose(yard_use_list *uses, const yard_member_list *members,
                      const yard_member *self);
