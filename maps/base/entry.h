/* An edit or a job as a client sent it, before its body is parsed. */
#pragma once
#include "maps/base/version.h"

/* Its bytes belong to whatever it was read from. */
typedef struct {
    yard_id stream_id;
    yard_bytes client, id, body, data;
    yard_bytes stray;      /* the name of the first field that is unknown or repeated */
    size_t withheld_bytes; /* of fields that were too large to fetch, and are absent */
} yard_entry;

static inline size_t yard_entry_size(const yard_entry *entry)
{
    return entry->client.size + entry->id.size + entry->body.size + entry->data.size;
}

/* The `id` of an edit that creates a world from a worker's settings. It has no client. */
#define YARD_CONFIGURED_ID "configured"

/* The C client replays lost edits and sets `after` without the game's knowledge, so neither is a
 * sign that the game has dealt with a loss. Its name begins with the first of these, and the `id`
 * of a replayed edit with the second. */
#define YARD_REPLAYING_CLIENT "libpathyard"
#define YARD_REPLAY_ID "replay:"
