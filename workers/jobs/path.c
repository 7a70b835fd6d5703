#include "workers/jobs/path.h"

enum { FAST_PATHS_PER_SLICE = 32 };

static bool finish_query(const yard_json *object, void *target)
{
    yard_path_item *item = target;
    int goals = item->has_to + (item->query.goals != NULL) + item->has_away_from;
    if (goals == 0)
        return yard_json_refuse(yard_json_at(object, "to"), YARD_BAD_REQUEST,
                                "missing; or give to_any or away_from");
    if (goals > 1)
        return yard_json_refuse(*object, YARD_BAD_REQUEST,
                                "expected only one of to, to_any and away_from");
    if (item->has_away_from ? item->has_within : item->has_distance)
        return yard_json_refuse(*object, YARD_BAD_REQUEST,
                                "away_from takes a distance, and only to and to_any take within");
    item->query.goal_kind = item->has_away_from ? YARD_GOAL_AWAY
                            : item->has_within  ? YARD_GOAL_WITHIN
                                                : YARD_GOAL_AT;
    return item->has_away_from == item->has_distance ||
           yard_json_refuse(yard_json_at(object, "distance"), YARD_BAD_REQUEST, "missing");
}

#define ITEM(member) YARD_MEMBER(yard_path_item, member)

static const yard_option_row query_rows[] = {
    {"from", YARD_OPTION_CELL, ITEM(query.from), .help = "the start", .required = true},
    {"to", YARD_OPTION_CELL, ITEM(query.to), .help = "the goal", .given = ITEM(has_to)},
    {"to_any", YARD_OPTION_CELLS, ITEM(query.goals), .help = "end on the cheapest of these",
     .min = 1, .max = YARD_MAX_GOALS, .count = ITEM(query.goal_count)},
    {"away_from", YARD_OPTION_CELL, ITEM(query.to), .help = "a cell to get away from",
     .given = ITEM(has_away_from)},
    {"distance", YARD_OPTION_NUMBER, ITEM(query.distance), .help = "how far away to get",
     .max = YARD_MAX_COORDINATE, .given = ITEM(has_distance)},
    {"within", YARD_OPTION_NUMBER, ITEM(query.distance), .help = "stop this near the goal",
     .max = YARD_MAX_COORDINATE, .argument = "DISTANCE", .given = ITEM(has_within)},
    {"variation", YARD_OPTION_SEED, ITEM(query.seed), .help = "in place of the job's",
     .given = ITEM(query.varies)},
};

const yard_option_table yard_path_item_table = {"path_query", "One path to find.",
                                                sizeof(yard_path_item), YARD_ROWS(query_rows),
                                                .finish = finish_query};

static bool check_style(const yard_json *body, void *target)
{
    const yard_path_query *common = &((const yard_path_request *)target)->common;
    bool is_any_angle = common->mode == YARD_MODE_ANY_ANGLE;
    if (is_any_angle && common->turn_cost > 0)
        return yard_json_refuse(yard_json_at(body, "turn_cost"), YARD_BAD_REQUEST,
                                "any_angle paths do not count turns");
    if (is_any_angle && common->output == YARD_OUTPUT_CELLS)
        return yard_json_refuse(yard_json_at(body, "output"), YARD_BAD_REQUEST,
                                "any_angle paths have points, not cells");
    return yard_path_allows_its_radius(common) ||
           yard_json_refuse(yard_json_at(body, "turn_radius"), YARD_BAD_REQUEST,
                            "it needs output: smooth");
}

#define IN(member) YARD_MEMBER(yard_path_request, common.member)

static const yard_option_row rows[] = {
    {YARD_QUERIES(yard_path_item_table), .model = YARD_MEMBER(yard_path_request, common)},
    {"mode", YARD_OPTION_CHOICE, IN(mode), .help = "the kind of search",
     .choices = "fast exact any_angle", .argument = "MODE"},
    {"output", YARD_OPTION_CHOICE, IN(output), .help = "what to give",
     .choices = "waypoints cells cost smooth", .argument = "OUTPUT"},
    {"partial", YARD_OPTION_FLAG, IN(partial),
     .help = "go as near as can be if the goal is cut off"},
    {"escape", YARD_OPTION_FLAG, IN(escape),
     .help = "from a blocked start, begin at the nearest free cell"},
    {"max_cost", YARD_OPTION_BUDGET, IN(max_cost), .help = "give up on paths that cost more",
     .argument = "COST", .given = IN(has_budget)},
    {"turn_cost", YARD_OPTION_NUMBER, IN(turn_cost), .help = "what each 45° of turning counts",
     .max = YARD_MAX_TURN_COST, .argument = "COST"},
    {"turn_radius", YARD_OPTION_NUMBER, IN(turn_radius), .help = "round the bends of a smooth path",
     .max = YARD_MAX_TURN_RADIUS, .argument = "CELLS"},
    {"variation", YARD_OPTION_SEED, IN(seed), .help = "choose among equal paths",
     .argument = "SEED", .given = IN(varies)},
};

static const yard_path_query *query_at(const yard_job *job, size_t item)
{
    return &((const yard_path_item *)yard_job_queries(job))[item].query;
}

/* Whether it cannot need a long search. */
static bool is_plain(const yard_path_query *query)
{
    return query->mode == YARD_MODE_FAST && !query->has_budget && !query->varies &&
           query->turn_cost == 0 && query->output != YARD_OUTPUT_SMOOTH && !query->goals &&
           query->goal_kind == YARD_GOAL_AT;
}

static void begin(yard_job *job)
{
    const yard_path_query *common = &((const yard_path_request *)job->request)->common;
    yard_job_begin_batch(job);
    job->spec = yard_path_nav(common->mode);
    job->items_per_slice = is_plain(common) ? FAST_PATHS_PER_SLICE : 1;
}

static bool is_quick(const yard_job *job)
{
    bool quick = yard_job_has_few_queries(job);
    for (size_t i = 0; quick && i < job->item_count; i++)
        quick = is_plain(query_at(job, i));
    return quick;
}

bool yard_path_check_support(const yard_nav_data *nav, const yard_path_query *query,
                             yard_fault *fault)
{
    const char *reason = yard_path_why_unsupported(nav, query);
    return !reason ||
           yard_refuse(fault, YARD_UNSUPPORTED, "%s is not for this world and profile: %s",
                       query->mode == YARD_MODE_ANY_ANGLE ? "mode: any_angle" : "output: smooth",
                       reason);
}

static bool check_support(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    yard_fault fault;
    return !job->nav || yard_path_check_support(job->nav, query_at(job, 0), &fault) ||
           yard_job_fail(job, &fault);
}

bool yard_path_refuse_size(const yard_path_query *query, yard_json place)
{
    if (query->turn_cost > 0 && query->mode == YARD_MODE_EXACT)
        return yard_json_refuse(
            place, YARD_TOO_LARGE,
            "it is too long, or has too many goals, for exact with turn_cost; use fast");
    return yard_json_refuse(yard_json_at(&place, "within"), YARD_TOO_LARGE,
                            "the rims around its goals have more than %d cells",
                            YARD_MAX_RIM_CELLS);
}

static void put_route(const yard_path *path, yard_text *out)
{
    if (path->plane_points)
        yard_add_points(out, "path", path->plane_points, path->point_count);
    else
        yard_add_cells(out, "path", path->points, path->point_count);
    if (path->link_count == 0)
        return;
    yard_begin_array(out, "links");
    for (size_t i = 0; i < path->link_count; i++) {
        yard_begin_object(out, NULL);
        yard_add_string(out, "name", path->links[i].name);
        yard_add_integer(out, "at", (int64_t)path->links[i].at);
        yard_end_object(out);
    }
    yard_end_array(out);
}

static bool put_path(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const yard_path_query *query = query_at(job, item);
    yard_path path;
    yard_status status = yard_path_find(job->nav, searcher, query, &path);
    if (status == YARD_ERR_TOO_LARGE) {
        yard_fault fault;
        yard_json body = {.fault = &fault};
        yard_json list = yard_json_at(&body, "queries");
        yard_path_refuse_size(query, yard_json_item(&list, item));
        return yard_job_fail(job, &fault);
    }
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, path.is_partial ? YARD_ANSWER_PARTIAL : YARD_ANSWER_FOUND);
    yard_add_number(out, "cost", path.cost);
    if (query->goals)
        yard_add_integer(out, "goal", (int64_t)path.goal);
    if (query->output != YARD_OUTPUT_COST)
        put_route(&path, out);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_path = {
    .options = {"path", "Finds paths.", sizeof(yard_path_request), YARD_ROWS(rows),
                .base = &yard_world_job, .finish = check_style},
    .list_name = "results",
    .begin = begin,
    .is_quick = is_quick,
    .prepare = check_support,
    .put_item = put_path,
};
