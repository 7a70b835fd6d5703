#include "workers/offline.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/index.h"
#include "workers/jobs/job.h"
#include "workers/replica/edit.h"

typedef struct {
    atomic_uint handles;
    pthread_mutex_t turn; /* held to apply an edit, or to find a world */
    yard_replica replica;
    yard_cache *cache;
    yard_field_cache *fields;
} partition;

typedef struct {
    yard_index_entry entry; /* under the hash of its key */
    void *bytes;
    size_t size;
} stored_field;

struct yard_offline {
    yard_store store;
    yard_index stored; /* by the last job */
    const stored_field *first_stored;
    partition *shared;
    yard_job_site site;
    yard_searcher *searcher;
    yard_text outcome, reply;
};

static yard_hash hash_of_key(const char *key)
{
    return yard_hash_of(key, strlen(key));
}

const void *yard_offline_field(const yard_offline *offline, const char *key, size_t *size)
{
    const stored_field *field =
        key ? yard_index_find(&offline->stored, hash_of_key(key)) : offline->first_stored;
    *size = field ? field->size : 0;
    return field ? field->bytes : NULL;
}

static bool claim(yard_store *store, const yard_field_store_name *name,
                  yard_field_store_terms terms, yard_field_store_answer *answer, yard_fault *fault)
{
    (void)terms, (void)fault;
    const yard_offline *offline = (yard_offline *)store;
    yard_hash key = hash_of_key(yard_field_store_key_of(store->partition, name).text);
    *answer =
        yard_index_find(&offline->stored, key) ? YARD_FIELD_STORE_STORED : YARD_FIELD_STORE_GRANTED;
    return true;
}

static bool keep(yard_store *store, const yard_field_store_name *name, yard_field_store_terms terms,
                 void *bytes, yard_fault *fault)
{
    if (!bytes)
        return true;
    stored_field *field = malloc(sizeof *field);
    if (!field) {
        free(bytes);
        return yard_refuse_for_memory(fault);
    }
    *field = (stored_field){.entry.key =
                                hash_of_key(yard_field_store_key_of(store->partition, name).text),
                            .bytes = bytes,
                            .size = terms.bytes};
    yard_offline *offline = (yard_offline *)store;
    yard_index_add(&offline->stored, &field->entry);
    if (!offline->first_stored)
        offline->first_stored = field;
    return true;
}

static void free_field(void *field)
{
    free(((stored_field *)field)->bytes);
    free(field);
}

static void forget_fields(yard_offline *offline)
{
    yard_index_clear(&offline->stored, free_field);
    offline->first_stored = NULL;
}

static void release(partition *shared)
{
    if (atomic_fetch_sub(&shared->handles, 1) > 1)
        return;
    yard_field_cache_destroy(shared->fields);
    yard_cache_destroy(shared->cache);
    yard_replica_destroy(&shared->replica);
    pthread_mutex_destroy(&shared->turn);
    free(shared);
}

static yard_offline *handle_on(partition *shared)
{
    yard_offline *offline = calloc(1, sizeof *offline);
    if (!offline || !(offline->searcher = yard_searcher_create())) {
        free(offline);
        return NULL;
    }
    shared->handles++;
    offline->shared = shared;
    offline->store = (yard_store){"offline", claim, keep, NULL, UINT64_MAX};
    offline->site.store = &offline->store;
    offline->site.replica = &shared->replica;
    offline->site.cache = shared->cache;
    offline->site.fields = shared->fields;
    return offline;
}

yard_offline *yard_offline_create(yard_cache_options cache_options)
{
    partition *shared = calloc(1, sizeof *shared);
    if (!shared)
        return NULL;
    shared->handles = 1;
    pthread_mutex_init(&shared->turn, NULL);
    yard_replica_init(&shared->replica);
    shared->fields = yard_field_cache_create(cache_options.budget_bytes);
    bool ok = shared->fields && yard_cache_create(cache_options, &shared->cache) == YARD_OK;
    yard_offline *offline = ok ? handle_on(shared) : NULL;
    release(shared);
    return offline;
}

yard_offline *yard_offline_share(const yard_offline *offline)
{
    return handle_on(offline->shared);
}

void yard_offline_destroy(yard_offline *offline)
{
    if (!offline)
        return;
    forget_fields(offline);
    yard_searcher_destroy(offline->searcher);
    release(offline->shared);
    yard_text_free(&offline->outcome);
    yard_text_free(&offline->reply);
    free(offline);
}

static yard_offline_reply reply_of(const yard_offline *offline, bool ok)
{
    yard_bytes json = yard_text_bytes(&offline->reply);
    return offline->reply.out_of_memory ? (yard_offline_reply){0}
                                        : (yard_offline_reply){ok, json.at, json.size};
}

yard_offline_reply yard_offline_edit(yard_offline *offline, const char *body, const void *data,
                                     size_t data_size)
{
    partition *shared = offline->shared;
    pthread_mutex_lock(&shared->turn);
    yard_entry entry = {.stream_id = {shared->replica.last.ms + 1, 0},
                        .id = yard_bytes_of("1"),
                        .body = yard_bytes_of(body),
                        .data = {data, data ? data_size : 0}};
    yard_fault fault;
    yard_edit_result result =
        yard_edit_apply(&shared->replica, &entry, YARD_VERDICT_OWN, &offline->outcome, &fault);
    pthread_mutex_unlock(&shared->turn);
    yard_text_clear(&offline->reply);
    yard_put_opening(&offline->reply, entry.id);
    if (result == YARD_EDIT_IMPOSSIBLE)
        yard_put_error_outcome(&offline->reply, &fault);
    else
        yard_put_bytes(&offline->reply, yard_text_bytes(&offline->outcome));
    return reply_of(offline, result == YARD_EDIT_APPLIED);
}

yard_offline_reply yard_offline_job(yard_offline *offline, const char *body)
{
    forget_fields(offline);
    partition *shared = offline->shared;
    pthread_mutex_lock(&shared->turn);
    yard_entry entry = {
        .stream_id = shared->replica.last, .id = yard_bytes_of("1"), .body = yard_bytes_of(body)};
    yard_site_set_clock(&offline->site, entry.stream_id.ms * 1000);
    yard_job job;
    yard_job_init(&job, &offline->site, &entry);
    yard_job_read(&job);
    pthread_mutex_unlock(&shared->turn);
    yard_job_complete(&job, offline->searcher);
    yard_searcher_set_stop_check(offline->searcher, NULL, NULL);
    yard_text_free(&offline->reply);
    offline->reply = job.reply;
    return reply_of(offline, !job.failed);
}

yard_snapshot *yard_offline_world(yard_offline *offline, const char *name)
{
    partition *shared = offline->shared;
    pthread_mutex_lock(&shared->turn);
    yard_world world = yard_replica_current(&shared->replica, name, shared->replica.last.ms);
    yard_snapshot *snapshot = world.snapshot ? yard_snapshot_retain(world.snapshot) : NULL;
    pthread_mutex_unlock(&shared->turn);
    return snapshot;
}

yard_cache *yard_offline_cache(const yard_offline *offline)
{
    return offline->shared->cache;
}

yard_searcher *yard_offline_searcher(const yard_offline *offline)
{
    return offline->searcher;
}

yard_field_cache *yard_offline_fields(const yard_offline *offline)
{
    return offline->shared->fields;
}
