/* `path` and `reach`: batches of queries from one cell to another. */
#include <stdlib.h>

#include "workers/jobs/op.h"

/* About a millisecond of work each. */
enum { FAST_PATHS_PER_SLICE = 32, REACHES_PER_SLICE = 4096 };
enum { QUICK_QUERIES = 2 };

typedef struct {
    yard_cell from, to;
} pair;

typedef struct {
    pair *pairs;
    yard_mode mode;
    yard_output output;
} request;

static bool read_pairs(yard_job *job, const yard_json *body, const char *not_built)
{
    request *asked = job->request;
    yard_json queries = yard_json_at(body, "queries");
    if (!yard_json_list(queries, YARD_MAX_QUERIES, &job->item_count))
        return false;
    asked->pairs = calloc(job->item_count + 1, sizeof *asked->pairs);
    if (!asked->pairs)
        return yard_refuse_for_memory(body->fault);
    for (size_t i = 0; i < job->item_count; i++) {
        yard_json query = yard_json_item(&queries, i);
        if (!yard_json_only(&query, "from to", not_built) || !yard_json_needs(&query, "from to") ||
            !yard_json_cell(yard_json_at(&query, "from"), &asked->pairs[i].from) ||
            !yard_json_cell(yard_json_at(&query, "to"), &asked->pairs[i].to))
            return false;
    }
    return true;
}

static bool is_quick(const yard_job *job)
{
    const request *asked = job->request;
    return job->item_count <= QUICK_QUERIES && asked->mode == YARD_MODE_FAST;
}

static void release(void *asked)
{
    free(((request *)asked)->pairs);
}

static bool read_path(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    int output = YARD_OUTPUT_WAYPOINTS;
    if (!yard_job_read_mode(job, body, "any_angle", &asked->mode) ||
        !yard_json_choice(yard_json_at(body, "output"), "waypoints cells cost", "smooth", &output))
        return false;
    asked->output = (yard_output)output;
    job->items_per_slice = asked->mode == YARD_MODE_FAST ? FAST_PATHS_PER_SLICE : 1;
    return read_pairs(job, body, "to_any away_from distance within variation");
}

static bool put_path(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    yard_path_query query = {asked->pairs[item].from, asked->pairs[item].to, asked->mode,
                             asked->output};
    yard_path path;
    yard_status status = yard_path_find(job->view, searcher, &query, &path);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_put(out, "{\"status\":\"found\",\"cost\":");
    yard_put_cost(out, path.cost);
    if (asked->output != YARD_OUTPUT_COST) {
        yard_put(out, ",\"path\":");
        yard_put_cells(out, path.points, path.point_count);
    }
    yard_put(out, "}");
    return true;
}

const yard_op yard_op_path = {
    .name = "path",
    .fields = YARD_ANY_JOB " queries mode output",
    .not_built = "partial escape turn_cost turn_radius max_cost variation",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_path,
    .put_item = put_path,
    .is_quick = is_quick,
    .release = release,
};

static bool read_reach(yard_job *job, const yard_json *body)
{
    job->needs_view = true;
    job->depth = YARD_VIEW_REGIONS;
    job->items_per_slice = REACHES_PER_SLICE;
    return read_pairs(job, body, "");
}

static bool put_reach(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const pair *ends = &((const request *)job->request)->pairs[item];
    yard_status status = yard_view_reach(job->view, ends->from, ends->to);
    if (status == YARD_OUT_OF_BOUNDS)
        return yard_job_put_status(job, status, out);
    yard_put(out, status == YARD_OK ? "{\"status\":\"ok\",\"reachable\":true}"
                                    : "{\"status\":\"ok\",\"reachable\":false}");
    return true;
}

const yard_op yard_op_reach = {
    .name = "reach",
    .fields = YARD_ANY_JOB " queries",
    .not_built = "",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_reach,
    .put_item = put_reach,
    .is_quick = is_quick,
    .release = release,
};
