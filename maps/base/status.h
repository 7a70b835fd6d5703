/* What an engine call can answer. */
#pragma once

#define YARD_MUST_USE __attribute__((warn_unused_result))

typedef enum {
    YARD_OK = 0,
    YARD_UNREACHABLE, /* proven: no path joins the cells on this snapshot */
    YARD_OUT_OF_BOUNDS,
    YARD_START_BLOCKED,
    YARD_GOAL_BLOCKED,
    YARD_OVER_BUDGET, /* a path exists, but none is cheap enough */
    YARD_GAVE_UP,     /* an algorithm declines the job; queries try another, and never return it */
    YARD_STOPPED,     /* the caller's stop check ended the search */
    YARD_ERR_INVALID, /* bad input; retrying cannot help */
    YARD_ERR_TOO_LARGE, /* input past a stated limit */
    YARD_ERR_NOMEM,
} yard_status;
