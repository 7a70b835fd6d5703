#include "workers/jobs/path.h"

#include "workers/jobs/meter.h"
#include "workers/jobs/route.h"

enum { FAST_PATHS_PER_SLICE = 32 };

static bool finish_query(const yard_json *object, void *target)
{
    yard_path_item *item = target;
    item->query.has_positions = object->world != NULL;
    return yard_goal_finish(object, &item->query.goal, &item->fields);
}

#define ITEM(member) YARD_MEMBER(yard_path_item, member)

static const yard_option_row query_rows[] = {
    {"from", YARD_OPTION_CELL, ITEM(query.from), .help = "the start", .required = true,
     .unit = YARD_UNIT_POSITION, .point = ITEM(query.from_point)},
    YARD_GOAL_ROWS(yard_path_item, query.goal, fields),
    {"variation", YARD_OPTION_SEED, ITEM(query.seed), .help = "in place of the job's",
     .given = ITEM(query.varies)},
};

static const yard_option_table query_table = {"path_query", "One path to find.",
                                              sizeof(yard_path_item), YARD_ROWS(query_rows),
                                              .finish = finish_query};

static bool check_style(const yard_json *body, void *target)
{
    const yard_path_query *common = &((const yard_path_request *)target)->common;
    bool is_any_angle = common->mode == YARD_MODE_ANY_ANGLE;
    if (is_any_angle && common->turn_cost > 0)
        return yard_json_refuse(yard_json_at(body, "turn_cost"), YARD_BAD_REQUEST,
                                "any_angle paths do not count turns");
    if (is_any_angle && common->one_turn)
        return yard_json_refuse(yard_json_at(body, "one_turn"), YARD_BAD_REQUEST,
                                "any_angle paths do not heed zones of control");
    if (is_any_angle && common->output == YARD_OUTPUT_CELLS)
        return yard_json_refuse(yard_json_at(body, "output"), YARD_BAD_REQUEST,
                                "any_angle paths have points, not cells");
    return common->turn_radius == 0 || common->output == YARD_OUTPUT_SMOOTH ||
           common->mode == YARD_MODE_ANY_ANGLE ||
           yard_json_refuse(yard_json_at(body, "turn_radius"), YARD_BAD_REQUEST,
                            "it needs output: smooth");
}

#define IN(member) YARD_MEMBER(yard_path_request, common.member)

static const yard_option_row rows[] = {
    {YARD_QUERIES(query_table), .model = YARD_MEMBER(yard_path_request, common)},
    {"mode", YARD_OPTION_CHOICE, IN(mode), .help = "the kind of search",
     .choices = "fast exact any_angle", .argument = "MODE"},
    {"output", YARD_OPTION_CHOICE, IN(output), .help = "what to give",
     .choices = "waypoints cells cost smooth", .argument = "OUTPUT",
     .world_default = YARD_OUTPUT_SMOOTH},
    {"partial", YARD_OPTION_FLAG, IN(partial),
     .help = "go as near as can be if the goal is cut off"},
    {"escape", YARD_OPTION_FLAG, IN(escape),
     .help = "from a blocked start, begin at the nearest free cell"},
    {"one_turn", YARD_OPTION_FLAG, IN(one_turn), .help = "a zone of control ends the move"},
    {"max_cost", YARD_OPTION_BUDGET, IN(max_cost), .help = "give up on paths that cost more",
     .argument = "COST", .given = IN(has_budget), .unit = YARD_UNIT_LENGTH},
    {"turn_cost", YARD_OPTION_NUMBER, IN(turn_cost), .help = "what each 45° of turning counts",
     .max = YARD_MAX_TURN_COST, .argument = "COST", .unit = YARD_UNIT_LENGTH},
    {"turn_radius", YARD_OPTION_NUMBER, IN(turn_radius), .help = "round the bends of a smooth path",
     .max = YARD_MAX_TURN_RADIUS, .argument = "RADIUS", .unit = YARD_UNIT_LENGTH},
    {"variation", YARD_OPTION_SEED, IN(seed), .help = "choose among equal paths",
     .argument = "SEED", .given = IN(varies)},
};

static yard_path_item *item_at(const yard_job *job, size_t item)
{
    return (yard_path_item *)yard_job_queries(job) + item;
}

static const yard_path_query *query_at(const yard_job *job, size_t item)
{
    return &item_at(job, item)->query;
}

/* True if the hierarchy answers it alone, so that it never needs a long search. */
static bool is_plain(const yard_path_query *query)
{
    return query->mode == YARD_MODE_FAST && !query->has_budget && !query->one_turn &&
           !query->varies && query->turn_cost == 0 && query->output != YARD_OUTPUT_SMOOTH &&
           yard_goal_is_one_cell(&query->goal);
}

static void begin(yard_job *job)
{
    const yard_path_query *common = &((const yard_path_request *)job->request)->common;
    job->spec = yard_path_nav(common->mode);
    job->items_per_slice = is_plain(common) ? FAST_PATHS_PER_SLICE : 1;
    for (size_t i = 0; job->is_quick && i < job->item_count; i++)
        job->is_quick = is_plain(query_at(job, i)) && !item_at(job, i)->fields.area_name;
}

static bool check_support(yard_job *job)
{
    const yard_path_query *common = &((const yard_path_request *)job->request)->common;
    const char *reason = job->nav ? yard_path_why_unsupported(job->nav, common) : NULL;
    return !reason ||
           yard_job_refuse(job, YARD_UNSUPPORTED,
                           "mode: any_angle is not for this world and profile: %s", reason);
}

static bool prepare(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    for (size_t i = 0; i < job->item_count; i++)
        if (!yard_job_find_area(job, "queries", i, item_at(job, i)->fields.area_name,
                                &item_at(job, i)->query.goal.area))
            return false;
    return check_support(job);
}

yard_status yard_job_find_path(yard_job *job, size_t item, yard_searcher *searcher, yard_path *path)
{
    const yard_path_query *query = query_at(job, item);
    yard_status status = yard_path_find(job->nav, searcher, query, path);
    if (status == YARD_ERR_TOO_LARGE && query->turn_cost > 0 && query->mode == YARD_MODE_EXACT)
        yard_job_refuse(job, YARD_TOO_LARGE,
                        "queries[%zu]: it is too long, or has too many goals, for exact with "
                        "turn_cost; use fast",
                        item);
    else if (status == YARD_ERR_TOO_LARGE)
        yard_job_refuse(job, YARD_TOO_LARGE,
                        "queries[%zu].%s: the rims around its goals have more than %d cells, or it "
                        "covers more than %d",
                        item, query->goal.kind == YARD_GOAL_AT ? "to_area" : "within",
                        YARD_MAX_RIM_CELLS, YARD_MAX_GOAL_CELLS);
    return status;
}

static bool put_route(yard_job *job, size_t item, const yard_path *path, yard_text *out)
{
    enum { POINTS_AT_ONCE = 4096 };
    yard_route route;
    const bool ok = yard_route_open(&route, job, item, query_at(job, item), path);
    if (!path->plane_points && path->point_count <= POINTS_AT_ONCE) {
        yard_add_cells(out, "path", path->points, path->point_count);
    } else {
        yard_begin_array(out, "path");
        for (size_t i = 0; ok && i < route.count && yard_job_meter_numbers(job, 2); i++) {
            if (!path->plane_points)
                yard_add_cell(out, NULL, path->points[i]);
            else if (yard_route_given(&route, i))
                yard_add_exact_position(out, NULL, yard_route_point(&route, i));
            else
                yard_add_position(out, NULL, yard_route_point(&route, i));
        }
        yard_end_array(out);
    }
    if (ok && path->link_count > 0) {
        yard_begin_array(out, "links");
        for (size_t i = 0; i < path->link_count; i++) {
            yard_begin_object(out, NULL);
            yard_add_string(out, "name", path->links[i].name);
            yard_add_integer(out, "at", (int64_t)yard_route_link_start(&route, i));
            yard_end_object(out);
        }
        yard_end_array(out);
    }
    yard_route_close(&route);
    return ok;
}

static void put_breaches(yard_job *job, const yard_path *path, yard_text *out)
{
    yard_begin_array(out, "breaches");
    for (size_t i = 0; i < path->breach_count && yard_job_meter_numbers(job, 4); i++) {
        yard_begin_object(out, NULL);
        yard_add_string(out, "name", path->breaches[i].name);
        yard_add_cell(out, "at", path->breaches[i].at);
        yard_end_object(out);
    }
    yard_end_array(out);
}

static bool put_path(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const yard_path_query *query = query_at(job, item);
    yard_path path;
    yard_status status = yard_job_find_path(job, item, searcher, &path);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, path.is_partial ? YARD_ANSWER_PARTIAL : YARD_ANSWER_FOUND);
    yard_add_length(out, "cost", path.cost);
    if (yard_goal_has_choice(&query->goal))
        yard_add_integer(out, "goal", (int64_t)path.goal);
    if (query->output != YARD_OUTPUT_COST && !put_route(job, item, &path, out))
        return false;
    if (path.breach_count > 0)
        put_breaches(job, &path, out);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_path = {
    .options = {"path", "Finds paths.", sizeof(yard_path_request), YARD_ROWS(rows),
                .base = &yard_world_job, .finish = check_style},
    .list_name = "results",
    .has_quick_items = true,
    .begin = begin,
    .prepare = prepare,
    .put_item = put_path,
};
