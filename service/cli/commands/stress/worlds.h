/* The worlds that `stress` works on: a base in every partition, and its forks, the instances, each
 * in its own. A user's world is only read. They have a TTL, in case the run is killed. */
#pragma once
#include "maps/base/geometry.h"
#include "queue/token.h"
#include "service/cli/commands/stress/plan.h"
#include "service/cli/session.h"
#include "workers/protocol/json.h"

enum { YARD_STRESS_FREE_CELLS = 4096 };

typedef struct {
    yard_token run;          /* makes its worlds' names unique */
    size_t bases, instances; /* that may exist */
    yard_rect bounds;
    yard_absolute_cell free_cells[YARD_STRESS_FREE_CELLS]; /* for queries' ends */
} yard_stress_worlds;

/* False after complaining. Close it either way. */
bool yard_stress_worlds_open(yard_stress_worlds *worlds, yard_session *session,
                             const yard_stress_plan *plan);

/* Deletes the worlds. False after complaining. */
bool yard_stress_worlds_close(yard_stress_worlds *worlds, yard_session *session);

yard_name yard_stress_instance(const yard_stress_worlds *worlds, size_t index);

/* Connects a session to each partition, so that no timed request waits for that. False after
 * complaining. */
bool yard_stress_reach_partitions(const yard_stress_worlds *worlds, yard_session *session);

/* Free or not. */
yard_absolute_cell yard_stress_any_cell(const yard_stress_worlds *worlds, uint64_t *random);
