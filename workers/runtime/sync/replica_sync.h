/* Keeps a worker's replica of a partition equal to the edit log in Redis. Any thread may bring it
 * up to date, over its own attachment.
 *
 * Redis can lose the end of the log, in a restart or a failover. So each read checks that what was
 * applied last is still there. If it may not be, the current generation ends: the replica is loaded
 * afresh (replica_load.h), and jobs and replies of earlier generations are dropped. */
#pragma once
#include "queue/edits.h"
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"
#include "workers/runtime/base/aof.h"
#include "workers/runtime/base/log.h"

/* Each read asks for the last edit again, as proof that it is still there, unless it is larger. */
enum { YARD_REREAD_BYTES = 4096 };

/* One thread's connection to Redis, with the generation in which that Redis was last checked. */
typedef struct {
    yard_connection *connection;
    uint64_t generation;
    yard_registration registration;
    uint64_t redis_memory; /* its limit in bytes, or UINT64_MAX */
} yard_attachment;

/* The last edit that was applied, and how to tell that Redis still has it. */
typedef struct {
    yard_id last, answered;
    yard_hash last_hash;
    size_t last_size; /* SIZE_MAX if it came from a checkpoint */
    size_t page_size; /* how many edits to ask for next */
} yard_position;

typedef struct {
    const char *partition;
    const yard_logger *logger;
    struct yard_outbox *outbox; /* for the replies to edits; NULL only to read the partition */
    const yard_aof *aof;        /* set along with `outbox` */

    pthread_mutex_t lock; /* whoever holds it is the replica's writer */
    yard_replica replica;
    bool is_loaded;
    yard_server server;
    yard_log_position log_position;
    yard_position position;
    yard_id *skipped;
    size_t skipped_count;
    uint64_t losses_read;   /* the log position's count when they were last read */
    yard_id settled_before; /* the replica's, before the loads since the last complete one */
    uint64_t refused_ms;    /* when it last logged why it does not serve */
    yard_text outcome, reply;

    _Atomic uint64_t generation, loads, edits_applied;
    atomic_bool halted; /* it met an edit that it cannot apply, and logged why */
} yard_replica_sync;

void yard_replica_sync_init(yard_replica_sync *self, const char *partition,
                            const yard_logger *logger, struct yard_outbox *outbox);
void yard_replica_sync_destroy(yard_replica_sync *self);

/* These return false if the connection failed, the generation ended or the replica sync halted. */

yard_position yard_replica_sync_position(yard_replica_sync *self);

/* Queues a read of the edits that follow, so that it can share a round trip with a fetch. */
yard_position yard_replica_sync_ask(yard_replica_sync *self, yard_attachment *attachment);

/* Receives that, and goes on until every edit that Redis had by then is applied. */
bool yard_replica_sync_catch_up(yard_replica_sync *self, yard_attachment *attachment,
                                yard_position asked);

/* Applies the next edits as soon as they come, waiting up to `wait_ms`. */
bool yard_replica_sync_follow(yard_replica_sync *self, yard_attachment *attachment,
                              uint32_t wait_ms);

/* Tells Redis of the losses that have been found or have ended. */
bool yard_replica_sync_share_losses(yard_replica_sync *self, yard_attachment *attachment);

/* Stops serving for good, and logs where and why. */
void yard_replica_sync_halt(yard_replica_sync *self, const char *at, const char *why);

/* Ends the attachment's generation, if it is still the current one. */
void yard_replica_sync_invalidate(yard_replica_sync *self, const yard_attachment *attachment,
                                  const char *why);

/* The rest is for replica_load.c, and needs the lock. */

enum { YARD_SHORTEST_PAGE = 2 };

/* These log why, and return false. The first two halt the replica sync. */
bool yard_replica_sync_stop(yard_replica_sync *self, const char *at, const char *why);
bool yard_replica_sync_stop_for_memory(yard_replica_sync *self, const char *at);
bool yard_replica_sync_end_generation(yard_replica_sync *self, const char *why);

/* Applies every edit that Redis has. */
bool yard_replica_sync_read_to_end(yard_replica_sync *self, yard_attachment *attachment);
