/* The requests of a run. A lane is a thread and a connection of one shard, with one request in
 * flight. Lanes draw from one numbered schedule, so a slow reply delays no other request while any
 * lane is free. */
#pragma once
#include <stdatomic.h>

#include "service/cli/commands/stress/arena.h"
#include "service/cli/commands/stress/tally.h"

/* What the lanes share. */
typedef struct {
    yard_stress_plan plan;
    yard_arena arena;
    yard_job_counts tally;
    uint64_t began_us;
    _Atomic uint64_t next_number, sent;
    atomic_size_t running_lanes;
    atomic_bool should_stop; /* at once, without the replies that are still to come */
    atomic_bool has_failed;
} yard_traffic;

typedef struct {
    yard_traffic *traffic;
    yard_name world;
    yard_session session;
    pthread_t thread;
} yard_lane;

/* A thread's function. It counts itself out of `running_lanes` when it ends. */
void *yard_lane_run(void *lane);

/* Stops the run. Only the first cause is told. */
void yard_traffic_fail(yard_traffic *traffic, const char *cause);
