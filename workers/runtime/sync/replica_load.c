#include "workers/runtime/sync/replica_load.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "workers/replica/checkpoint.h"
#include "workers/replica/losses.h"
#include "workers/runtime/sync/replica_defer.h"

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
static bool refuse_to_serve(yard_replica_sync *self, const char *why)
{
    uint64_t now_ms = yard_clock_ms();
    if (self->refused_ms && now_ms - self->refused_ms < REFUSAL_LOG_INTERVAL_MS)
        return false;
    self->refused_ms = now_ms;
    yard_log(self->logger, YARD_LOG_ERROR, "cannot use the partition", "partition", self->partition,
             "cause", why, NULL);
    return false;
}

static bool load_checkpoint(yard_replica_sync *self, yard_connection *connection)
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
               refuse_to_serve(self, missing_checkpoint);
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    bool ok =
        yard_checkpoint_decode((yard_bytes){bytes, size}, SIZE_MAX / 2, &checkpoint, &fault) &&
        (yard_checkpoint_install(&checkpoint, &self->replica) || yard_refuse_for_memory(&fault));
    ok = ok && (checkpoint.limits.level <= YARD_FEATURE_LEVEL ||
                yard_refuse(&fault, YARD_UNSUPPORTED,
                            "the partition's feature level is too high for this release"));
    self->position.last = checkpoint.at;
    yard_checkpoint_clear(&checkpoint);
    free(bytes);
    if (!ok)
        return yard_replica_sync_stop(self, "the checkpoint", fault.message);
    yard_losses_pass_checkpoint(&self->replica);
    return yard_id_compare(self->position.last, log_position.checkpoint) >= 0 ||
           refuse_to_serve(self, missing_checkpoint);
}

static bool begin_load(yard_replica_sync *self, yard_connection *connection)
{
    yard_replica *replica = &self->replica;
    if (yard_id_compare(replica->settled, self->settled_before) > 0)
        self->settled_before = replica->settled;
    if (!yard_losses_presume(replica))
        return yard_replica_sync_stop_for_memory(self, "the start of a reload");
    yard_deferred_clear(self);
    yard_replica_reset(replica);
    self->losses_read = 0;
    free(self->skipped);
    bool ok = yard_edits_read_skipped(connection, &self->skipped, &self->skipped_count);
    for (size_t i = 0; i < self->skipped_count; i++)
        yard_losses_withdraw(replica, self->skipped[i]);
    return ok;
}

static bool end_load(yard_replica_sync *self)
{
    size_t count;
    if (!yard_losses_conclude(&self->replica, self->settled_before, &count))
        return yard_replica_sync_stop_for_memory(self, "the end of a reload");
    if (count > 0)
        yard_log(self->logger, YARD_LOG_ERROR, "Redis has rolled worlds back", "partition",
                 self->partition, "worlds", yard_log_number(count).text, NULL);
    self->settled_before = (yard_id){0};
    self->losses_read = 0; /* a presumed loss may have hidden a stored one */
    self->refused_ms = 0;
    return true;
}

static bool load(yard_replica_sync *self, yard_attachment *attachment, const yard_server *server)
{
    yard_replica_sync_end_generation(self, "Redis has restarted, failed over or been flushed");
    attachment->generation = self->generation;
    self->server = *server;
    self->log_position = (yard_log_position){.epoch = attachment->registration.epoch};
    self->position = (yard_position){.last_size = SIZE_MAX, .page_size = YARD_SHORTEST_PAGE};
    bool ok = begin_load(self, attachment->connection) &&
              load_checkpoint(self, attachment->connection) &&
              yard_replica_sync_read_to_end(self, attachment) && end_load(self);
    /* A halted replica sync still owes the replies to the edits before the one that stopped it. */
    self->is_loaded = ok || self->halted;
    if (!ok)
        return false;
    self->loads++;
    yard_log(self->logger, YARD_LOG_INFO, "serving", "partition", self->partition, "redis",
             yard_connection_address(attachment->connection).text, "worlds",
             yard_log_number(self->replica.world_count).text, NULL);
    return true;
}

static bool is_loaded_from(const yard_replica_sync *self, const yard_attachment *attachment,
                           const yard_server *server)
{
    return self->is_loaded && strcmp(server->identity, self->server.identity) == 0 &&
           strcmp(attachment->registration.epoch.text, self->log_position.epoch.text) == 0;
}

bool yard_replica_sync_attach(yard_replica_sync *self, yard_attachment *attachment)
{
    uint64_t generation = self->generation;
    if (yard_connection_is_open(attachment->connection) && attachment->generation == generation)
        return true;
    attachment->generation = 0;
    yard_server server;
    if (!yard_connection_open(attachment->connection) ||
        !yard_connection_inspect(attachment->connection, &server))
        return false;
    const char *danger = self->outbox ? danger_of(&server, self->aof) : NULL;
    if (danger) {
        pthread_mutex_lock(&self->lock);
        refuse_to_serve(self, danger);
        pthread_mutex_unlock(&self->lock);
        return false;
    }
    if (!(self->outbox ? yard_registration_join : yard_registration_observe)(
            attachment->connection, &attachment->registration.epoch))
        return false;
    attachment->registration.level = YARD_FEATURE_LEVEL;

    pthread_mutex_lock(&self->lock);
    while (self->deferred.is_applying && !is_loaded_from(self, attachment, &server))
        pthread_cond_wait(&self->deferred.advanced, &self->lock);
    bool ok = is_loaded_from(self, attachment, &server);
    /* If another thread has loaded meanwhile, what this one saw may be the older of the two. */
    if (!ok && generation == self->generation && !self->halted)
        ok = load(self, attachment, &server);
    attachment->generation = ok ? self->generation : 0;
    pthread_mutex_unlock(&self->lock);
    return ok;
}
