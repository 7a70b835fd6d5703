/* Fork-join parallelism that keeps within the CPUs of the thread's scheduler. */
#pragma once
#include "maps/base/scheduler.h"

/* Runs both tasks, and returns when both are done. `second` runs on this thread. `first` runs on
 * another if one can be had, so the two must not share scratch memory. Either may call the caller's
 * stop check. The caller must hold no lock. */
void yard_fork_join(yard_task first, yard_task second);
