/* How a worker joins and leaves a partition without making jobs wait for builds.
 *
 *   warming   It takes no jobs, and builds its share of the other workers' working sets.
 *   serving   It publishes its own working set. If others leave, it builds its share of theirs.
 *   leaving   It goes on serving until the others have done so.
 *
 * The *view* is a hash of who the members are and which of them are leaving. Each member announces
 * the view that it last warmed for, and one that is leaving waits until they all name its own.
 * Everything here follows a heartbeat, on its thread and connection, unless it says otherwise. */
#pragma once
#include "workers/runtime/base/options.h"
#include "workers/runtime/homes/homes.h"
#include "workers/runtime/warming/builder.h"

typedef struct {
    const char *partition;
    const yard_logger *logger;
    yard_builder builder;

    yard_working_set used;
    struct {
        uint64_t at_ms, additions, generation;
        size_t size;
    } published;

    _Atomic yard_member_state state;
    uint64_t planned_for, warmed_for; /* views */
    uint64_t began_ms;                /* warming, or following the latest plan; 0 until then */
    _Atomic uint64_t stepped_ms, leaving_ms; /* the second is 0 until it is asked to leave */
    atomic_bool is_relieved;
} yard_warming;

/* It borrows everything. */
void yard_warming_init(yard_warming *warming, const char *partition, const yard_logger *logger,
                       yard_job_site *site, yard_pool *pool);

/* After the pool has let go of its jobs. */
void yard_warming_destroy(yard_warming *warming);

/* For any thread: counts a job that has been answered. */
void yard_warming_note(yard_warming *warming, const yard_job *job);

/* What a heartbeat found. */
typedef struct {
    yard_connection *connection;
    const yard_token *self;
    const yard_member_list *members;
    bool has_jobs; /* in either stream */
} yard_sighting;

/* Lowers `*rest_ms` if the next heartbeat is needed sooner. False if the connection failed. */
bool yard_warming_step(yard_warming *warming, const yard_sighting *seen, uint64_t *rest_ms);

/* The rest is for any thread. */

static inline bool yard_warming_takes_jobs(const yard_warming *warming)
{
    return warming->state != YARD_MEMBER_WARMING;
}

static inline bool yard_warming_is_ready(const yard_warming *warming)
{
    return warming->state == YARD_MEMBER_SERVING && !warming->leaving_ms;
}

/* The next heartbeat acts on it, so ask for one now. */
void yard_warming_leave(yard_warming *warming);

/* After that: true once there is nothing to wait for, or heartbeats have stopped. */
bool yard_warming_may_stop(const yard_warming *warming);
