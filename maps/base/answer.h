/* The `status` of one result in a reply. The numbers are those of the public pathyard_status. */
#pragma once
#include "maps/base/status.h"

typedef enum {
    YARD_ANSWER_OK = 1,
    YARD_ANSWER_FOUND,
    YARD_ANSWER_PARTIAL,
    YARD_ANSWER_UNREACHABLE,
    YARD_ANSWER_OVER_BUDGET,
    YARD_ANSWER_OUT_OF_BOUNDS,
    YARD_ANSWER_START_BLOCKED,
    YARD_ANSWER_GOAL_BLOCKED,
    YARD_ANSWER_NO_ROOM,
    YARD_ANSWER_ARRIVED,
    YARD_ANSWER_AT_LINK,
    YARD_ANSWER_NEEDS_PATH,
    YARD_ANSWER_STUCK,
    YARD_ANSWER_END,
} yard_answer;

static inline const char *yard_answer_name(yard_answer answer)
{
    static const char *const names[YARD_ANSWER_END] = {
        [YARD_ANSWER_OK] = "ok",
        [YARD_ANSWER_FOUND] = "found",
        [YARD_ANSWER_PARTIAL] = "partial",
        [YARD_ANSWER_UNREACHABLE] = "unreachable",
        [YARD_ANSWER_OVER_BUDGET] = "over_budget",
        [YARD_ANSWER_OUT_OF_BOUNDS] = "out_of_bounds",
        [YARD_ANSWER_START_BLOCKED] = "start_blocked",
        [YARD_ANSWER_GOAL_BLOCKED] = "goal_blocked",
        [YARD_ANSWER_NO_ROOM] = "no_room",
        [YARD_ANSWER_ARRIVED] = "arrived",
        [YARD_ANSWER_AT_LINK] = "at_link",
        [YARD_ANSWER_NEEDS_PATH] = "needs_path",
        [YARD_ANSWER_STUCK] = "stuck",
    };
    return names[answer];
}

/* For a status before YARD_STOPPED. The later ones fail the whole request. */
static inline yard_answer yard_answer_of(yard_status status)
{
    static const yard_answer answers[YARD_STOPPED] = {
        [YARD_OK] = YARD_ANSWER_OK,
        [YARD_UNREACHABLE] = YARD_ANSWER_UNREACHABLE,
        [YARD_OUT_OF_BOUNDS] = YARD_ANSWER_OUT_OF_BOUNDS,
        [YARD_START_BLOCKED] = YARD_ANSWER_START_BLOCKED,
        [YARD_GOAL_BLOCKED] = YARD_ANSWER_GOAL_BLOCKED,
        [YARD_OVER_BUDGET] = YARD_ANSWER_OVER_BUDGET,
    };
    return answers[status];
}
