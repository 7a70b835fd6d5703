#include "workers/jobs/goal.h"

#include <stdio.h>

static bool check_bias(const yard_json *query, const yard_goal *goal, size_t count, bool is_away)
{
    if (!goal->bias)
        return true;
    if (!goal->cells || is_away)
        return yard_json_refuse(yard_json_at(query, "bias"), YARD_BAD_REQUEST, "it needs to_any");
    return count == goal->count ||
           yard_json_refuse(yard_json_at(query, "bias"), YARD_BAD_REQUEST,
                            "expected one number for each of the %zu cells of to_any, not %zu",
                            goal->count, count);
}

bool yard_goal_finish(const yard_json *query, yard_goal *goal, const yard_goal_fields *fields)
{
    int goals =
        fields->has_to + fields->has_to_any + (fields->area_name != NULL) + fields->has_away_from;
    if (goals == 0)
        return yard_json_refuse(yard_json_at(query, "to"), YARD_BAD_REQUEST,
                                "missing; or give to_any, to_area or away_from");
    if (goals > 1)
        return yard_json_refuse(*query, YARD_BAD_REQUEST,
                                "expected only one of to, to_any, to_area and away_from");
    if (fields->has_away_from ? fields->has_within : fields->has_distance)
        return yard_json_refuse(*query, YARD_BAD_REQUEST,
                                "away_from takes a distance, and only the other goals take within");
    if (goal->needs_sight && !fields->has_within)
        return yard_json_refuse(yard_json_at(query, "sight"), YARD_BAD_REQUEST, "it needs within");
    if (!check_bias(query, goal, fields->bias_count, fields->has_away_from))
        return false;
    goal->has_positions = query->world && !fields->area_name;
    goal->kind = fields->has_away_from ? YARD_GOAL_AWAY
                 : fields->has_within  ? YARD_GOAL_WITHIN
                                       : YARD_GOAL_AT;
    return fields->has_away_from == fields->has_distance ||
           yard_json_refuse(yard_json_at(query, "distance"), YARD_BAD_REQUEST, "missing");
}

bool yard_job_find_area(yard_job *job, const char *list, size_t item, const char *name,
                        const yard_feature **area)
{
    if (!name || (job->world.snapshot && (*area = yard_snapshot_area(job->world.snapshot, name))))
        return true;
    char owner[sizeof "queries[100000]."] = "";
    if (list)
        snprintf(owner, sizeof owner, "%s[%zu].", list, item);
    return yard_job_refuse(job, YARD_BAD_REQUEST, "%sto_area: \"%s\" has no area \"%s\"", owner,
                           job->world_name.text, name);
}
