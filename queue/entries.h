/* Entries as they came from Redis. A zeroed list is empty. */
#pragma once
#include "queue/stream.h"

typedef struct {
    struct redisReply *reply;      /* owns the bytes */
    const struct redisReply *list; /* inside it */
    size_t count;
    size_t first; /* the place in `list` of the first of them */
} yard_entries;

/* Valid until the list is cleared. */
yard_entry yard_entries_at(const yard_entries *entries, size_t index);

void yard_entries_clear(yard_entries *entries);

/* For this folder: takes over the reply of XRANGE. False if `reply` is NULL. */
bool yard_entries_from_range(yard_entries *entries, struct redisReply *reply);
