/* How a worker describes itself in Redis, for `pathyard status`. */
#pragma once
#include "workers/runtime/partition.h"

enum { YARD_DESCRIPTION_SIZE = 8192 };

/* Writes a JSON object. It allocates nothing, so a worker that is short of memory still beats. */
void yard_describe_worker(yard_partition *partition, yard_replica_summary replica,
                          char json[YARD_DESCRIPTION_SIZE]);
