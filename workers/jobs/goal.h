/* The fields that say where a unit is to go, which the queries of `path` and `field` share. */
#pragma once
#include "maps/query/goal/goal.h"
#include "workers/jobs/op.h"

/* What a query says of its goal, beyond the members of the yard_goal that it fills directly. */
typedef struct {
    bool has_to, has_away_from, has_within, has_distance;
    const char *area_name;
    size_t bias_count;
} yard_goal_fields;

/* For the table of a `type` whose members `goal` and `fields` are the two structs. */
// clang-format off
#define YARD_GOAL_ROWS(type, goal, fields) \
    {"to", YARD_OPTION_CELL, YARD_MEMBER(type, goal.to), .help = "the goal", \
     .given = YARD_MEMBER(type, fields.has_to), \
     .unit = YARD_UNIT_POSITION, .is_spot = YARD_MEMBER(type, fields.has_within)}, \
    {"to_any", YARD_OPTION_CELLS, YARD_MEMBER(type, goal.cells), \
     .help = "go to the cheapest of these", .min = 1, .max = YARD_MAX_GOALS, \
     .count = YARD_MEMBER(type, goal.count), \
     .unit = YARD_UNIT_POSITION, .is_spot = YARD_MEMBER(type, fields.has_within)}, \
    {"within", YARD_OPTION_NUMBER, YARD_MEMBER(type, goal.distance), \
     .help = "stop this near the goal", .max = YARD_MAX_COORDINATE, .argument = "DISTANCE", \
     .given = YARD_MEMBER(type, fields.has_within), .unit = YARD_UNIT_LENGTH}
// clang-format on

/* For such a table's `finish`: checks the rules between the fields, and sets the goal's kind. */
bool yard_goal_finish(const yard_json *query, yard_goal *goal, const yard_goal_fields *fields);
