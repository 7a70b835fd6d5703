/* Attaches a connection to a replica sync. If Redis is not the one that the replica came from,
 * this first loads the replica afresh, from the checkpoint and the edits after it. */
#pragma once
#include "workers/runtime/sync/replica_sync.h"

/* Opens the connection if need be, and puts it in the current generation. False if the connection
 * failed, the generation ended, the replica sync halted, or this Redis is not safe to serve from.
 */
bool yard_replica_sync_attach(yard_replica_sync *self, yard_attachment *attachment);
