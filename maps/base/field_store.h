/* What a job says to a store of flow fields, and what the store answers. workers/jobs/store.h is
 * the store's interface, and queue/field_store.h the store that workers share. */
#pragma once
#include <stdio.h>

#include "maps/base/bytes.h"

/* A hash of what the field holds, so two fields of one name are the same. */
typedef struct {
    char text[33];
} yard_field_store_name;

typedef struct {
    uint64_t bytes; /* of each field */
    uint64_t ttl_ms, budget_bytes;
    bool is_bulk;      /* it gets a smaller share, and writes slowly enough to hold up nobody */
    uint64_t job;      /* random, so that it differs even between two runs of one entry */
    yard_bytes client; /* who is charged for the fields */
} yard_field_store_terms;

/* A shared store always keeps room for others. It takes a new field only if what the client already
 * has is at most the first multiple of the room that would be left. For a job on `bulk`, all the
 * fields, with the new one, must also be at most the second multiple. So one client gets about 4/5
 * of the budget, and `bulk` 2/3. */
enum { YARD_FIELD_CLIENT_RATIO = 4, YARD_FIELD_BULK_RATIO = 2 };

/* The store's script in queue/scripts returns these numbers. */
typedef enum {
    YARD_FIELD_STORE_STORED,  /* already; its TTL is renewed */
    YARD_FIELD_STORE_GRANTED, /* the caller must put or release it */
    YARD_FIELD_STORE_BEING_WRITTEN,
    YARD_FIELD_STORE_FULL,
} yard_field_store_answer;

/* The key that a reply gives, and that a client reads the field from. */
typedef struct {
    char text[YARD_MAX_NAME + 64];
} yard_field_store_key;

static inline yard_field_store_key yard_field_store_key_of(const char *partition,
                                                           const yard_field_store_name *name)
{
    yard_field_store_key key;
    snprintf(key.text, sizeof key.text, "pathyard:{%s}:field:%s", partition, name->text);
    return key;
}
