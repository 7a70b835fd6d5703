/* `check`: whether stored paths can still be walked. */
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

enum { CHECKS_PER_SLICE = 256, MAX_POINTS = 100000 };

typedef struct {
    yard_absolute_cell *points;
    size_t count;
} stored_path;

static const yard_option_row query_rows[] = {
    {"path", YARD_OPTION_CELLS, YARD_MEMBER(stored_path, points), .help = "its cells or waypoints",
     .min = 1, .max = MAX_POINTS, .required = true, .count = YARD_MEMBER(stored_path, count)},
};

static const yard_option_table query_table = {"check_query", "One path to check.",
                                              sizeof(stored_path), YARD_ROWS(query_rows)};

static bool put_check(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const stored_path *path = (const stored_path *)yard_job_queries(job) + item;
    bool is_inside = true;
    for (size_t i = 0; i < path->count; i++)
        is_inside &= yard_bounds_hold(yard_snapshot_bounds(job->world.snapshot), path->points[i]);
    yard_begin_result(out, is_inside ? YARD_ANSWER_OK : YARD_ANSWER_OUT_OF_BOUNDS);
    size_t broken_at;
    double cost;
    bool is_valid =
        yard_path_is_valid(job->nav, path->points, path->count, &broken_at, &cost, job->spec.stop);
    if (!is_valid && !yard_job_may_go_on(job))
        return false;
    yard_add_flag(out, "valid", is_valid);
    if (is_valid)
        yard_add_number(out, "cost", cost);
    else
        yard_add_integer(out, "broken_at", (int64_t)broken_at);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_check = {
    YARD_PLAIN_BATCH("check", "Says whether paths can still be walked.", query_table),
    .items_per_slice = CHECKS_PER_SLICE, .put_item = put_check};
