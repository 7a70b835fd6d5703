/* The requests of a run, sent and timed by one thread.
 *
 * Each shard has `in_flight` slots, and a slot holds one request until its reply comes. Requests
 * follow one numbered schedule and take the slot that has been free longest, so a slow reply delays
 * no other request while any slot is free. */
#pragma once
#include <sys/queue.h>

#include "service/cli/commands/stress/tally.h"
#include "service/cli/commands/stress/worlds.h"
#include "workers/protocol/text.h"

/* Shards share clients, since a client that has more to send sends it in fewer round trips. */
enum {
    YARD_SLOTS_PER_CLIENT = 64, /* for each partition */
    YARD_STRESS_MAX_CLIENTS = YARD_STRESS_MAX_IN_FLIGHT / YARD_SLOTS_PER_CLIENT + 1
};

typedef struct yard_stress_slot {
    TAILQ_ENTRY(yard_stress_slot) in_list;
    size_t shard;
    pathyard_client *client;
    uint64_t id; /* of its request */
    yard_stress_kind kind;
    bool is_fetching; /* the reply has come, and the field that it names has not */
    uint64_t due_us, give_up_us;
} yard_stress_slot;

/* Zeroed but for `plan`, `worlds` and `tally`, it can be started. */
typedef struct {
    yard_stress_plan plan;
    yard_stress_worlds worlds;
    yard_tally tally;
    yard_session sessions[YARD_STRESS_MAX_CLIENTS];
    size_t session_count;
    yard_stress_slot *slots;
    TAILQ_HEAD(, yard_stress_slot) idle, busy; /* each in the order of joining it */
    yard_text body;
    uint64_t began_us, sent;
    bool has_sent_all, has_failed;
} yard_traffic;

/* False after complaining. Stop it either way. */
bool yard_traffic_start(yard_traffic *traffic, const yard_call *call);
void yard_traffic_stop(yard_traffic *traffic);

/* Sends and receives for about this long. False once the run is complete or has failed. */
bool yard_traffic_run(yard_traffic *traffic, uint64_t length_us);
