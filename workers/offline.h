/* A partition with no Redis: the worker's own parsing, handlers and writers, run on the calling
 * thread. One thread at a time may use it. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "maps/view.h"

typedef struct yard_offline yard_offline;

typedef struct {
    bool ok;          /* the reply's status is "ok" */
    const char *json; /* NUL-terminated; valid until the next call. NULL if memory ran out. */
    size_t size;
} yard_offline_reply;

/* NULL if memory ran out. */
yard_offline *yard_offline_create(yard_cache_options cache_options);

/* Accepts NULL. */
void yard_offline_destroy(yard_offline *offline);

/* Applies the body of an `edits` entry; `data` is NULL for none. The nth edit has the ID "n-0". */
yard_offline_reply yard_offline_edit(yard_offline *offline, const char *body, const void *data,
                                     size_t data_size);

/* Answers the body of a `jobs` entry. A deadline counts from this call. */
yard_offline_reply yard_offline_job(yard_offline *offline, const char *body);

/* Only the last flow field that a job stored is kept. The caller frees it; NULL if there is none.
 */
void *yard_offline_take_field(yard_offline *offline, size_t *size);
