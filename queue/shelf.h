/* Flow fields stored in Redis, under a TTL and a budget that all of a partition's workers share. */
#pragma once
#include <stdio.h>

#include "queue/link.h"

/* It says what the field holds, so whoever has stored one of this name has stored this one. */
typedef struct {
    char text[33];
} yard_shelf_name;

typedef struct {
    uint64_t bytes; /* of each field */
    uint64_t ttl_ms, budget_bytes;
    bool gives_way; /* write slowly enough not to hold up Redis's other clients */
} yard_shelf_terms;

/* In the order of shelf.lua. */
typedef enum {
    YARD_SHELF_STORED,  /* already; its TTL is renewed */
    YARD_SHELF_GRANTED, /* the caller must put or release it */
    YARD_SHELF_BEING_WRITTEN,
    YARD_SHELF_FULL,
} yard_shelf_answer;

/* In each call, `avoids_ttl` is for a Redis that may evict keys that have one; see expiry.lua. */
bool yard_shelf_claim(yard_connection *connection, const yard_shelf_name *name,
                      yard_shelf_terms terms, bool avoids_ttl, yard_shelf_answer *answer);
bool yard_shelf_put(yard_connection *connection, const yard_shelf_name *name,
                    yard_shelf_terms terms, bool avoids_ttl, const void *bytes);
bool yard_shelf_release(yard_connection *connection, const yard_shelf_name *name,
                        yard_shelf_terms terms, bool avoids_ttl);

/* Starts their TTLs again, and counts those that are gone. */
bool yard_shelf_renew(yard_connection *connection, const yard_shelf_name *names, size_t count,
                      yard_shelf_terms terms, bool avoids_ttl, uint64_t *gone);

/* The key that a client reads it from. */
typedef struct {
    char text[YARD_MAX_NAME + 64];
} yard_shelf_key;

static inline yard_shelf_key yard_shelf_key_of(const char *partition, const yard_shelf_name *name)
{
    yard_shelf_key key;
    snprintf(key.text, sizeof key.text, YARD_KEY_PREFIX "field:%s", partition, name->text);
    return key;
}
