/* Flow fields stored in Redis, under a TTL and a budget that all of a partition's workers share. */
#pragma once
#include "maps/base/field_store.h"
#include "queue/connection.h"

/* In each call, `avoids_ttl` is for a Redis that may evict keys that have one; see expiry.lua.
 * `spare_bytes` is how much of its memory new fields may still take, whatever the budget. */
bool yard_field_store_claim(yard_connection *connection, const yard_field_store_name *name,
                            yard_field_store_terms terms, bool avoids_ttl, uint64_t spare_bytes,
                            yard_field_store_answer *answer);
bool yard_field_store_put(yard_connection *connection, const yard_field_store_name *name,
                          yard_field_store_terms terms, bool avoids_ttl, const void *bytes);
bool yard_field_store_release(yard_connection *connection, const yard_field_store_name *name,
                              yard_field_store_terms terms, bool avoids_ttl);

/* Starts their TTLs again, and counts those that are gone. */
bool yard_field_store_renew(yard_connection *connection, const yard_field_store_name *names,
                            size_t count, yard_field_store_terms terms, bool avoids_ttl,
                            uint64_t *gone);

/* Deletes those that this job stored and no other has asked for since. */
bool yard_field_store_discard(yard_connection *connection, const yard_field_store_name *names,
                              size_t count, yard_field_store_terms terms, bool avoids_ttl);
