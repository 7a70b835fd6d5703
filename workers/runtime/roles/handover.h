/* Passes jobs to their worlds' home workers, through those workers' queues (queue/waiting.h). */
#pragma once
#include "workers/runtime/partition.h"

/* How often a worker looks for a home that needs help, while any has jobs waiting. */
enum { YARD_HELP_INTERVAL_MS = 50 };

/* Hands over those of one stream's concluded jobs that have a home, and takes them off the list.
 * Doing so twice only runs a job twice. */
bool yard_hand_over(yard_role *role, yard_claimed_job_list *list);
