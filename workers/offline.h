/* A partition with no Redis: the worker's own parsing, handlers and writers, run on the calling
 * thread. One thread at a time may use a handle. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "maps/query/field/field.h"

typedef struct yard_offline yard_offline;

typedef struct {
    bool ok;          /* the reply's status is "ok" */
    const char *json; /* NUL-terminated; valid until the next call. NULL if memory ran out. */
    size_t size;
} yard_offline_reply;

/* NULL if memory ran out. */
yard_offline *yard_offline_create(yard_cache_options cache_options);

/* Another handle on the same worlds, for another thread. NULL if memory ran out. */
yard_offline *yard_offline_share(const yard_offline *offline);

/* The worlds go with their last handle. Accepts NULL. */
void yard_offline_destroy(yard_offline *offline);

/* Applies the body of an `edits` entry; `data` is NULL for none. The nth edit has the ID "n-0". */
yard_offline_reply yard_offline_edit(yard_offline *offline, const char *body, const void *data,
                                     size_t data_size);

/* Answers the body of a `jobs` entry. A deadline counts from this call. */
yard_offline_reply yard_offline_job(yard_offline *offline, const char *body);

/* A flow field that the last job stored, until the next; its first if `key` is NULL. NULL if there
 * is none. */
const void *yard_offline_field(const yard_offline *offline, const char *key, size_t *size);

/* The world as it is now, which the caller releases; NULL if there is none of this name. */
yard_snapshot *yard_offline_world(yard_offline *offline, const char *name);

/* These are the handle's. */
yard_field_cache *yard_offline_fields(const yard_offline *offline);
yard_cache *yard_offline_cache(const yard_offline *offline);
yard_searcher *yard_offline_searcher(const yard_offline *offline);
