/* `path`. */
#include "maps/query/path/path.h"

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
        query->aim = YARD_GOAL_AWAY;
        return yard_json_needs(object, "distance") && yard_json_cell(away_from, &query->to) &&
               yard_json_distance(distance, &query->distance);
    }
    query->aim = within.value ? YARD_GOAL_WITHIN : YARD_GOAL_AT;
    return yard_json_cell(to, &query->to) &&
           yard_goals_read(to_any, &query->goals, &query->goal_count) &&
           yard_json_distance(within, &query->distance);
}

static bool read_variation(const yard_json *object, yard_path_query *query)
{
    yard_json seed = yard_json_at(object, "variation");
    query->varies |= seed.value != NULL;
    return yard_json_seed(seed, &query->seed);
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
    return yard_json_only(object, "from to to_any away_from distance within variation") &&
           read_variation(object, query) && yard_json_needs(object, "from") &&
           yard_json_cell(from, &query->from) && read_aim(object, query);
}

static bool read_style(const yard_json *body, yard_path_query *common)
{
    yard_json turn_cost = yard_json_at(body, "turn_cost");
    yard_json turn_radius = yard_json_at(body, "turn_radius");
    bool is_any_angle = common->mode == YARD_MODE_ANY_ANGLE;
    if (!yard_json_real(turn_cost, 0, YARD_MAX_TURN_COST, &common->turn_cost) ||
        !yard_json_real(turn_radius, 0, YARD_MAX_TURN_RADIUS, &common->turn_radius))
        return false;
    if (is_any_angle && common->turn_cost > 0)
        return yard_json_refuse(turn_cost, YARD_BAD_REQUEST, "any_angle paths do not count turns");
    if (is_any_angle && common->output == YARD_OUTPUT_CELLS)
        return yard_json_refuse(yard_json_at(body, "output"), YARD_BAD_REQUEST,
                                "any_angle paths have points, not cells");
    if (!yard_path_allows_its_radius(common))
        return yard_json_refuse(turn_radius, YARD_BAD_REQUEST, "it needs output: smooth");
    return read_variation(body, common);
}

static bool read_path(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    yard_path_query *common = &asked->common;
    int output = YARD_OUTPUT_WAYPOINTS;
    if (!yard_job_read_mode(job, body, "fast exact any_angle", &common->mode) ||
        !yard_json_choice(yard_json_at(body, "output"), "waypoints cells cost smooth", &output) ||
        !yard_json_flag(yard_json_at(body, "partial"), &common->partial) ||
        !yard_json_flag(yard_json_at(body, "escape"), &common->escape) ||
        !yard_json_budget(yard_json_at(body, "max_cost"), &common->max_cost))
        return false;
    common->output = (yard_output)output;
    if (!read_style(body, common))
        return false;
    common->has_budget = yard_json_at(body, "max_cost").value != NULL;
    asked->is_plain = common->mode == YARD_MODE_FAST && !common->has_budget && !common->varies &&
                      common->turn_cost == 0 && common->output != YARD_OUTPUT_SMOOTH;
    job->items_per_slice = asked->is_plain ? FAST_PATHS_PER_SLICE : 1;
    return yard_job_read_queries(job, body, sizeof *common, read_query);
}

static bool check_ground(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    const yard_path_query *common = &((const request *)job->request)->common;
    const char *obstacle = job->nav ? yard_path_why_unsupported(job->nav, common) : NULL;
    return !obstacle ||
           yard_job_refuse(job, YARD_UNSUPPORTED, "%s is not for this world and profile: %s",
                           common->mode == YARD_MODE_ANY_ANGLE ? "mode: any_angle"
                                                               : "output: smooth",
                           obstacle);
}

static void put_links(const yard_path *path, yard_text *out)
{
    for (size_t i = 0; i < path->link_count; i++) {
        yard_put(out, i ? ",{\"name\":" : ",\"links\":[{\"name\":");
        yard_put_string(out, yard_bytes_of(path->links[i].name));
        yard_put(out, ",\"at\":");
        yard_put_integer(out, (int64_t)path->links[i].at);
        yard_put(out, i + 1 < path->link_count ? "}" : "}]");
    }
}

static bool put_path(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const yard_path_query *query = (const yard_path_query *)job->queries + item;
    yard_path path;
    yard_status status = yard_path_find(job->nav, searcher, query, &path);
    if (status == YARD_ERR_TOO_LARGE && query->turn_cost > 0 && query->mode == YARD_MODE_EXACT)
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "queries[%zu]: it is too long, or has too many goals, for exact "
                               "with turn_cost; use fast",
                               item);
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
        yard_put_integer(out, (int64_t)path.goal);
    }
    if (query->output != YARD_OUTPUT_COST) {
        yard_put(out, ",\"path\":");
        if (path.plane_points)
            yard_put_points(out, path.plane_points, path.point_count);
        else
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
    .fields =
        YARD_ANY_JOB " queries mode output partial escape max_cost turn_cost turn_radius variation",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_path,
    .prepare = check_ground,
    .put_item = put_path,
    .is_quick = is_quick,
    .release = release,
};
