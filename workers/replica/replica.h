/* A worker's copy of a partition: its worlds, with their recent versions.
 *
 * Edits older than the history are settled: the versions that they replaced are gone, and the state
 * just after the last of them is what a checkpoint holds.
 *
 * One thread at a time is the writer. Only it may read the fields; other threads keep to the calls
 * marked for any thread. */
#pragma once
#include <pthread.h>
#include <string.h>
#include <sys/queue.h>

#include "maps/base/array.h"
#include "maps/world/snapshot.h"
#include "workers/replica/limits.h"
#include "workers/replica/tokens.h"
#include "workers/replica/uploads.h"

typedef struct {
    yard_snapshot *snapshot; /* NULL if there is no such world */
    yard_id version;
    uint64_t ttl_ms; /* 0 if it lasts */

    /* How this version came about, for losses.h. */
    bool ends_loss;   /* a client made the world anew, or accepted it as it is */
    bool is_replay;   /* it was sent again without the game's knowledge */
    yard_hash parent; /* of the name that it was forked from, or zero */
} yard_world;

static inline yard_hash yard_name_hash(const char *name)
{
    return yard_hash_of(name, strlen(name));
}

typedef struct {
    yard_name name;
    yard_world world;
} yard_named_world;

/* It holds a reference to each snapshot. A zeroed one is empty. */
typedef YARD_ARRAY(yard_named_world) yard_world_list;

void yard_world_list_clear(yard_world_list *list);

/* The edits that have been received and not yet applied; see pending.h. */
typedef struct {
    atomic_bool has_any;
    bool is_abandoned; /* they never will be */
    yard_id received, examined;
    yard_index marks;
    TAILQ_HEAD(, yard_mark) by_age;
} yard_pending;

typedef struct {
    pthread_mutex_t lock; /* held by the writer while it writes, and by other threads to read */
    yard_index lineages;
    struct yard_lineage *directory;                 /* see directory.h */
    struct yard_event *oldest_event, *newest_event; /* those not yet settled */
    uint64_t history_bytes;
    uint64_t unsettled_bytes; /* of their entries, counted as for `settled_bytes` */
    size_t world_count;
    uint64_t next_expiry_ms, last_sweep_ms;
    yard_tokens tokens;
    yard_upload *uploads;
    yard_id last_removal; /* the latest edit that deleted or replaced a world */

    yard_index losses; /* see losses.h; they outlast a reset */
    bool losses_changed;

    yard_pending pending;

    yard_id last; /* the latest edit that was applied */
    yard_limits limits;

    yard_id settled;
    yard_limits settled_limits;
    uint64_t settled_bytes;    /* of all the entries up to `settled`, with a share for drawing */
    size_t settled_entry_size; /* of the last of them; 0 if it came from a checkpoint */

    /* Only for the advice in `version_gone`. */
    bool has_log;      /* Redis has the edits, so a settled version can be rebuilt */
    yard_id log_start; /* the checkpoint that they follow */
} yard_replica;

void yard_replica_init(yard_replica *replica);
void yard_replica_destroy(yard_replica *replica);

/* Back to a partition that has had no edit. */
void yard_replica_reset(yard_replica *replica);

/* For any thread. */
void yard_replica_set_log_start(yard_replica *replica, yard_id checkpoint);

/* An edit is its effects, and then yard_replica_commit. These return false if memory ran out,
 * after which the replica must be reset. */

/* `world.version` is the edit's ID. It takes its own reference to the snapshot. */
bool yard_replica_set_world(yard_replica *replica, const char *name, yard_world world);
bool yard_replica_set_limits(yard_replica *replica, yard_id edit, const yard_limits *limits);

/* Deletes the worlds whose time has run out, which makes `world_count` exact. */
bool yard_replica_sweep(yard_replica *replica, yard_id edit);

bool yard_replica_commit(yard_replica *replica, yard_id edit, size_t entry_bytes);

/* Settles the edits that are older than the history at this time. */
void yard_replica_settle(yard_replica *replica, uint64_t now_ms);

/* What settling has taken out of the history. Freeing much of it is slow, and needs no lock. A
 * zeroed one is empty. */
typedef struct {
    struct yard_event *first;
} yard_garbage;

void yard_garbage_clear(yard_garbage *garbage);

/* Like yard_replica_settle, for a caller that holds a lock. */
void yard_replica_settle_into(yard_replica *replica, uint64_t now_ms, yard_garbage *garbage);

/* Settles edits early, but none after `until`, while the unsettled ones have over `max_bytes`. No
 * edit's outcome depends on what is settled, and `once` tokens last their whole time regardless. */
void yard_replica_shorten_history(yard_replica *replica, uint64_t max_bytes, yard_id until,
                                  yard_garbage *garbage);

/* A world as an edit at this time finds it. The snapshot is borrowed. */
yard_world yard_replica_current(const yard_replica *replica, const char *name, uint64_t now_ms);

/* The worlds as of `at`, which is `last` or `settled`, that have not expired by `now_ms`.
 * False if memory ran out. */
bool yard_replica_capture(const yard_replica *replica, yard_id at, uint64_t now_ms,
                          yard_world_list *worlds);

/* For any thread: a world as a job added at `now_ms` finds it, at the stream ID `at` unless that is
 * NULL. The caller owns a reference to the snapshot. */
bool yard_replica_find(yard_replica *replica, const char *name, uint64_t now_ms, const yard_id *at,
                       yard_world *world, yard_fault *fault);

/* For any thread: refuses a job with `version_lost` if its world lacks the edit `after`, when that
 * is set, or has a loss that the job's client has not made good. */
bool yard_replica_check_edits(yard_replica *replica, const char *name, const yard_entry *job,
                              yard_id after, yard_fault *fault);

/* What a job asks of a replica that may have pending edits. */
typedef struct {
    const char *name; /* empty if it is about every world */
    const yard_entry *job;
    const yard_id *at; /* or NULL */
    yard_id after;
    yard_id horizon; /* yard_replica_horizon, at any one moment since the job was fetched */
} yard_lookup;

/* For any thread: the latest edit that is pending, or 0-0 if none is. */
yard_id yard_replica_horizon(yard_replica *replica);

/* For any thread: whether the answer depends on a pending edit, up to the horizon. */
bool yard_replica_must_wait(yard_replica *replica, const yard_lookup *lookup);

typedef enum { YARD_LOOKUP_FOUND, YARD_LOOKUP_REFUSED, YARD_LOOKUP_MUST_WAIT } yard_lookup_result;

/* For any thread: yard_replica_check_edits and yard_replica_find, with the pending edits taken into
 * account. With an empty name it finds nothing, and only says whether to wait. */
yard_lookup_result yard_replica_look_up(yard_replica *replica, const yard_lookup *lookup,
                                        yard_world *world, yard_fault *fault);

/* For any thread: in order, the first `max` worlds whose names begin with `prefix` and come after
 * `after`. False if memory ran out. */
bool yard_replica_list(yard_replica *replica, const char *prefix, const char *after, size_t max,
                       uint64_t now_ms, yard_world_list *worlds);

typedef struct {
    yard_id last;
    size_t world_count;
    yard_limits limits;
} yard_replica_summary;

/* For any thread. */
yard_replica_summary yard_replica_summarise(yard_replica *replica);
