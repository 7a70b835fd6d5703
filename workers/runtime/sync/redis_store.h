/* The store of a partition's flow fields in Redis. Search threads borrow its connections. */
#pragma once
#include "queue/sockets.h"
#include "workers/jobs/store.h"
#include "workers/runtime/base/redis_limits.h"
#include "workers/runtime/sync/replica_sync.h"

typedef struct {
    yard_store store;
    yard_replica_sync *replica_sync;
    yard_redis_limits *limits;
    const yard_url *url;
    yard_sockets *sockets;
    uint32_t timeout_ms;
    pthread_mutex_t lock;
    YARD_ARRAY(yard_attachment) spare;
} yard_redis_store;

void yard_redis_store_init(yard_redis_store *store, yard_replica_sync *replica_sync,
                           yard_redis_limits *limits, const yard_url *url, yard_sockets *sockets,
                           uint32_t timeout_ms);
void yard_redis_store_destroy(yard_redis_store *store);
