/* `path`. */
#include <stdlib.h>

#include "workers/jobs/op.h"

enum { FAST_PATHS_PER_SLICE = 32 }; /* about a millisecond of work */

typedef struct {
    yard_path_query common;
    bool is_plain; /* no query can need a long search */
} request;

static bool read_aim(const yard_json *object, yard_path_query *query)
{
    yard_json to = yard_json_at(object, "to");
    yard_json to_any = yard_json_at(object, "to_any");
    yard_json away_from = yard_json_at(object, "away_from");
    yard_json within = yard_json_at(object, "within");
    yard_json distance = yard_json_at(object, "distance");
    int aims = (to.value != NULL) + (to_any.value != NULL) + (away_from.value != NULL);
    if (aims == 0)
        return yard_json_refuse(to, YARD_BAD_REQUEST, "missing; or give to_any or away_from");
    if (aims > 1)
        return yard_json_refuse(*object, YARD_BAD_REQUEST,
                                "expected only one of to, to_any and away_from");
    if (away_from.value ? within.value : distance.value)
        return yard_json_refuse(*object, YARD_BAD_REQUEST,
                                "away_from takes a distance, and only to and to_any take within");
    if (away_from.value) {
        query->aim = YARD_AIM_AWAY;
        return yard_json_needs(object, "distance") && yard_json_cell(away_from, &query->to) &&
               yard_json_distance(distance, &query->distance);
    }
    query->aim = within.value ? YARD_AIM_WITHIN : YARD_AIM_AT;
    return yard_json_cell(to, &query->to) &&
           yard_goals_read(to_any, &query->goals, &query->goal_count) &&
           yard_json_distance(within, &query->distance);
}

static bool read_query(yard_job *job, const yard_json *object, void *item)
{
    request *asked = job->request;
    yard_path_query *query = item;
    *query = asked->common;
    yard_json from = yard_json_at(object, "from");
    yard_json to = yard_json_at(object, "to");
    if (from.value && to.value && json_object_size(object->value) == 2)
        return yard_json_cell(from, &query->from) && yard_json_cell(to, &query->to);
    asked->is_plain = false;
    return yard_json_only(object, "from to to_any away_from distance within", "variation") &&
           yard_json_needs(object, "from") && yard_json_cell(from, &query->from) &&
           read_aim(object, query);
}

static bool read_path(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    yard_path_query *common = &asked->common;
    int output = YARD_OUTPUT_WAYPOINTS;
    if (!yard_job_read_mode(job, body, "any_angle", &common->mode) ||
        !yard_json_choice(yard_json_at(body, "output"), "waypoints cells cost", "smooth",
                          &output) ||
        !yard_json_flag(yard_json_at(body, "partial"), &common->partial) ||
        !yard_json_flag(yard_json_at(body, "escape"), &common->escape) ||
        !yard_json_budget(yard_json_at(body, "max_cost"), &common->max_cost))
        return false;
    common->output = (yard_output)output;
    common->has_budget = yard_json_at(body, "max_cost").value != NULL;
    asked->is_plain = common->mode == YARD_MODE_FAST && !common->has_budget;
    job->items_per_slice = asked->is_plain ? FAST_PATHS_PER_SLICE : 1;
    return yard_job_read_queries(job, body, sizeof *common, read_query);
}

static void put_links(const yard_path *path, yard_text *out)
{
    for (size_t i = 0; i < path->link_count; i++) {
        yard_put(out, i ? ",{\"name\":" : ",\"links\":[{\"name\":");
        yard_put_string(out, yard_bytes_of(path->links[i].name));
        yard_put(out, ",\"at\":");
        yard_put_whole(out, (int64_t)path->links[i].at);
        yard_put(out, i + 1 < path->link_count ? "}" : "}]");
    }
}

static bool put_path(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const yard_path_query *query = (const yard_path_query *)job->queries + item;
    yard_path path;
    yard_status status = yard_path_find(job->view, searcher, query, &path);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(
            job, YARD_TOO_LARGE,
            "queries[%zu].within: the rims around its goals have more than %d cells", item,
            YARD_MAX_RIM_CELLS);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_put(out, path.is_partial ? "{\"status\":\"partial\",\"cost\":"
                                  : "{\"status\":\"found\",\"cost\":");
    yard_put_cost(out, path.cost);
    if (query->goals) {
        yard_put(out, ",\"goal\":");
        yard_put_whole(out, (int64_t)path.goal);
    }
    if (query->output != YARD_OUTPUT_COST) {
        yard_put(out, ",\"path\":");
        yard_put_cells(out, path.points, path.point_count);
        put_links(&path, out);
    }
    yard_put(out, "}");
    return true;
}

static bool is_quick(const yard_job *job)
{
    return yard_job_has_few_queries(job) && ((const request *)job->request)->is_plain;
}

static void release(yard_job *job)
{
    for (size_t i = 0; i < job->item_count; i++)
        free((void *)((yard_path_query *)job->queries)[i].goals);
}

const yard_op yard_op_path = {
    .name = "path",
    .fields = YARD_ANY_JOB " queries mode output partial escape max_cost",
    .not_built = "turn_cost turn_radius variation",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_path,
    .put_item = put_path,
    .is_quick = is_quick,
    .release = release,
};
