/* A consumer's taking over of jobs whose leases have run out, a few times in each lease. A
 * job that has outlived two workers is a suspect, and runs under dispatch/quarantine.h. */
#pragma once
#include "workers/runtime/roles/intake.h"

/* Zeroed, a look is due. */
typedef struct {
    uint64_t next_ms;
    bool more_are_waiting;
} yard_reclaiming;

/* Looks if that is due, or if jobs were left the last time and the pool `has_room`. */
bool yard_reclaiming_run(yard_reclaiming *reclaiming, yard_intake *intake, bool has_room);
