/* What a worker has found out about how its Redis is set up, since managed services forbid CONFIG.
 * Zeroed, it knows nothing. Every call is safe from any thread. */
#pragma once
#include <stdatomic.h>

#include "queue/connection.h"
#include "workers/protocol/fault.h"

/* Redis's limits on a request cannot be set below 1 MiB. This leaves room for keys and framing. */
enum { YARD_SAFE_PAYLOAD_BYTES = 512 << 10 };

typedef struct {
    atomic_bool evicts_volatile;              /* so replies and fields must have no TTL */
    _Atomic uint64_t max_memory, used_memory; /* bytes; the first is 0 for no limit */
    _Atomic uint64_t added_bytes;             /* since those were read */
    /* The size of a payload that was refused lately, which saves sending more like it. */
    _Atomic uint64_t refused_bytes, refused_until_ms;
    /* The partition's unread replies when they were last counted, and how many clients have lost
     * theirs to this worker's evictions. */
    _Atomic uint64_t unread_bytes, clients_cut_off;
} yard_redis_limits;

/* Reads the eviction policy, and how much memory Redis has and uses. */
bool yard_redis_limits_read(yard_redis_limits *limits, yard_connection *connection);

/* Counts bytes that go into Redis, and reads its memory again if enough have to matter. */
bool yard_redis_limits_note_growth(yard_redis_limits *limits, yard_connection *connection,
                                   uint64_t bytes);

/* False, with `too_large`, if a payload of this size is known to be over the request limit. `what`
 * names it, such as "reply". */
bool yard_redis_limits_check(const yard_redis_limits *limits, uint64_t bytes, const char *what,
                             yard_fault *fault);

/* Call it when a request that holds one payload has failed. Redis may refuse a large one by just
 * closing the connection, so that counts as a refusal once it has happened a few times in a row,
 * each time after Redis had answered smaller requests. `hang_ups` is that payload's count, from 0.
 * True if Redis has refused the payload, or may have. */
bool yard_redis_limits_note_failure(yard_redis_limits *limits, const yard_connection *connection,
                                    uint64_t bytes, unsigned *hang_ups);
