/* The fields that say where a unit is to go, which the queries of `path` and `field` share. */
#pragma once
#include "maps/query/goal/goal.h"
#include "workers/jobs/op.h"

/* What a query says of its goal, beyond the members of the yard_goal that it fills directly. */
typedef struct {
    bool has_to, has_to_any, has_away_from, has_within, has_distance;
    const char *area_name;
    size_t bias_count;
} yard_goal_fields;

/* For the table of a `type` whose members `goal` and `fields` are the two structs. */
// clang-format off
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments name members */
#define YARD_GOAL_ROWS(type, goal, fields) \
    {"to", YARD_OPTION_CELL, YARD_MEMBER(type, goal.to), .help = "the goal", \
     .given = YARD_MEMBER(type, fields.has_to), .point = YARD_MEMBER(type, goal.point), \
     .unit = YARD_UNIT_POSITION, .is_spot = YARD_MEMBER(type, fields.has_within)}, \
    {"to_any", YARD_OPTION_CELLS, YARD_MEMBER(type, goal.cells), \
     .help = "go to the cheapest of these", .min = 1, .max = YARD_MAX_GOALS, \
     .count = YARD_MEMBER(type, goal.count), .point = YARD_MEMBER(type, goal.points), \
     .given = YARD_MEMBER(type, fields.has_to_any), \
     .unit = YARD_UNIT_POSITION, .is_spot = YARD_MEMBER(type, fields.has_within)}, \
    {"bias", YARD_OPTION_NUMBERS, YARD_MEMBER(type, goal.bias), \
     .help = "for each of several goals, a cost that counts in choosing", .max = YARD_MAX_BIAS, \
     .argument = "COST", .count = YARD_MEMBER(type, fields.bias_count), \
     .max_count = YARD_MAX_GOALS, .unit = YARD_UNIT_LENGTH}, \
    {"to_area", YARD_OPTION_NEW_NAME, YARD_MEMBER(type, fields.area_name), \
     .help = "go into this area or, if it blocks, up to it", .argument = "AREA"}, \
    {"sight", YARD_OPTION_FLAG, YARD_MEMBER(type, goal.needs_sight), \
     .help = "stop only where the goal is in sight"}, \
    {"away_from", YARD_OPTION_CELLS, YARD_MEMBER(type, goal.cells), \
     .help = "get away from each of these", .min = 1, .max = YARD_MAX_GOALS, .argument = "X,Y", \
     .count = YARD_MEMBER(type, goal.count), .given = YARD_MEMBER(type, fields.has_away_from), \
     .point = YARD_MEMBER(type, goal.points), .takes_lone_cell = true}, \
    {"distance", YARD_OPTION_NUMBER, YARD_MEMBER(type, goal.distance), \
     .help = "how far away to get", .max = YARD_MAX_COORDINATE, .argument = "DISTANCE", \
     .given = YARD_MEMBER(type, fields.has_distance), .unit = YARD_UNIT_LENGTH}, \
    {"within", YARD_OPTION_NUMBER, YARD_MEMBER(type, goal.distance), \
     .help = "stop this near the goal", .max = YARD_MAX_COORDINATE, .argument = "DISTANCE", \
     .given = YARD_MEMBER(type, fields.has_within), .unit = YARD_UNIT_LENGTH}
/* NOLINTEND(bugprone-macro-parentheses) */
// clang-format on

/* For such a table's `finish`: checks the rules between the fields, and sets the goal's kind. */
bool yard_goal_finish(const yard_json *query, yard_goal *goal, const yard_goal_fields *fields);

/* Finds the area that `to_area` names, if it is there, or fails the job. The field belongs to an
 * item of `list`, or to the job itself if that is NULL. */
bool yard_job_find_area(yard_job *job, const char *list, size_t item, const char *name,
                        const yard_feature **area);
