/* The in-process engine: a replica, its caches and a field store in memory, with edits applied and
 * jobs answered on the calling thread. The engine library, `--map` and the tests all use it.
 * One thread at a time may use a handle. */
#pragma once
#include "maps/formats/map.h"
#include "maps/query/field/field.h"
#include "workers/protocol/fault.h"

typedef struct yard_engine yard_engine;

/* What it points to is the handle's, until the next edit or job. */
typedef struct {
    bool ok;          /* the reply's status is "ok" */
    const char *json; /* NUL-terminated; NULL if memory ran out */
    size_t size;
    const yard_fault *fault; /* why it is not ok */
} yard_engine_reply;

/* NULL if memory ran out. */
yard_engine *yard_engine_create(yard_cache_options cache_options);

/* Another handle on the same worlds, for another thread. NULL if memory ran out. */
yard_engine *yard_engine_share(const yard_engine *engine);

/* The worlds go with their last handle. Accepts NULL. */
void yard_engine_destroy(yard_engine *engine);

/* Applies the body of an `edits` entry; `data` is NULL for none. The nth edit has the ID "n-0". */
yard_engine_reply yard_engine_edit(yard_engine *engine, const char *body, const void *data,
                                   size_t data_size);

/* These two are edits as well: a `world.create` that may replace a world, and a
 * `partition.configure`. An engine's clock ticks a millisecond for each edit, so its history is a
 * number of edits. */
yard_engine_reply yard_engine_load(yard_engine *engine, const char *world, const yard_map *map);
yard_engine_reply yard_engine_set_history(yard_engine *engine, uint32_t edits);

/* Answers the body of a `jobs` entry. A deadline counts from this call. */
yard_engine_reply yard_engine_job(yard_engine *engine, const char *body);
yard_engine_reply yard_engine_job_with_data(yard_engine *engine, const char *body, const void *data,
                                            size_t data_size);

/* A flow field that the last job stored, until the next; its first if `key` is NULL. NULL if there
 * is none. */
const void *yard_engine_field(const yard_engine *engine, const char *key, size_t *size);

/* The world as it is now, which the caller releases; NULL if there is none of this name. */
yard_snapshot *yard_engine_world(yard_engine *engine, const char *name);

/* These are the handle's. */
yard_field_cache *yard_engine_fields(const yard_engine *engine);
yard_cache *yard_engine_cache(const yard_engine *engine);
yard_searcher *yard_engine_searcher(const yard_engine *engine);
