#include "workers/jobs/goal.h"

bool yard_goal_finish(const yard_json *query, yard_goal *goal, const yard_goal_fields *fields)
{
    int goals = fields->has_to + (goal->cells != NULL) + fields->has_away_from;
    if (goals == 0)
        return yard_json_refuse(yard_json_at(query, "to"), YARD_BAD_REQUEST,
                                "missing; or give to_any or away_from");
    if (goals > 1)
        return yard_json_refuse(*query, YARD_BAD_REQUEST,
                                "expected only one of to, to_any and away_from");
    if (fields->has_away_from ? fields->has_within : fields->has_distance)
        return yard_json_refuse(*query, YARD_BAD_REQUEST,
                                "away_from takes a distance, and only to and to_any take within");
    goal->kind = fields->has_away_from ? YARD_GOAL_AWAY
                 : fields->has_within  ? YARD_GOAL_WITHIN
                                       : YARD_GOAL_AT;
    return fields->has_away_from == fields->has_distance ||
           yard_json_refuse(yard_json_at(query, "distance"), YARD_BAD_REQUEST, "missing");
}
