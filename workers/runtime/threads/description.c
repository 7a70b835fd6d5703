#include "workers/runtime/threads/description.h"

#include <inttypes.h>
#include <stdio.h>

/* None of its texts needs escaping. */
void yard_describe_worker(yard_partition *partition, yard_replica_summary replica,
                          char json[YARD_DESCRIPTION_SIZE])
{
    char last_edit[YARD_ID_TEXT_SIZE];
    const char *state = partition->phase == YARD_SERVING ? "serving" : "draining";
    snprintf(json, YARD_DESCRIPTION_SIZE,
             "{\"release\":\"" PATHYARD_VERSION "\",\"state\":\"%s\",\"threads\":%u,"
             "\"jobs_in_hand\":%zu,\"jobs_done\":%" PRIu64 ",\"cache_bytes\":%zu,"
             "\"worlds\":%zu,\"last_edit\":\"%s\"}",
             partition->replica_sync.halted ? "stopped" : state,
             yard_pool_read_stats(partition->pool).threads,
             yard_outbox_holding(&partition->outbox, 0).total,
             yard_counters_jobs(&partition->counters),
             yard_cache_read_stats(partition->site.cache).bytes, replica.world_count,
             yard_id_format(replica.last, last_edit));
}
