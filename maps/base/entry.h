/* An edit or a job as a client sent it, before its body is parsed. */
#pragma once
#include "maps/base/version.h"

/* Its bytes belong to whatever it was read from. */
typedef struct {
    yard_id stream_id;
    yard_bytes client, id, body, data;
    yard_bytes stray; /* the name of the first field that is unknown or repeated */
} yard_entry;

static inline size_t yard_entry_size(const yard_entry *entry)
{
    return entry->client.size + entry->id.size + entry->body.size + entry->data.size;
}
