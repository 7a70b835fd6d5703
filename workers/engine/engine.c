#include "workers/engine/engine.h"

#include <stdlib.h>

#include "maps/base/index.h"
#include "workers/jobs/job.h"
#include "workers/replica/edit.h"

#define ENTRY_ID "1" /* the `id` of every reply */

typedef struct {
    atomic_uint handles;
    pthread_mutex_t lock; /* held to apply an edit, or to find a world */
    yard_replica replica;
    yard_cache *cache;
    yard_field_cache *fields;
} partition;

typedef struct {
    yard_index_entry entry; /* under the hash of its key */
    void *bytes;
    size_t size;
} stored_field;

struct yard_engine {
    yard_store store;
    yard_index stored; /* by the last job */
    const stored_field *first_stored;
    partition *shared;
    yard_job_site site;
    yard_searcher *searcher;
    yard_text outcome, reply;
    yard_fault fault;
};

const void *yard_engine_field(const yard_engine *engine, const char *key, size_t *size)
{
    const stored_field *field =
        key ? yard_index_find(&engine->stored, yard_name_hash(key)) : engine->first_stored;
    *size = field ? field->size : 0;
    return field ? field->bytes : NULL;
}

static bool claim(yard_store *store, const yard_field_store_name *name,
                  yard_field_store_terms terms, yard_field_store_answer *answer, yard_fault *fault)
{
    (void)terms, (void)fault;
    const yard_engine *engine = (yard_engine *)store;
    yard_hash key = yard_name_hash(yard_field_store_key_of(store->partition, name).text);
    *answer =
        yard_index_find(&engine->stored, key) ? YARD_FIELD_STORE_STORED : YARD_FIELD_STORE_GRANTED;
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
    *field = (stored_field){
        .entry.key = yard_name_hash(yard_field_store_key_of(store->partition, name).text),
        .bytes = bytes,
        .size = terms.bytes};
    yard_engine *engine = (yard_engine *)store;
    yard_index_add(&engine->stored, &field->entry);
    if (!engine->first_stored)
        engine->first_stored = field;
    return true;
}

static void free_field(void *field)
{
    free(((stored_field *)field)->bytes);
    free(field);
}

static void forget_fields(yard_engine *engine)
{
    yard_index_clear(&engine->stored, free_field);
    engine->first_stored = NULL;
}

static void release(partition *shared)
{
    if (atomic_fetch_sub(&shared->handles, 1) > 1)
        return;
    yard_field_cache_destroy(shared->fields);
    yard_cache_destroy(shared->cache);
    yard_replica_destroy(&shared->replica);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
}

static yard_engine *handle_on(partition *shared)
{
    yard_engine *engine = calloc(1, sizeof *engine);
    if (!engine || !(engine->searcher = yard_searcher_create())) {
        free(engine);
        return NULL;
    }
    shared->handles++;
    engine->shared = shared;
    engine->store = (yard_store){.partition = "offline", .claim = claim, .put = keep};
    engine->site.store = &engine->store;
    engine->site.replica = &shared->replica;
    engine->site.cache = shared->cache;
    engine->site.fields = shared->fields;
    return engine;
}

yard_engine *yard_engine_create(yard_cache_options cache_options)
{
    partition *shared = calloc(1, sizeof *shared);
    if (!shared)
        return NULL;
    shared->handles = 1;
    pthread_mutex_init(&shared->lock, NULL);
    yard_replica_init(&shared->replica);
    shared->fields = yard_field_cache_create(cache_options.budget_bytes);
    bool ok = shared->fields && yard_cache_create(cache_options, &shared->cache) == YARD_OK;
    yard_engine *engine = ok ? handle_on(shared) : NULL;
    release(shared);
    return engine;
}

yard_engine *yard_engine_share(const yard_engine *engine)
{
    return handle_on(engine->shared);
}

void yard_engine_destroy(yard_engine *engine)
{
    if (!engine)
        return;
    forget_fields(engine);
    yard_searcher_destroy(engine->searcher);
    release(engine->shared);
    yard_text_free(&engine->outcome);
    yard_text_free(&engine->reply);
    free(engine);
}

static yard_engine_reply reply_of(yard_engine *engine, bool ok)
{
    yard_bytes json = yard_text_bytes(&engine->reply);
    if (!engine->reply.out_of_memory)
        return (yard_engine_reply){ok, json.at, json.size, &engine->fault};
    yard_refuse(&engine->fault, YARD_NO_MEMORY, "out of memory");
    return (yard_engine_reply){.fault = &engine->fault};
}

/* Takes the lock, and gives the entry for the next edit. */
static yard_entry begin_edit(yard_engine *engine, const void *data, size_t data_size)
{
    pthread_mutex_lock(&engine->shared->lock);
    return (yard_entry){.stream_id = {engine->shared->replica.last.ms + 1, 0},
                        .id = yard_bytes_of(ENTRY_ID),
                        .data = {data, data ? data_size : 0}};
}

static yard_engine_reply end_edit(yard_engine *engine, yard_edit_result result)
{
    pthread_mutex_unlock(&engine->shared->lock);
    yard_text_clear(&engine->reply);
    yard_put_opening(&engine->reply, yard_bytes_of(ENTRY_ID));
    if (result == YARD_EDIT_IMPOSSIBLE)
        yard_put_error_outcome(&engine->reply, &engine->fault);
    else
        yard_put_bytes(&engine->reply, yard_text_bytes(&engine->outcome));
    return reply_of(engine, result == YARD_EDIT_APPLIED);
}

yard_engine_reply yard_engine_edit(yard_engine *engine, const char *body, const void *data,
                                   size_t data_size)
{
    yard_entry entry = begin_edit(engine, data, data_size);
    entry.body = yard_bytes_of(body);
    return end_edit(engine, yard_edit_apply(&engine->shared->replica, &entry, YARD_VERDICT_OWN,
                                            &engine->outcome, &engine->fault));
}

yard_engine_reply yard_engine_load(yard_engine *engine, const char *world, const yard_map *map)
{
    yard_replica *replica = &engine->shared->replica;
    yard_bytes data = yard_map_data(map);
    yard_entry entry = begin_edit(engine, data.at, data.size);
    yard_edit_request request = {.op = map->exported ? YARD_WORLD_IMPORT : YARD_WORLD_CREATE,
                                 .limits = replica->limits,
                                 .bounds = {map->origin.x, map->origin.y, map->width, map->height},
                                 .frame = map->frame,
                                 .floors = map->floors,
                                 .replace = true};
    if (map->grid)
        request.grid = yard_word_index(YARD_GRID_NAMES, yard_bytes_of(map->grid));
    bool is_valid = yard_edit_request_complete(&request, world, map->changes, &engine->fault);
    yard_edit_result result = yard_edit_apply_request(replica, &entry, is_valid ? &request : NULL,
                                                      &engine->outcome, &engine->fault);
    yard_changes_clear(&request.changes);
    return end_edit(engine, result);
}

yard_engine_reply yard_engine_set_history(yard_engine *engine, uint32_t edits)
{
    yard_replica *replica = &engine->shared->replica;
    yard_entry entry = begin_edit(engine, NULL, 0);
    yard_edit_request request = {.op = YARD_PARTITION_CONFIGURE, .limits = replica->limits};
    request.limits.history_ms = edits;
    return end_edit(engine, yard_edit_apply_request(replica, &entry, &request, &engine->outcome,
                                                    &engine->fault));
}

yard_engine_reply yard_engine_job(yard_engine *engine, const char *body)
{
    return yard_engine_job_with_data(engine, body, NULL, 0);
}

yard_engine_reply yard_engine_job_with_data(yard_engine *engine, const char *body, const void *data,
                                            size_t data_size)
{
    forget_fields(engine);
    partition *shared = engine->shared;
    pthread_mutex_lock(&shared->lock);
    yard_entry entry = {.stream_id = shared->replica.last,
                        .id = yard_bytes_of(ENTRY_ID),
                        .body = yard_bytes_of(body),
                        .data = {data, data ? data_size : 0}};
    yard_site_set_clock(&engine->site, entry.stream_id.ms * 1000);
    yard_job job;
    yard_job_init(&job, &engine->site, &entry);
    yard_job_read(&job);
    pthread_mutex_unlock(&shared->lock);
    yard_job_complete(&job, engine->searcher);
    yard_searcher_set_stop_check(engine->searcher, NULL, NULL);
    yard_text_free(&engine->reply);
    engine->reply = job.reply;
    if (job.failed)
        engine->fault = job.fault;
    return reply_of(engine, !job.failed);
}

yard_snapshot *yard_engine_world(yard_engine *engine, const char *name)
{
    partition *shared = engine->shared;
    pthread_mutex_lock(&shared->lock);
    yard_world world = yard_replica_current(&shared->replica, name, shared->replica.last.ms);
    yard_snapshot *snapshot = world.snapshot ? yard_snapshot_retain(world.snapshot) : NULL;
    pthread_mutex_unlock(&shared->lock);
    return snapshot;
}

yard_cache *yard_engine_cache(const yard_engine *engine)
{
    return engine->shared->cache;
}

yard_searcher *yard_engine_searcher(const yard_engine *engine)
{
    return engine->searcher;
}

yard_field_cache *yard_engine_fields(const yard_engine *engine)
{
    return engine->shared->fields;
}
