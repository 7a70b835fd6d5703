/* What a replica sync is made of. replica_sync.h has the calls on one. */
#pragma once
#include "queue/edits.h"
#include "workers/protocol/text.h"
#include "workers/replica/edit.h"
#include "workers/runtime/base/aof.h"
#include "workers/runtime/base/log.h"

/* Each read asks for the last edit again, as proof that it is still there, unless it is larger. */
enum { YARD_REREAD_BYTES = 4096 };

/* A connection to Redis, with the generation in which that Redis was last checked. */
typedef struct {
    yard_connection *connection;
    uint64_t generation;
    yard_registration registration;
} yard_attachment;

/* The last edit that was read, and how to tell that Redis still has it. */
typedef struct {
    yard_id last, answered;
    yard_hash last_hash;
    size_t last_size; /* SIZE_MAX if it came from a checkpoint */
    size_t page_size; /* how many edits to ask for next */
} yard_position;

typedef struct yard_deferred_edit {
    struct yard_deferred_edit *next;
    yard_entry entry;
    size_t size;       /* about the memory that it holds */
    yard_entries page; /* which holds its bytes; the last edit of a page owns it */
    char copy[];       /* its bytes instead, if the page is not kept */
} yard_deferred_edit;

typedef struct {
    const yard_attachment *replicator;
    void (*wake_replicator)(void *context); /* edits have been applied or deferred */
    void (*wake_jobs)(void *context);       /* deferred ones have been applied */
    void *context;
} yard_deferred_hooks;

typedef struct {
    yard_deferred_edit *first, *last;
    yard_deferred_edit *unexamined; /* the first such */
    size_t bytes;
    bool is_applying; /* the replicator is the replica's writer, and has let go of the lock */
    pthread_cond_t advanced;

    yard_deferred_hooks hooks; /* set while the replicator is there to apply them */
} yard_deferred;

typedef struct {
    const char *partition;
    const yard_logger *logger;
    struct yard_outbox *outbox; /* for the replies to edits; NULL only to read the partition */
    const yard_aof *aof;        /* set along with `outbox` */
    const yard_id *until;       /* with no `outbox`: later edits are not applied; may be NULL */

    /* Held to read many pages, so that each is fetched once. It is taken before `lock`. */
    pthread_mutex_t reading;

    pthread_mutex_t lock; /* its holder is the replica's writer, unless `deferred.is_applying` */
    yard_replica replica;
    yard_deferred deferred;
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
    _Atomic uint64_t read_ms;         /* when it last took a page, by yard_clock_ms */
    _Atomic uint64_t behind_since_ms; /* about when the next edit to apply was added, or 0 */
    atomic_bool halted;               /* it met an edit that it cannot apply, and logged why */
} yard_replica_sync;

/* The rest is for this folder, and needs the lock. */

enum { YARD_SHORTEST_PAGE = 2, YARD_LONGEST_PAGE = 1024 };

/* These log why, and return false. The first two halt the replica sync. */
bool yard_replica_sync_stop(yard_replica_sync *self, const char *at, const char *why);
bool yard_replica_sync_stop_for_memory(yard_replica_sync *self, const char *at);
bool yard_replica_sync_end_generation(yard_replica_sync *self, const char *why);
