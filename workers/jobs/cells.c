/* `nearest` and `random`: a cell for each query. */
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

enum { SPOTS_PER_SLICE = 256 };

typedef struct {
    yard_cell at, from;
    bool has_from;
    double radius;
    uint64_t seed;
} spot_query;

static bool read_nearest(yard_job *job, const yard_json *query, void *item)
{
    (void)job;
    spot_query *spot = item;
    yard_json from = yard_json_at(query, "reachable_from");
    spot->has_from = from.value != NULL;
    return yard_json_only(query, "at reachable_from") && yard_json_needs(query, "at") &&
           yard_json_cell(yard_json_at(query, "at"), &spot->at) &&
           yard_json_cell(from, &spot->from);
}

static bool read_random(yard_job *job, const yard_json *query, void *item)
{
    (void)job;
    spot_query *spot = item;
    spot->radius = YARD_MAX_COORDINATE;
    return yard_json_only(query, "from radius seed") && yard_json_needs(query, "from") &&
           yard_json_cell(yard_json_at(query, "from"), &spot->from) &&
           yard_json_distance(yard_json_at(query, "radius"), &spot->radius) &&
           yard_json_seed(yard_json_at(query, "seed"), &spot->seed);
}

static bool read_spots(yard_job *job, const yard_json *body)
{
    job->items_per_slice = SPOTS_PER_SLICE;
    return yard_job_read_queries(job, body, sizeof(spot_query),
                                 job->op == &yard_op_nearest ? read_nearest : read_random);
}

static bool put_spot(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const spot_query *spot = (const spot_query *)job->queries + item;
    yard_cell cell;
    yard_status status =
        job->op == &yard_op_nearest
            ? yard_nearest_cell(job->nav, searcher, spot->at, spot->has_from ? &spot->from : NULL,
                                &cell)
            : yard_random_cell(job->nav, spot->from, spot->radius, spot->seed, &cell);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_put(out, "{\"status\":\"ok\",\"cell\":");
    yard_put_cell(out, cell);
    yard_put(out, "}");
    return true;
}

const yard_op yard_op_nearest = {
    .name = "nearest", YARD_PLAIN_BATCH, .read = read_spots, .put_item = put_spot};
const yard_op yard_op_random = {
    .name = "random", YARD_PLAIN_BATCH, .read = read_spots, .put_item = put_spot};
