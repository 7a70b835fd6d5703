/* Adding a batch of requests to their streams, all or none, and telling a request that Redis will
 * never take from a Redis that takes nothing for now. */
#pragma once
#include "sdk/client/channel.h"

enum {
    YARD_MAX_BATCH = 256, /* requests */
    /* A larger request goes alone. */
    YARD_LARGE_REQUEST_BYTES = 1 << 18,
    /* With one more request, a batch stays under 1 MB, the lowest limit that Redis can be given. */
    YARD_BATCH_BYTES = 1 << 19,
};

typedef struct {
    yard_client_request *requests[YARD_MAX_BATCH];
    size_t count, bytes;
    bool has_edit;
} yard_batch;

/* Each request ends up sent, failed, or still unsent with the connection closed. */
void yard_transact(yard_channel *channel, const yard_batch *batch, uint64_t now_ms);
