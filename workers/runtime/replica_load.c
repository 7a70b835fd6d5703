/* Attaching a channel, and loading the replica afresh when Redis is not the one it came from. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "workers/replica/checkpoint.h"
#include "workers/replica/losses.h"
#include "workers/runtime/mirror_internal.h"

enum { REFUSAL_LOG_INTERVAL_MS = 5000 };

static const char missing_checkpoint[] =
    "its checkpoint is missing from Redis. A running worker that has the worlds writes it again; "
    "if there is none, delete the partition's keys and restore a saved file";

/* Why serving from this Redis could lose acknowledged edits, or NULL. */
static const char *danger_of(const yard_server *server, const yard_aof *aof)
{
    if (server->evicts_any_key)
        return "Redis has an allkeys-* maxmemory-policy, which deletes worlds and jobs; set it to "
               "noeviction or a volatile-* one";
    if (!server->needs_syncing)
        return NULL;
    int folder = yard_aof_open(aof);
    if (folder < 0)
        return "this worker cannot open the embedded Redis's files, so it cannot put edits on "
               "disk; let it read the whole data_dir, and connect to the socket there";
    close(folder);
    return NULL;
}

/* The static functions below are called with the lock. */

/* For a cause that an operator can put right while the worker keeps trying. */
static bool refuse_to_serve(yard_replica_sync *replica_sync, const char *why)
{
    uint64_t now_ms = yard_clock_ms();
    if (replica_sync->refused_ms && now_ms - replica_sync->refused_ms < REFUSAL_LOG_INTERVAL_MS)
        return false;
    replica_sync->refused_ms = now_ms;
    yard_log(replica_sync->logger, YARD_LOG_ERROR, "cannot use the partition", "partition",
             replica_sync->partition, "cause", why, NULL);
    return false;
}

static bool load_checkpoint(yard_replica_sync *replica_sync, yard_connection *connection)
{
    yard_log_position log_position;
    char *bytes;
    size_t size;
    yard_log_position_ask(connection);
    if (!yard_log_position_receive(connection, &log_position) ||
        !yard_checkpoint_read(connection, &bytes, &size))
        return false;
    if (!bytes)
        return !yard_id_is_set(log_position.checkpoint) ||
               refuse_to_serve(replica_sync, missing_checkpoint);
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    bool ok =
        yard_checkpoint_decode((yard_bytes){bytes, size}, SIZE_MAX / 2, &checkpoint, &fault) &&
        (yard_checkpoint_install(&checkpoint, &replica_sync->replica) ||
         yard_refuse_for_memory(&fault));
    ok = ok && (checkpoint.limits.level <= YARD_FEATURE_LEVEL ||
                yard_refuse(&fault, YARD_UNSUPPORTED,
                            "the partition's feature level is too high for this release"));
    replica_sync->position.last = checkpoint.at;
    yard_checkpoint_clear(&checkpoint);
    free(bytes);
    if (!ok)
        return yard_replica_sync_stop(replica_sync, "the checkpoint", fault.message);
    yard_losses_pass_checkpoint(&replica_sync->replica);
    return yard_id_compare(replica_sync->position.last, log_position.checkpoint) >= 0 ||
           refuse_to_serve(replica_sync, missing_checkpoint);
}

static bool begin_load(yard_replica_sync *replica_sync, yard_connection *connection)
{
    yard_replica *replica = &replica_sync->replica;
    if (yard_id_compare(replica->settled, replica_sync->settled_before) > 0)
        replica_sync->settled_before = replica->settled;
    if (!yard_losses_presume(replica))
        return yard_replica_sync_stop_for_memory(replica_sync, "the start of a reload");
    yard_replica_reset(replica);
    replica_sync->losses_read = 0;
    free(replica_sync->skipped);
    bool ok =
        yard_edits_read_skipped(connection, &replica_sync->skipped, &replica_sync->skipped_count);
    for (size_t i = 0; i < replica_sync->skipped_count; i++)
        yard_losses_withdraw(replica, replica_sync->skipped[i]);
    return ok;
}

static bool end_load(yard_replica_sync *replica_sync)
{
    size_t count;
    if (!yard_losses_conclude(&replica_sync->replica, replica_sync->settled_before, &count))
        return yard_replica_sync_stop_for_memory(replica_sync, "the end of a reload");
    if (count > 0)
        yard_log(replica_sync->logger, YARD_LOG_ERROR, "Redis has rolled worlds back", "partition",
                 replica_sync->partition, "worlds", yard_log_number(count).text, NULL);
    replica_sync->settled_before = (yard_id){0};
    replica_sync->losses_read = 0; /* a presumed loss may have hidden a stored one */
    replica_sync->refused_ms = 0;
    return true;
}

static bool load(yard_replica_sync *replica_sync, yard_channel *channel, const yard_server *server)
{
    yard_replica_sync_end_generation(replica_sync,
                                     "Redis has restarted, failed over or been flushed");
    channel->generation = replica_sync->generation;
    replica_sync->server = *server;
    replica_sync->log_position = (yard_log_position){.epoch = channel->member.epoch};
    replica_sync->position =
        (yard_position){.last_size = SIZE_MAX, .page_size = YARD_SHORTEST_PAGE};
    bool ok = begin_load(replica_sync, channel->connection) &&
              load_checkpoint(replica_sync, channel->connection) &&
              yard_replica_sync_read_to_end(replica_sync, channel) && end_load(replica_sync);
    /* A halted replica sync still owes the replies to the edits before the one that stopped it. */
    replica_sync->is_loaded = ok || replica_sync->halted;
    if (!ok)
        return false;
    replica_sync->loads++;
    yard_log(replica_sync->logger, YARD_LOG_INFO, "serving", "partition", replica_sync->partition,
             "redis", yard_connection_address(channel->connection).text, "worlds",
             yard_log_number(replica_sync->replica.world_count).text, NULL);
    return true;
}

bool yard_replica_sync_attach(yard_replica_sync *replica_sync, yard_channel *channel)
{
    uint64_t generation = replica_sync->generation;
    if (yard_connection_is_open(channel->connection) && channel->generation == generation)
        return true;
    channel->generation = 0;
    yard_server server;
    if (!yard_connection_open(channel->connection) ||
        !yard_connection_inspect(channel->connection, &server))
        return false;
    const char *danger = replica_sync->outbox ? danger_of(&server, replica_sync->aof) : NULL;
    if (danger) {
        pthread_mutex_lock(&replica_sync->lock);
        refuse_to_serve(replica_sync, danger);
        pthread_mutex_unlock(&replica_sync->lock);
        return false;
    }
    if (!(replica_sync->outbox ? yard_member_join : yard_member_observe)(channel->connection,
                                                                         &channel->member.epoch))
        return false;
    channel->member.level = YARD_FEATURE_LEVEL;
    channel->redis_memory = server.max_memory ? server.max_memory : UINT64_MAX;

    pthread_mutex_lock(&replica_sync->lock);
    bool ok = replica_sync->is_loaded &&
              strcmp(server.identity, replica_sync->server.identity) == 0 &&
              strcmp(channel->member.epoch.text, replica_sync->log_position.epoch.text) == 0;
    /* If another thread has loaded meanwhile, what this one saw may be the older of the two. */
    if (!ok && generation == replica_sync->generation && !replica_sync->halted)
        ok = load(replica_sync, channel, &server);
    channel->generation = ok ? replica_sync->generation : 0;
    pthread_mutex_unlock(&replica_sync->lock);
    return ok;
}
