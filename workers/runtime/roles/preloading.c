#include "workers/runtime/roles/preloading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"
#include "queue/configured.h"
#include "queue/losses.h"
#include "workers/replica/edit.h"
#include "workers/replica/level1.h"
#include "workers/runtime/sync/replica_defer.h"

enum {
    /* A file that gave way is looked at once a lease. The newer one's workers must be away for this
     * many looks, so that restarting them changes nothing. */
    LOOKS_BEFORE_RETURN = 6,
    MAX_HANG_UPS = 5, /* in a row, before the request is taken to be over Redis's limit */
    EDIT_TEXT_SIZE = 3 * YARD_MAX_NAME,
};

static const char over_limits[] = "the partition's limits refuse a world's file";

typedef struct yard_preloaded {
    const yard_preload *setting;
    char file[2 * 16 + 1]; /* its hash */
    bool is_waiting;       /* it gave way to a newer file */
    bool is_refused;       /* by the partition's limits, since this generation began */
    bool awaits_upgrade;   /* of the partition's workers of level 1 */
    unsigned free_looks, hang_ups;
} preloaded;

bool yard_preloading_init(yard_preloading *self, yard_role *role)
{
    const yard_worker_options *options = role->partition->options;
    *self =
        (yard_preloading){role, .worlds = calloc(options->preload_count + 1, sizeof(preloaded))};
    for (size_t i = 0; self->worlds && i < options->preload_count; i++) {
        const yard_preload *setting = &options->preloads[i];
        if (strcmp(setting->partition, role->partition->name) != 0)
            continue;
        preloaded *world = &self->worlds[self->count++];
        world->setting = setting;
        yard_hash hash =
            yard_hash_extend(yard_name_hash(setting->body), setting->data.at, setting->data.size);
        snprintf(world->file, sizeof world->file, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    }
    return self->worlds != NULL;
}

void yard_preloading_destroy(yard_preloading *self)
{
    free(self->worlds);
}

static void report(const yard_preloading *self, const preloaded *world, yard_log_level level,
                   const char *event)
{
    yard_log(self->role->partition->replica_sync.logger, level, event, "partition",
             world->setting->partition, "world", world->setting->name, NULL);
}

/* The world as Redis has it now. */
typedef struct {
    bool exists;
    yard_id version;
    yard_id created; /* the last edit that made it from a file; a step fails if another comes */
    yard_hash content;
    yard_replica_summary partition;
    bool has_worker_of_level_1;
} world_state;

static bool read_state(const yard_preloading *self, const preloaded *world, world_state *seen)
{
    yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    yard_attachment *attachment = &self->role->attachment;
    if (!yard_replica_sync_catch_up(replica_sync, attachment,
                                    yard_replica_sync_ask(replica_sync, attachment)) ||
        !yard_deferred_apply(replica_sync, attachment, UINT64_MAX))
        return false;
    uint64_t now_ms = yard_site_now_us(&self->role->partition->site) / 1000;
    pthread_mutex_lock(&replica_sync->lock);
    yard_world found = yard_replica_current(&replica_sync->replica, world->setting->name, now_ms);
    seen->exists = found.snapshot != NULL;
    seen->version = found.version;
    seen->content = found.snapshot ? yard_snapshot_hash(found.snapshot) : (yard_hash){0};
    seen->partition = yard_replica_summarise(&replica_sync->replica);
    bool is_current = attachment->generation == replica_sync->generation;
    pthread_mutex_unlock(&replica_sync->lock);
    return is_current;
}

static yard_entry entry_of(const yard_preload *setting)
{
    return (yard_entry){{1, 0}, .body = yard_bytes_of(setting->body), .data = setting->data};
}

/* Gives the hashes of the file's world, with its frame and without. False if these limits refuse
 * it. */
static bool try_file(const yard_preload *setting, yard_limits limits, yard_hash *content,
                     yard_hash *in_cells)
{
    yard_replica scratch;
    yard_replica_init(&scratch);
    scratch.limits = limits;
    scratch.limits.max_worlds = 1;
    yard_entry entry = entry_of(setting);
    yard_text outcome = {0};
    yard_fault fault;
    yard_edit_apply(&scratch, &entry, YARD_VERDICT_OWN, &outcome, &fault);
    const yard_snapshot *made = yard_replica_current(&scratch, setting->name, 1).snapshot;
    bool is_made = made != NULL;
    if (is_made) {
        *content = yard_snapshot_hash(made);
        *in_cells = yard_snapshot_hash_in_cells(made);
    }
    yard_text_free(&outcome);
    yard_replica_destroy(&scratch);
    return is_made;
}

/* The worker goes on, with the world as it is. */
static bool give_up(const yard_preloading *self, preloaded *world, const char *event)
{
    report(self, world, YARD_LOG_ERROR, event);
    world->is_refused = true;
    world->is_waiting = false;
    return true;
}

/* Whether the file's edit would be refused for now. Sending it would still record the file. */
static bool must_await_upgrade(const yard_preloading *self, preloaded *world,
                               const world_state *seen)
{
    if (!seen->has_worker_of_level_1 || seen->partition.limits.level > 1)
        return false;
    yard_entry entry = entry_of(world->setting);
    json_auto_t *body = NULL;
    world->awaits_upgrade = yard_level1_read(&entry, &body) != YARD_LEVEL1_READS;
    if (world->awaits_upgrade)
        report(self, world, YARD_LOG_WARN,
               "a world's file will be loaded when the workers of release 0.1, which cannot read "
               "it, have gone");
    return world->awaits_upgrade;
}

static bool set(const yard_preloading *self, preloaded *world, const yard_configured_change *change,
                yard_id *created)
{
    yard_attachment *attachment = &self->role->attachment;
    bool ok =
        yard_configured_set(attachment->connection, &attachment->registration,
                            (yard_configured){world->setting->name, world->file}, change, created);
    yard_failure failure =
        ok ? YARD_FAILURE_OTHER : yard_connection_failure(attachment->connection);
    world->hang_ups = failure == YARD_FAILURE_CLOSED ? world->hang_ups + 1 : 0;
    if (failure == YARD_FAILURE_TOO_LARGE || world->hang_ups == MAX_HANG_UPS)
        yard_replica_sync_halt(&self->role->partition->replica_sync, world->setting->name,
                               "this configured world is over Redis's limit for a request; raise "
                               "proto-max-bulk-len and client-query-buffer-limit");
    return ok;
}

static bool create(const yard_preloading *self, preloaded *world, const world_state *seen)
{
    if (must_await_upgrade(self, world, seen))
        return true;
    yard_configured_change change = {seen->created, yard_bytes_of(world->setting->body),
                                     .data = world->setting->data};
    yard_id created = {0};
    bool ok = set(self, world, &change, &created);
    if (yard_id_is_set(created))
        report(self, world, YARD_LOG_INFO, "loaded a world");
    return ok;
}

/* With `kept_as` the world is first forked to that name. Without, it must not have changed. */
static bool send_replacement(const yard_preloading *self, preloaded *world, const world_state *seen,
                             const char *kept_as, yard_id *created)
{
    const yard_preload *setting = world->setting;
    char version[YARD_ID_TEXT_SIZE];
    char condition[EDIT_TEXT_SIZE] = "";
    char fork[EDIT_TEXT_SIZE];
    char lost[YARD_LOSS_TEXT_SIZE];
    if (kept_as)
        snprintf(fork, sizeof fork, "{\"op\":\"world.fork\",\"world\":\"%s\",\"from\":\"%s\"}",
                 kept_as, setting->name);
    else
        snprintf(condition, sizeof condition, "\"if_version\":\"%s\",",
                 yard_id_format(seen->version, version));
    char *body;
    if (asprintf(&body, "{\"replace\":true,%s%s", condition, setting->body + 1) < 0) {
        yard_replica_sync_halt(&self->role->partition->replica_sync, setting->name,
                               "the worker ran out of memory");
        return false;
    }
    yard_configured_change change = {
        seen->created, yard_bytes_of(body), setting->data, kept_as ? fork : NULL,
        strchr(yard_loss_format(seen->version, seen->content, lost), ' ')};
    bool ok = set(self, world, &change, created);
    free(body);
    return ok;
}

static bool replace_edited(const yard_preloading *self, preloaded *world, const world_state *seen)
{
    if (seen->partition.world_count >= (size_t)seen->partition.limits.max_worlds)
        return give_up(self, world,
                       "kept an edited world whose file has changed, since the partition's limits "
                       "leave no room for a copy; raise max_worlds");
    char version[YARD_ID_TEXT_SIZE];
    yard_name kept_as;
    snprintf(kept_as.text, sizeof kept_as.text, "%.80s:%s", world->setting->name,
             yard_id_format(seen->version, version));
    yard_id created = {0};
    bool ok = send_replacement(self, world, seen, kept_as.text, &created);
    if (yard_id_is_set(created))
        yard_log(self->role->partition->replica_sync.logger, YARD_LOG_WARN,
                 "replaced an edited world, since its file has changed", "partition",
                 world->setting->partition, "world", world->setting->name, "kept_as", kept_as.text,
                 NULL);
    return ok;
}

static bool replace_unedited(const yard_preloading *self, preloaded *world, const world_state *seen)
{
    world_state now;
    if (!send_replacement(self, world, seen, NULL, &now.created) || !read_state(self, world, &now))
        return false;
    if (!yard_id_is_set(now.created))
        return true;
    if (yard_id_compare(now.version, now.created) >= 0 || !now.exists) {
        report(self, world, YARD_LOG_INFO, "replaced a world, since its file has changed");
        return true;
    }
    if (yard_id_compare(now.version, seen->version) != 0)
        return replace_edited(self, world, &now); /* an edit came first */
    return give_up(self, world, over_limits);
}

static bool take_up_file(const yard_preloading *self, preloaded *world, yard_configured_state state,
                         const world_state *seen)
{
    bool is_edited = yard_id_compare(seen->version, state.created) != 0;
    yard_hash content;
    yard_hash in_cells;
    if (!try_file(world->setting, seen->partition.limits, &content, &in_cells))
        return give_up(self, world, over_limits);
    bool is_same = yard_hash_equal(content, seen->content);
    /* Release 0.1 recorded no file, and took no frame from one. Giving its world a frame would
     * raise the partition's feature level, which must be the operator's choice. */
    bool is_unrecorded = state.status == YARD_FILE_UNRECORDED;
    bool lacks_frame = is_unrecorded && yard_hash_equal(in_cells, seen->content);
    if (!is_same && !lacks_frame && !(is_edited && is_unrecorded))
        return must_await_upgrade(self, world, seen) ||
               (is_edited ? replace_edited(self, world, seen)
                          : replace_unedited(self, world, seen));
    if (!is_same)
        report(self, world, YARD_LOG_WARN,
               lacks_frame ? "kept a world with a cell size of 1, as release 0.1 loaded it; "
                             "`pathyard load --replace` gives it its file's"
                           : "kept a world that differs from its file, since the file that it came "
                             "from is not known; `pathyard load --replace` replaces it");
    yard_id none;
    return set(self, world, &(yard_configured_change){.seen = seen->created}, &none);
}

static bool look(const yard_preloading *self, const preloaded *world, yard_configured_state *state,
                 world_state *seen)
{
    yard_attachment *attachment = &self->role->attachment;
    if (!yard_configured_look(attachment->connection, &attachment->registration,
                              (yard_configured){world->setting->name, world->file}, state))
        return false;
    seen->created = state->created;
    seen->has_worker_of_level_1 = state->has_worker_of_level_1;
    return read_state(self, world, seen);
}

/* Another worker may set its file at the same moment, so this looks again after each step. */
static bool begin(const yard_preloading *self, preloaded *world, bool is_start)
{
    /* A file that is waiting has not had its start. */
    is_start |= world->awaits_upgrade;
    world->is_refused = world->awaits_upgrade = false;
    for (bool has_created = false; !world->is_refused && !world->awaits_upgrade;) {
        yard_configured_state state;
        world_state seen;
        if (!look(self, world, &state, &seen))
            return false;
        if (!seen.exists && has_created)
            return give_up(self, world, over_limits);
        /* At start a deleted world comes back. Later, only one that Redis has no record of. */
        if (!seen.exists && !is_start && yard_id_is_set(state.created))
            return true;
        if (seen.exists && state.status == YARD_FILE_CURRENT)
            return true;
        if (seen.exists && (state.status == YARD_FILE_OUTRANKED ||
                            (state.status == YARD_FILE_REPLACED && !is_start))) {
            world->is_waiting |= is_start;
            report(self, world, YARD_LOG_WARN, "kept a world that a newer file has replaced");
            return true;
        }
        if (!(seen.exists ? take_up_file(self, world, state, &seen) : create(self, world, &seen)))
            return false;
        has_created |= !seen.exists;
        is_start = false;
    }
    return true;
}

bool yard_preloading_begin(yard_preloading *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (!begin(self, &self->worlds[i], !self->role->partition->preloaded_generation))
            return false;
    return true;
}

static bool look_again(const yard_preloading *self, preloaded *world)
{
    yard_configured_state state;
    world_state seen;
    if (!look(self, world, &state, &seen))
        return false;
    if (world->awaits_upgrade)
        return (seen.has_worker_of_level_1 && seen.partition.limits.level == 1) ||
               begin(self, world, true);
    world->is_waiting = state.status != YARD_FILE_CURRENT;
    world->free_looks = state.status == YARD_FILE_REPLACED ? world->free_looks + 1 : 0;
    return world->free_looks <= LOOKS_BEFORE_RETURN || !seen.exists ||
           take_up_file(self, world, state, &seen);
}

bool yard_preloading_retry(yard_preloading *self)
{
    if (yard_clock_ms() < self->next_look_ms)
        return true;
    self->next_look_ms = yard_clock_ms() + self->role->attachment.registration.lease_ms;
    for (size_t i = 0; i < self->count; i++)
        if ((self->worlds[i].is_waiting || self->worlds[i].awaits_upgrade) &&
            !look_again(self, &self->worlds[i]))
            return false;
    return true;
}
