/* A partition has one blocking read, which the consumer of `jobs` makes. While the consumer of
 * `bulk` has nothing to do, it rests, and that read includes its stream. It is recalled when more
 * comes than the pool has room for, and then reads for itself, without blocking, until it finds
 * nothing. */
#pragma once
#include "workers/runtime/roles/intake.h"

/* For the consumer of `jobs`. */

/* Before each blocking read. True if that is to include `bulk`. */
bool yard_shared_read_begin(yard_role *role);

/* There will be no blocking read for a while. If one `has_failed`, a wake-up may have been lost. */
void yard_shared_read_suspend(yard_partition *partition, bool has_failed);

void yard_shared_read_recall_bulk(yard_partition *partition);

/* For the consumer of `bulk`. */

/* At the start of a round. True if it was recalled, so that jobs may have been set aside. */
bool yard_shared_read_resume_bulk(yard_partition *partition);

/* In its last round: ends the blocking read, so that stopping need not wait for it. */
void yard_shared_read_end(const yard_intake *intake);

/* When its stream is empty and no client waits. It rests at most until `until_ms`, by
 * yard_clock_ms. False if the connection failed. */
bool yard_shared_read_rest_bulk(const yard_intake *intake, uint64_t until_ms);
