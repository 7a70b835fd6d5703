/* Counts and latencies of a run, in constant memory. */
#pragma once
#include <jansson.h>

#include "service/cli/commands/stress/plan.h"

/* Each doubling of latency has 128 buckets, so a percentile is less than 1% over the truth. */
enum { YARD_TALLY_FINE_BITS = 7, YARD_TALLY_BUCKETS = 64 << YARD_TALLY_FINE_BITS };

typedef struct {
    uint64_t ok, errors, longest_us;
    uint64_t buckets[YARD_TALLY_BUCKETS]; /* of the requests that were ok */
} yard_tally_row;

typedef struct {
    yard_tally_row kinds[YARD_STRESS_KINDS], all;
    json_t *error_counts; /* an object, by code; its owner creates and frees it */
} yard_tally;

void yard_tally_add_success(yard_tally *tally, yard_stress_kind kind, uint64_t latency_us);
void yard_tally_add_error(yard_tally *tally, yard_stress_kind kind, const char *code);

/* The report's `kinds`, `all` and `errors`, in an object that the caller owns. */
json_t *yard_tally_as_json(const yard_tally *tally, const yard_stress_plan *plan, double seconds);
