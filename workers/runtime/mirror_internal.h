/* For the replica sync's own two files. Each call needs its lock. */
#pragma once
#include "workers/runtime/sync/replica_sync.h"

enum { YARD_SHORTEST_PAGE = 2 };

/* These log why, and return false. The first two halt the replica sync. */
bool yard_replica_sync_stop(yard_replica_sync *replica_sync, const char *at, const char *why);
bool yard_replica_sync_stop_for_memory(yard_replica_sync *replica_sync, const char *at);
bool yard_replica_sync_end_generation(yard_replica_sync *replica_sync, const char *why);

/* Applies every edit that Redis has. */
bool yard_replica_sync_read_to_end(yard_replica_sync *replica_sync, yard_attachment *attachment);
