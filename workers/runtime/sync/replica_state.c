#include "workers/runtime/sync/replica_state.h"

bool yard_replica_sync_stop(yard_replica_sync *self, const char *at, const char *why)
{
    yard_log(self->logger, YARD_LOG_ERROR, "stopped serving", "partition", self->partition, "at",
             at, "cause", why, NULL);
    self->halted = true;
    return false;
}

bool yard_replica_sync_stop_for_memory(yard_replica_sync *self, const char *at)
{
    return yard_replica_sync_stop(self, at, "the worker ran out of memory");
}

bool yard_replica_sync_end_generation(yard_replica_sync *self, const char *why)
{
    if (self->is_loaded)
        yard_log(self->logger, YARD_LOG_WARN, "reloading", "partition", self->partition, "cause",
                 why, NULL);
    self->is_loaded = false;
    self->generation++;
    return false;
}
