/* A worker's metrics, in Prometheus's text format. */
#pragma once
#include <stdio.h>

#include "workers/runtime/partition.h"

/* There must be at least one partition. */
void yard_metrics_write(yard_partition *partitions, size_t count, FILE *out);
