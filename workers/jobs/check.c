/* `check`: whether stored paths can still be walked. */
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

enum { CHECKS_PER_SLICE = 256, MAX_POINTS = 100000 };

typedef struct {
    yard_cell *points;
    size_t count;
} stored_path;

static bool read_query(yard_job *job, const yard_json *query, void *item)
{
    (void)job;
    stored_path *path = item;
    yard_json points = yard_json_at(query, "path");
    return yard_json_only(query, "path") && yard_json_needs(query, "path") &&
           yard_json_cells(points, MAX_POINTS, &path->points, &path->count) &&
           (path->count > 0 ||
            yard_json_refuse(points, YARD_BAD_REQUEST, "expected at least one cell"));
}

static bool read_check(yard_job *job, const yard_json *body)
{
    job->items_per_slice = CHECKS_PER_SLICE;
    return yard_job_read_queries(job, body, sizeof(stored_path), read_query);
}

static bool put_check(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const stored_path *path = (const stored_path *)job->queries + item;
    bool is_inside = true;
    for (size_t i = 0; i < path->count; i++)
        is_inside &= yard_rect_holds(yard_snapshot_bounds(job->world.snapshot), path->points[i]);
    yard_put_status(out, is_inside ? YARD_OK : YARD_OUT_OF_BOUNDS);
    size_t broken_at;
    double cost;
    if (yard_path_is_valid(job->nav, path->points, path->count, &broken_at, &cost)) {
        yard_put(out, ",\"valid\":true,\"cost\":");
        yard_put_cost(out, cost);
    } else {
        yard_put(out, ",\"valid\":false,\"broken_at\":");
        yard_put_integer(out, (int64_t)broken_at);
    }
    yard_put(out, "}");
    return true;
}

static void release(yard_job *job)
{
    for (size_t i = 0; i < job->item_count; i++)
        free(((stored_path *)job->queries)[i].points);
}

const yard_op yard_op_check = {.name = "check",
                               YARD_PLAIN_BATCH,
                               .read = read_check,
                               .put_item = put_check,
                               .release = release};
