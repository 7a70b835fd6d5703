/* What the commands that ask about a world share: WORLD or --map, cells, and the request. */
#pragma once
#include "service/cli/drawing.h"
#include "service/cli/map_file.h"
#include "workers/protocol/options.h"

#define YARD_QUESTION_OPTIONS                                                                      \
    {"map", "FILE", "ask about a map file instead, with no Redis or worker"},                      \
        {"profile", "NAME", "the kind of unit [default]"},                                         \
        {"json", NULL, "print the reply as it is"}, YARD_TIMEOUT_OPTION, YARD_MAP_OPTIONS

typedef struct {
    const yard_call *call;
    const char *world;
    const char *const *cells; /* the words after the world */
    size_t cell_count;
    int32_t floor; /* or YARD_ALL_FLOORS */
    yard_session session;
    json_t *job; /* as it was sent */
    json_t *reply;
    const json_t *result; /* the reply's first */
} yard_question;

/* Runs such a command, and returns its exit status. `make_job` gives the request without its world
 * and profile, or NULL after complaining. `show` is called once there is a reply, which --json has
 * already printed, and returns false after complaining. */
int yard_question_run(const yard_call *call, json_t *(*make_job)(const yard_question *),
                      bool (*show)(yard_question *));

bool yard_question_is_in_world(const yard_question *question);

/* From text such as "3,-4" or "3,-4,1", whose numbers are integers in cells. NULL after
 * complaining. */
json_t *yard_question_cell(const yard_question *question, const char *text);

/* A query whose goals are the cells from this one on, if there are any. NULL after complaining. */
json_t *yard_question_goal(const yard_question *question, size_t first);

/* Whether a flag gives the goal, in place of such cells. */
bool yard_question_has_goal_flag(const yard_question *question);

/* An op's flags are `coordinates`, its table's rows, with - for _, and the rows of its queries that
 * are flags or name an `argument`. */
void yard_question_list_flags(const yard_option_table *op, yard_option_list *list);

/* A job of that op, with those flags' fields and one query, which it takes over. A repeated flag
 * (cells, numbers or a seed) becomes a list. NULL if the query is, or after complaining. */
json_t *yard_question_job(const yard_question *question, const yard_option_table *op,
                          json_t *query);

/* The world that answered, as the call's profile finds it on the call's --floor. */
yard_view yard_question_view(yard_question *question);
