#include "service/cli/commands/stress/tally.h"

#include <math.h>

enum { FINE = 1 << YARD_TALLY_FINE_BITS };

static size_t bucket_of(uint64_t latency_us)
{
    size_t shift = 0;
    while (latency_us >> shift >= 2 * FINE)
        shift++;
    return shift * FINE + (size_t)(latency_us >> shift);
}

static uint64_t top_of(size_t bucket)
{
    size_t shift = bucket < 2 * FINE ? 0 : bucket / FINE - 1;
    return ((uint64_t)(bucket - shift * FINE + 1) << shift) - 1;
}

static void add_to_row(yard_tally_row *row, uint64_t latency_us)
{
    row->ok++;
    row->buckets[bucket_of(latency_us)]++;
    if (latency_us > row->longest_us)
        row->longest_us = latency_us;
}

void yard_tally_add_success(yard_tally *tally, yard_stress_kind kind, uint64_t latency_us)
{
    add_to_row(&tally->kinds[kind], latency_us);
    add_to_row(&tally->all, latency_us);
}

void yard_tally_add_error(yard_tally *tally, yard_stress_kind kind, const char *code)
{
    tally->kinds[kind].errors++;
    tally->all.errors++;
    json_int_t count = json_integer_value(json_object_get(tally->error_counts, code));
    json_object_set_new(tally->error_counts, code, json_integer(count + 1));
}

/* The least latency that this many in a hundred did not exceed. */
static json_t *percentile_ms(const yard_tally_row *row, uint64_t percent)
{
    if (row->ok == 0)
        return json_null();
    size_t bucket = 0;
    for (uint64_t seen = row->buckets[0]; seen * 100 < row->ok * percent;)
        seen += row->buckets[++bucket];
    return json_real(fmin((double)top_of(bucket), (double)row->longest_us) / 1000);
}

static json_t *rate_of(uint64_t count, double seconds)
{
    return json_real(seconds > 0 ? round((double)count / seconds * 10) / 10 : 0);
}

static json_t *row_as_json(const yard_tally_row *row, uint64_t queries, double seconds)
{
    return json_pack("{s:I,s:I,s:o,s:o,s:o,s:o,s:o,s:o}", "ok", (json_int_t)row->ok, "errors",
                     (json_int_t)row->errors, "requests_per_s", rate_of(row->ok, seconds),
                     "queries_per_s", rate_of(queries, seconds), "p50_ms", percentile_ms(row, 50),
                     "p90_ms", percentile_ms(row, 90), "p99_ms", percentile_ms(row, 99), "max_ms",
                     percentile_ms(row, 100));
}

json_t *yard_tally_as_json(const yard_tally *tally, const yard_stress_plan *plan, double seconds)
{
    const size_t queries_in[YARD_STRESS_KINDS] = {[YARD_STRESS_PATH] = plan->batch,
                                                  [YARD_STRESS_REACH] = plan->batch,
                                                  [YARD_STRESS_FIELD] = 1};
    json_t *kinds = json_object();
    uint64_t all_queries = 0;
    for (size_t kind = 0; kind < YARD_STRESS_KINDS; kind++) {
        uint64_t queries = tally->kinds[kind].ok * queries_in[kind];
        all_queries += queries;
        if (plan->weights[kind] > 0)
            json_object_set_new(kinds, yard_stress_kind_names[kind],
                                row_as_json(&tally->kinds[kind], queries, seconds));
    }
    json_t *figures = json_pack("{s:o,s:o,s:o}", "kinds", kinds, "all",
                                row_as_json(&tally->all, all_queries, seconds), "errors",
                                json_deep_copy(tally->error_counts));
    return figures;
}
