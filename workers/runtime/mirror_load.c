/* Attaching a channel, and loading the replica afresh when Redis is not the one it came from. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workers/clock.h"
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
static bool refuse_to_serve(yard_mirror *mirror, const char *why)
{
    uint64_t now_ms = yard_clock_ms();
    if (mirror->refused_ms && now_ms - mirror->refused_ms < REFUSAL_LOG_INTERVAL_MS)
        return false;
    mirror->refused_ms = now_ms;
    yard_log(mirror->logger, YARD_LOG_ERROR, "cannot use the partition", "partition",
             mirror->partition, "cause", why, NULL);
    return false;
}

static bool load_checkpoint(yard_mirror *mirror, yard_connection *connection)
{
    yard_ledger ledger;
    char *bytes;
    size_t size;
    yard_ledger_ask(connection);
    if (!yard_ledger_receive(connection, &ledger) ||
        !yard_checkpoint_read(connection, &bytes, &size))
        return false;
    if (!bytes)
        return !yard_id_is_set(ledger.checkpoint) || refuse_to_serve(mirror, missing_checkpoint);
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    bool ok =
        yard_checkpoint_decode((yard_bytes){bytes, size}, SIZE_MAX / 2, &checkpoint, &fault) &&
        (yard_checkpoint_install(&checkpoint, &mirror->replica) || yard_refuse_for_memory(&fault));
    ok = ok && (checkpoint.limits.level <= YARD_FEATURE_LEVEL ||
                yard_refuse(&fault, YARD_UNSUPPORTED,
                            "the partition's feature level is too high for this release"));
    mirror->position.last = checkpoint.at;
    yard_checkpoint_clear(&checkpoint);
    free(bytes);
    if (!ok)
        return yard_mirror_stop(mirror, "the checkpoint", fault.message);
    yard_losses_pass_checkpoint(&mirror->replica);
    return yard_id_compare(mirror->position.last, ledger.checkpoint) >= 0 ||
           refuse_to_serve(mirror, missing_checkpoint);
}

static bool begin_load(yard_mirror *mirror, yard_connection *connection)
{
    yard_replica *replica = &mirror->replica;
    if (yard_id_compare(replica->settled, mirror->settled_before) > 0)
        mirror->settled_before = replica->settled;
    if (!yard_losses_presume(replica))
        return yard_mirror_stop_for_memory(mirror, "the start of a reload");
    yard_replica_reset(replica);
    mirror->losses_read = 0;
    free(mirror->skipped);
    bool ok = yard_edits_read_skipped(connection, &mirror->skipped, &mirror->skipped_count);
    for (size_t i = 0; i < mirror->skipped_count; i++)
        yard_losses_withdraw(replica, mirror->skipped[i]);
    return ok;
}

static bool end_load(yard_mirror *mirror)
{
    size_t count;
    if (!yard_losses_conclude(&mirror->replica, mirror->settled_before, &count))
        return yard_mirror_stop_for_memory(mirror, "the end of a reload");
    if (count > 0)
        yard_log(mirror->logger, YARD_LOG_ERROR, "Redis has rolled worlds back", "partition",
                 mirror->partition, "worlds", yard_log_number(count).text, NULL);
    mirror->settled_before = (yard_id){0};
    mirror->losses_read = 0; /* a presumed loss may have hidden a stored one */
    mirror->refused_ms = 0;
    return true;
}

static bool load(yard_mirror *mirror, yard_channel *channel, const yard_server *server)
{
    yard_mirror_end_generation(mirror, "Redis has restarted, failed over or been flushed");
    channel->generation = mirror->generation;
    mirror->server = *server;
    mirror->ledger = (yard_ledger){.epoch = channel->member.epoch};
    mirror->position = (yard_position){.last_size = SIZE_MAX, .page_size = YARD_SHORTEST_PAGE};
    bool ok = begin_load(mirror, channel->connection) &&
              load_checkpoint(mirror, channel->connection) &&
              yard_mirror_read_to_end(mirror, channel) && end_load(mirror);
    /* A halted mirror still owes the replies to the edits before the one that stopped it. */
    mirror->is_loaded = ok || mirror->halted;
    if (!ok)
        return false;
    mirror->loads++;
    yard_log(mirror->logger, YARD_LOG_INFO, "serving", "partition", mirror->partition, "redis",
             yard_connection_address(channel->connection).text, "worlds",
             yard_log_number(mirror->replica.world_count).text, NULL);
    return true;
}

bool yard_mirror_attach(yard_mirror *mirror, yard_channel *channel)
{
    uint64_t generation = mirror->generation;
    if (yard_connection_is_open(channel->connection) && channel->generation == generation)
        return true;
    channel->generation = 0;
    yard_server server;
    if (!yard_connection_open(channel->connection) ||
        !yard_connection_inspect(channel->connection, &server))
        return false;
    const char *danger = mirror->outbox ? danger_of(&server, mirror->aof) : NULL;
    if (danger) {
        pthread_mutex_lock(&mirror->lock);
        refuse_to_serve(mirror, danger);
        pthread_mutex_unlock(&mirror->lock);
        return false;
    }
    if (!(mirror->outbox ? yard_member_join : yard_member_observe)(channel->connection,
                                                                   &channel->member.epoch))
        return false;
    channel->member.level = YARD_FEATURE_LEVEL;
    channel->redis_memory = server.max_memory ? server.max_memory : UINT64_MAX;

    pthread_mutex_lock(&mirror->lock);
    bool ok = mirror->is_loaded && strcmp(server.identity, mirror->server.identity) == 0 &&
              strcmp(channel->member.epoch.text, mirror->ledger.epoch.text) == 0;
    /* If another thread has loaded meanwhile, what this one saw may be the older of the two. */
    if (!ok && generation == mirror->generation && !mirror->halted)
        ok = load(mirror, channel, &server);
    channel->generation = ok ? mirror->generation : 0;
    pthread_mutex_unlock(&mirror->lock);
    return ok;
}
