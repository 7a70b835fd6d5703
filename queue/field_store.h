/* Flow fields stored in Redis, under a TTL and a budget that all of a partition's workers share. */
#pragma once
#include <stdio.h>

#include "queue/connection.h"

/* It says what the field holds, so whoever has stored one of this name has stored this one. */
typedef struct {
    char text[33];
} yard_field_store_name;

typedef struct {
    uint64_t bytes; /* of each field */
    uint64_t ttl_ms, budget_bytes;
    bool gives_way; /* write slowly enough not to hold up Redis's other clients */
} yard_field_store_terms;

/* In the order of field store.lua. */
typedef enum {
    YARD_FIELD_STORE_STORED,  /* already; its TTL is renewed */
    YARD_FIELD_STORE_GRANTED, /* the caller must put or release it */
    YARD_FIELD_STORE_BEING_WRITTEN,
    YARD_FIELD_STORE_FULL,
} yard_field_store_answer;

/* In each call, `avoids_ttl` is for a Redis that may evict keys that have one; see expiry.lua. */
bool yard_field_store_claim(yard_connection *connection, const yard_field_store_name *name,
                            yard_field_store_terms terms, bool avoids_ttl,
                            yard_field_store_answer *answer);
bool yard_field_store_put(yard_connection *connection, const yard_field_store_name *name,
                          yard_field_store_terms terms, bool avoids_ttl, const void *bytes);
bool yard_field_store_release(yard_connection *connection, const yard_field_store_name *name,
                              yard_field_store_terms terms, bool avoids_ttl);

/* Starts their TTLs again, and counts those that are gone. */
bool yard_field_store_renew(yard_connection *connection, const yard_field_store_name *names,
                            size_t count, yard_field_store_terms terms, bool avoids_ttl,
                            uint64_t *gone);

/* The key that a client reads it from. */
typedef struct {
    char text[YARD_MAX_NAME + 64];
} yard_field_store_key;

static inline yard_field_store_key yard_field_store_key_of(const char *partition,
                                                           const yard_field_store_name *name)
{
    yard_field_store_key key;
    snprintf(key.text, sizeof key.text, YARD_KEY_PREFIX "field:%s", partition, name->text);
    return key;
}
