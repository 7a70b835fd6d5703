/* A worker's registration in a partition. It joins on each new connection, and then sends
 * heartbeats, which keep it listed as alive and renew the leases of the jobs that it holds. */
#pragma once
#include "maps/base/array.h"
#include "queue/connection.h"
#include "queue/token.h"

typedef struct {
    yard_token name;  /* the consumer's */
    yard_token epoch; /* the partition's; it changes if Redis is flushed or an edit is skipped */
    uint32_t level;   /* the highest feature level that it can serve */
    uint32_t lease_ms;
    uint32_t reply_ttl_ms;
    uint64_t unread_bytes; /* that one client's replies may hold */
} yard_registration;

/* Prepares a connection that was just opened: loads the scripts, creates what the partition lacks,
 * and reads its epoch. */
bool yard_registration_join(yard_connection *connection, yard_token *epoch);

/* The same, but it creates nothing. */
bool yard_registration_observe(yard_connection *connection, yard_token *epoch);

typedef YARD_ARRAY(yard_id) yard_id_list;

/* In the order of a worker's life. */
typedef enum {
    YARD_MEMBER_WARMING, /* takes no jobs yet */
    YARD_MEMBER_SERVING,
    YARD_MEMBER_LEAVING, /* serves until the others are ready for its worlds */
    YARD_MEMBER_SILENT,  /* is nobody's home, but its working set is still of use */
    YARD_MEMBER_STATES
} yard_member_state;

/* As a description's `state`. */
const char *yard_member_state_name(yard_member_state state);

/* A live worker that can be a world's home. Its description has one of those states
 * and a `weight`, which those of earlier releases lack. */
typedef struct {
    yard_token name;
    yard_member_state state;
    uint32_t weight;     /* at least 1 */
    uint64_t warmed_for; /* as its description says; under 2^53 */
} yard_member;

/* A worker that has not beaten for this long is silent, until its lease runs out. */
enum { YARD_SILENT_MS = 1500 };

typedef YARD_ARRAY(yard_member) yard_member_list;

typedef struct {
    /* Two lists: the jobs of `jobs` and of `bulk` whose leases are to be renewed. The heartbeat
     * leaves in them only those that have been cancelled, finished or taken over. */
    yard_id_list *held;
    const char *description;   /* a JSON object, for operators; NULL to leave the partition */
    const yard_id *applied;    /* the last edit that this worker has; NULL to leave the lag out */
    yard_member_list *members; /* is filled, with this worker among them if it is one */
} yard_heartbeat;

typedef struct {
    uint64_t depth[2], oldest_ms[2]; /* of `jobs` and of `bulk`: entries, and the first one's age */
    uint64_t dead;
    uint64_t edit_lag_ms; /* the age of the first edit that is not applied */
} yard_backlog;

/* The heartbeat. It also forgets workers that have stopped beating and hold no job. */
bool yard_registration_renew(yard_connection *connection, const yard_registration *registration,
                             const yard_heartbeat *beat, yard_backlog *backlog);
