/* The typed calls against the jobs. Each case is one request in both forms, which must get the same
 * answer. Every row of an op's tables must matter to some case, so a new option fails here until C
 * can set it. */
#include <math.h>
#include <pathyard/engine.h>
#include <stdio.h>

#include "tests/support/unit.h"
#include "workers/jobs/op.h"

typedef struct {
    const char *json; /* with single quotes, and no `op` or `world` */
    pathyard_query query;
    pathyard_group group;
    pathyard_crowd crowd;
} twin;

#define LIST(type, name, count, ...)                                                               \
    .name = (const type[]){__VA_ARGS__}, .count = sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define UNITS(...) LIST(pathyard_unit, units, unit_count, __VA_ARGS__)
#define AGENTS(...) LIST(pathyard_agent, agents, agent_count, __VA_ARGS__)
#define ZONES(...) LIST(pathyard_zone, zones, zone_count, __VA_ARGS__)

static const twin paths[] = {
    {"{'queries':[{'from':[28,38],'to':[33,38]}],'profile':'ram'}",
     .query = {.profile = "ram", .from = {28, 38}, .to = {33, 38}}},
    {"{'queries':[{'from':[1,1],'to_area':'a'}]}", .query = {.from = {1, 1}, .to_area = "a"}},
    {"{'queries':[{'from':[1,1],'to_any':[[25,9],[9,15]],'bias':[0,90],'within':8,'sight':true}]}",
     .query = {.from = {1, 1},
               LIST(pathyard_cell, to_any, to_any_count, {25, 9}, {9, 15}),
               .bias = (const double[]){0, 90},
               .within = 8,
               .sight = true}},
    {"{'queries':[{'from':[1,1],'to':[30,9],'within':3}],'mode':'any_angle','turn_radius':2}",
     .query = {.from = {1, 1},
               .to = {30, 9},
               .within = 3,
               .mode = PATHYARD_ANY_ANGLE,
               .turn_radius = 2}},
    {"{'queries':[{'from':[20,1],'to':[20,9]}],'escape':true,'partial':true,'output':'cells'}",
     .query = {.from = {20, 1},
               .to = {20, 9},
               .escape = true,
               .partial = true,
               .output = PATHYARD_CELLS}},
    {"{'queries':[{'from':[1,1],'to_any':[[30,9],[9,15]]}],'variation':7}",
     .query = {.from = {1, 1},
               LIST(pathyard_cell, to_any, to_any_count, {30, 9}, {9, 15}),
               .variation = 7}},
    {"{'queries':[{'from':[1,1],'to':[9,25],'variation':0}]}",
     .query = {.from = {1, 1}, .to = {9, 25}, .has_variation = true}},
    {"{'queries':[{'from':[1,1],'to':[30,9]}],'turn_cost':40,'mode':'exact'}",
     .query = {.from = {1, 1}, .to = {30, 9}, .turn_cost = 40, .mode = PATHYARD_EXACT}},
    {"{'queries':[{'from':[1,1],'away_from':[2,0],'distance':9}],'output':'cost'}",
     .query = {.from = {1, 1}, .away_from = {2, 0}, .distance = 9, .output = PATHYARD_COST}},
    {"{'queries':[{'from':[1,1],'away_from':[[2,0],[1,9]],'distance':9}]}",
     .query = {.from = {1, 1},
               LIST(pathyard_cell, threats, threat_count, {2, 0}, {1, 9}),
               .distance = 9}},
    {"{'queries':[{'from':[1,38],'to':[8,38]}],'one_turn':true}",
     .query = {.from = {1, 38}, .to = {8, 38}, .one_turn = true}},
    {"{'queries':[{'from':[1,1],'to':[2,1]}],'max_cost':0}",
     .query = {.from = {1, 1}, .to = {2, 1}, .max_cost = PATHYARD_ZERO}},
};

static const twin groups[] = {
    {"{'to_area':'a','gap':0,'units':[{'at':[1,1]}]}",
     .group = {.to_area = "a", UNITS({.at = {1, 1}})}},
    {"{'to':[30,9],'units':[{'at':[1,1]},{'at':[3,1]},{'at':[5,1]}]}",
     .group = {.to = {30, 9},
               UNITS({.at = {1, 1}}, {.at = {3, 1}}, {.at = {5, 1}}),
               .gap = PATHYARD_DEFAULT}},
    {"{'to':[30,9],'gap':0,'shape':'wedge','units':[{'at':[1,1],'speed':0.5},{'at':[3,1]},{'at':[5,"
     "1]}]}",
     .group = {.to = {30, 9},
               .shape = PATHYARD_WEDGE,
               UNITS({{1, 1}, .speed = 0.5}, {.at = {3, 1}}, {.at = {5, 1}})}},
    {"{'to':[30,9],'gap':2,'width':1,'facing':[1,0],'units':[{'at':[1,1],'size':2,'role':1},{'at':["
     "4,1]},{'at':[6,1]}]}",
     .group = {.to = {30, 9},
               .gap = 2,
               .width = 1,
               .facing = {1, 0},
               UNITS({{1, 1}, .size = 2, .role = 1}, {.at = {4, 1}}, {.at = {6, 1}})}},
};

#define MEETING_JSON                                                                               \
    "'agents':[{'at':[5,5],'velocity':[1,0],'wish':[3,0]},{'at':[7,5.1],'to':[1,5]},"              \
    "{'at':[7.2,4.3],'wish':[-1,0]},{'at':[19,5],'wish':[1,0]},{'at':[9,20],'to':[9,22]}]"
#define AGENT(...)                                                                                 \
    {                                                                                              \
        __VA_ARGS__, .max_speed = PATHYARD_DEFAULT                                                 \
    }
#define MEETING                                                                                    \
    AGENTS(AGENT({5, 5}, {1, 0}, .aim = {3, 0}),                                                   \
           AGENT({7, 5.1}, .aim = {1, 5}, .has_target = true), AGENT({7.2, 4.3}, .aim = {-1, 0}),  \
           AGENT({19, 5}, .aim = {1, 0}), AGENT({9, 20}, .aim = {9, 22}, .has_target = true))

static const twin crowds[] = {
    {"{'agents':[{'at':[2,2],'to_area':'a'}]}",
     .crowd = {AGENTS(AGENT(.at = {2, 2})), .to_areas = (const char *[]){"a"}}},
    {"{'agents':[{'at':[2,2],'wish':[1,0]},{'at':[2.9,2],'to':[3,2],'hold':true},{'at':[28.5,38.5],"
     "'to':[33.5,38.5],'profile':'ram'}]}",
     .crowd = {AGENTS(AGENT({2, 2}, .aim = {1, 0}),
                      AGENT({2.9, 2}, .aim = {3, 2}, .has_target = true),
                      AGENT({28.5, 38.5}, .aim = {33.5, 38.5}, .has_target = true)),
               .holds = (const bool[]){false, true, false},
               .profiles = (const char *[]){NULL, NULL, "ram"}}},
    {"{" MEETING_JSON "}", .crowd = {MEETING}},
    {"{" MEETING_JSON ",'radius':0.3,'max_speed':2,'within':3,'neighbours':1,'wall_horizon':3}",
     .crowd = {MEETING, .radius = 0.3, .max_speed = 2, .within = 3, .neighbours = 1,
               .wall_horizon = 3}},
    {"{" MEETING_JSON ",'time_step':3}", .crowd = {MEETING, .time_step = 3}},
    {"{" MEETING_JSON ",'horizon':0.2}", .crowd = {MEETING, .horizon = 0.2}},
    {"{" MEETING_JSON ",'range':0}", .crowd = {MEETING, .range = PATHYARD_ZERO}},
    {"{" MEETING_JSON
     ",'zones':[{'rect':[4,4,2,2],'radius_scale':0.5},{'area':'a','avoid':false}]}",
     .crowd = {MEETING, ZONES({.corner = {4, 4}, .size = {2, 2}, .radius_scale = 0.5},
                              {"a", .no_avoidance = true})}},
    {"{" MEETING_JSON ",'zones':[{'rect':[0,0,20,20],'floor':1,'avoid':false}]}",
     .crowd = {MEETING, ZONES({.size = {20, 20}, .no_avoidance = true}),
               .zone_floors = (const int32_t[]){1}}},
    {"{'agents':[{'at':[19,5],'wish':[9,9],'radius':0.9,'max_speed':4},{'at':[5,5],'to':[7,5],'"
     "within':3}]}",
     .crowd = {AGENTS({{19, 5}, .aim = {9, 9}, .radius = 0.9, .max_speed = 4},
                      AGENT({5, 5}, .aim = {7, 5}, .has_target = true, .within = 3))}},
};

static json_t *parse(const char *text)
{
    char json[1000];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    return json_loads(json, 0, NULL);
}

/* The reply, or NULL for an error. */
static json_t *ask(pathyard_engine *engine, const yard_op *op, json_t *job)
{
    json_object_set_new(job, "op", json_string(op->options.name));
    json_object_set_new(job, "world", json_string("w"));
    char *text = json_dumps(job, 0);
    const char *reply = pathyard_engine_job(engine, text);
    free(text);
    return reply ? json_loads(reply, 0, NULL) : NULL;
}

static void check_number(const json_t *expected, double number)
{
    assert_true(fabs(json_number_value(expected) - number) < 1e-5);
}

static void check_point(const json_t *expected, double x, double y)
{
    check_number(json_array_get(expected, 0), x);
    check_number(json_array_get(expected, 1), y);
}

/* With the floor or the height that one of the lists has at `index`. Worlds here have y up. */
static void check_place(const json_t *expected, pathyard_point point, const int32_t *floors,
                        const pathyard_point_3d *points_3d, size_t index)
{
    assert_int_equal(json_array_size(expected), 2 + !!floors + !!points_3d);
    check_point(expected, point.x, points_3d ? points_3d[index].y : point.y);
    if (floors)
        check_number(json_array_get(expected, 2), floors[index]);
    if (points_3d) {
        check_number(json_array_get(expected, 2), points_3d[index].z);
        assert_true(point.x == points_3d[index].x && point.y == points_3d[index].z);
    }
}

static const json_t *result_field(const json_t *reply, size_t item, const char *key)
{
    return json_object_get(json_array_get(json_object_get(reply, "results"), item), key);
}

static void check_status(const json_t *reply, size_t item, pathyard_status status)
{
    assert_string_equal(json_string_value(result_field(reply, item, "status")),
                        yard_answer_name((yard_answer)status));
}

static void check_path(pathyard_engine *engine, twin asked, const json_t *reply)
{
    asked.query.world = "w";
    const pathyard_answer *answer = pathyard_engine_path(engine, &asked.query);
    assert_non_null(answer);
    check_status(reply, 0, answer->status);
    check_number(result_field(reply, 0, "cost"), answer->cost);
    check_number(result_field(reply, 0, "goal"), (double)answer->goal);
    const json_t *points = result_field(reply, 0, "path");
    assert_int_equal(json_array_size(points), answer->point_count);
    for (size_t i = 0; i < answer->point_count; i++)
        check_place(json_array_get(points, i), answer->points[i], answer->floors, answer->points_3d,
                    i);
    const json_t *breaches = result_field(reply, 0, "breaches");
    assert_int_equal(json_array_size(breaches), answer->breach_count);
    for (size_t i = 0; i < answer->breach_count; i++) {
        const json_t *breach = json_array_get(breaches, i);
        assert_string_equal(json_string_value(json_object_get(breach, "name")),
                            answer->breaches[i].name);
        check_place(json_object_get(breach, "at"), answer->breaches[i].at, answer->breach_floors,
                    answer->breaches_3d, i);
    }
}

static void check_group(pathyard_engine *engine, twin asked, const json_t *reply)
{
    asked.group.world = "w";
    pathyard_march *march = pathyard_engine_form(engine, &asked.group);
    for (size_t i = 0; i < asked.group.unit_count; i++) {
        pathyard_cell slot = {0};
        check_status(reply, i, pathyard_march_slot(march, i, &slot));
        pathyard_point end = pathyard_march_position(march, i, pathyard_march_seconds(march));
        if (!asked.group.coordinates)
            check_point(result_field(reply, i, "slot"), slot.x, slot.y);
        else if (result_field(reply, i, "slot"))
            check_point(result_field(reply, i, "slot"), end.x, end.y);
    }
    const json_t *times = json_object_get(reply, "timetable");
    check_number(json_array_get(json_array_get(times, json_array_size(times) - 1), 0),
                 pathyard_march_seconds(march));
    pathyard_march_free(march);
}

static void check_crowd(pathyard_engine *engine, twin asked, const json_t *reply)
{
    asked.crowd.world = "w";
    const pathyard_steering *results = pathyard_engine_steer(engine, &asked.crowd);
    assert_non_null(results);
    for (size_t i = 0; i < asked.crowd.agent_count; i++) {
        check_status(reply, i, results[i].status);
        check_point(result_field(reply, i, "velocity"), results[i].velocity.x,
                    results[i].velocity.y);
    }
}

/* Fails unless some case's reply changes without the option, which the items of `list` have, or
 * else the job. */
static void check_it_matters(pathyard_engine *engine, const yard_op *op, const twin *cases,
                             size_t count, const char *list, const char *option)
{
    bool matters = false;
    for (size_t i = 0; i < count && !matters; i++) {
        json_t *job = parse(cases[i].json);
        json_t *with = ask(engine, op, job);
        json_object_del(list ? NULL : job, option);
        for (size_t item = 0; list && item < json_array_size(json_object_get(job, list)); item++)
            json_object_del(json_array_get(json_object_get(job, list), item), option);
        json_t *without = ask(engine, op, job);
        matters = !json_equal(with, without);
        json_decref(job);
        json_decref(with);
        json_decref(without);
    }
    if (!matters)
        fail_msg("no case shows that C can set %s of %s", option, list ? list : op->options.name);
}

static void check_cases(pathyard_engine *engine, const yard_op *op, const twin *cases, size_t count,
                        void (*check)(pathyard_engine *, twin, const json_t *))
{
    for (size_t i = 0; i < count; i++) {
        json_t *job = parse(cases[i].json);
        if (cases[i].query.coordinates || cases[i].group.coordinates || cases[i].crowd.coordinates)
            json_object_set_new(job, "coordinates", json_string("world"));
        json_t *reply = ask(engine, op, job);
        assert_non_null(reply);
        check(engine, cases[i], reply);
        json_decref(job);
        json_decref(reply);
    }
}

static void check_op(pathyard_engine *engine, const yard_op *op, const twin *cases, size_t count,
                     void (*check)(pathyard_engine *, twin, const json_t *))
{
    check_cases(engine, op, cases, count, check);
    for (size_t i = 0; i < op->options.row_count; i++) {
        const yard_option_row *row = &op->options.rows[i];
        check_it_matters(engine, op, cases, count, NULL, row->name);
        for (size_t j = 0; row->items && j < row->items->row_count; j++)
            check_it_matters(engine, op, cases, count, row->name, row->items->rows[j].name);
    }
}

#define IN_WORLD .coordinates = PATHYARD_IN_WORLD
#define POSITIONS(...)                                                                             \
    (const pathyard_point[])                                                                       \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static const twin world_paths[] = {
    {"{'queries':[{'from':[325,305],'to':[365,305]}],'profile':'ram'}",
     .query = {IN_WORLD, .profile = "ram", .from_position = {325, 305}, .to_position = {365, 305}}},
    {"{'queries':[{'from':[113.3,9],'to':[341,70.7]}],'turn_radius':16,'turn_cost':9,'max_cost':"
     "4000}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .to_position = {341, 70.7}, .turn_radius = 16,
               .turn_cost = 9, .max_cost = 4000}},
    {"{'queries':[{'from':[113.3,9],'to':[341,70.7],'within':30}],'output':'waypoints'}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .to_position = {341, 70.7}, .within = 30,
               .has_output = true}},
    {"{'queries':[{'from':[113.3,9],'to_any':[[null,0],[130,9],[160,9]],'bias':[0,16,0]}]}",
     .query = {IN_WORLD, .from_position = {113.3, 9},
               .to_any_positions = POSITIONS({NAN, 0}, {130, 9}, {160, 9}), .to_any_count = 3,
               .bias = (const double[]){0, 16, 0}}},
    {"{'queries':[{'from':[113.3,9],'away_from':[110,9],'distance':50}]}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .threat_positions = POSITIONS({110, 9}),
               .threat_count = 1, .distance = 50}},
    {"{'queries':[{'from':[113.3,9],'to_area':'a'}]}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .to_area = "a"}},
    {"{'queries':[{'from':[null,9],'to':[341,70.7]}]}",
     .query = {IN_WORLD, .from_position = {INFINITY, 9}, .to_position = {341, 70.7}}},
    {"{'queries':[{'from':[-1e300,9],'to':[341,70.7]}],'escape':true}",
     .query = {IN_WORLD, .from_position = {-1e300, 9}, .to_position = {341, 70.7}, .escape = true}},
    {"{'queries':[{'from':[113.3,9],'to':[341,1e30],'within':30}],'partial':true}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .to_position = {341, 1e30}, .within = 30,
               .partial = true}},
    {"{'queries':[{'from':[113.3,9],'away_from':[null,9],'distance':50}]}",
     .query = {IN_WORLD, .from_position = {113.3, 9}, .threat_positions = POSITIONS({-INFINITY, 9}),
               .threat_count = 1, .distance = 50}},
};

static const twin world_groups[] = {
    {"{'to':[341,70.7],'units':[{'at':[113.3,9]},{'at':[140,20],'size':2,'speed':3},{'at':[null,0]}"
     "]}",
     .group = {IN_WORLD, .to_position = {341, 70.7}, .world_gap = PATHYARD_DEFAULT,
               UNITS({.size = 0}, {.size = 2, .speed = 3}, {.size = 0}),
               .unit_positions = POSITIONS({113.3, 9}, {140, 20}, {NAN, 0})}},
    {"{'to':[341,70.7],'gap':17,'width':9,'units':[{'at':[113.3,9]},{'at':[140,20]}]}",
     .group = {IN_WORLD, .to_position = {341, 70.7}, .world_gap = 17, .world_width = 9,
               UNITS({.size = 0}, {.size = 0}),
               .unit_positions = POSITIONS({113.3, 9}, {140, 20})}},
};

static const twin world_crowds[] = {
    {"{'agents':[{'at':[140,37],'velocity':[8,0],'wish':[24,0]},{'at':[156,38],'to':[108,37]},{'at'"
     ":[null,0]}],'zones':[{'rect':[150,30,9.5,9],'radius_scale':0.5}]}",
     .crowd = {IN_WORLD,
               AGENTS(AGENT({140, 37}, {8, 0}, .aim = {24, 0}),
                      AGENT({156, 38}, .aim = {108, 37}, .has_target = true), AGENT({NAN, 0})),
               ZONES({.radius_scale = 0.5}),
               .zone_rects = &(const pathyard_rect){{150, 30}, {9.5, 9}}}},
    {"{'agents':[{'at':[140,37],'wish':[24,0],'radius':0.4},{'at':[146,38],'to':[108,37]}],'max_"
     "speed':1.5,'radius':4,'range':5}",
     .crowd = {IN_WORLD,
               AGENTS(AGENT({140, 37}, .aim = {24, 0}, .radius = 0.4),
                      AGENT({146, 38}, .aim = {108, 37}, .has_target = true)),
               .max_speed = 1.5, .radius = 4, .range = 5}},
};

static void c_offers_world_coordinates(void **state)
{
    check_cases(*state, &yard_op_path, world_paths, YARD_COUNT_OF(world_paths), check_path);
    check_cases(*state, &yard_op_formation, world_groups, YARD_COUNT_OF(world_groups), check_group);
    check_cases(*state, &yard_op_steer, world_crowds, YARD_COUNT_OF(world_crowds), check_crowd);
}

static void c_offers_every_option(void **state)
{
    const pathyard_query siege = {"w", "ram", .from = {28, 38}, .to = {33, 38}};
    assert_int_equal(pathyard_engine_path(*state, &siege)->breach_count, 1);
    check_op(*state, &yard_op_path, paths, YARD_COUNT_OF(paths), check_path);
    check_op(*state, &yard_op_formation, groups, YARD_COUNT_OF(groups), check_group);
    check_op(*state, &yard_op_steer, crowds, YARD_COUNT_OF(crowds), check_crowd);
}

#define REFUSED(call, type, message, ...)                                                          \
    assert_null(pathyard_engine_##call(*state, &(pathyard_##type){.world = "w", __VA_ARGS__}));    \
    assert_contains(pathyard_engine_error(*state), message)

static void a_refusal_names_its_field(void **state)
{
    REFUSED(path, query, "bad_request: max_cost: expected a number", .max_cost = NAN);
    REFUSED(path, query, "bad_request: output: expected one of", .output = -1);
    REFUSED(path, query, "bad_request: smooth", .smooth = true, .output = PATHYARD_COST);
    REFUSED(path, query, "bad_request: queries[0].to_any: it is NULL", .to_any_count = 1);
    REFUSED(path, query, "bad_request: queries[0].to_any: expected at least",
            .to_any = &(pathyard_cell){0});
    REFUSED(path, query, "bad_request: queries[0].distance: missing", .away_from = {1, 1});
    REFUSED(path, query, "bad_request: turn_cost", .mode = PATHYARD_ANY_ANGLE, .turn_cost = 1);
    REFUSED(path, query, "bad_request: deadline_ms", .deadline_ms = -1);
    REFUSED(form, group, "bad_request: units[1].size", UNITS({.size = 1}, {.size = 17}));
    REFUSED(form, group, "bad_request: units: it is NULL", .unit_count = 1);
    REFUSED(form, group, "too_large: units", .units = &(pathyard_unit){.size = 1},
            .unit_count = SIZE_MAX);
    REFUSED(path, query, "bad_request: coordinates", .coordinates = 2);
    REFUSED(path, query, "queries[0].to_any: it is NULL", IN_WORLD, .to_any_count = 1);
    REFUSED(path, query, "bad_request: threat_positions", IN_WORLD, .distance = 1);
    REFUSED(path, query, "queries[0].away_from: it is NULL", .threat_count = 1, .distance = 1);
    REFUSED(form, group, "bad_request: unit_positions", IN_WORLD, UNITS({.size = 1}));
    REFUSED(form, group, "gap: expected a number from 0 to 64", IN_WORLD, .world_gap = NAN);
    REFUSED(steer, crowd, "bad_request: zone_rects", IN_WORLD, ZONES({.radius_scale = 1}));
    REFUSED(form, group, "bad_request: gap", .gap = -1);
    REFUSED(form, group, "bad_request: units[0].role", UNITS({.role = -1}));
    REFUSED(form, group, "bad_request: units[0].speed", UNITS({.speed = NAN}));
    REFUSED(form, group, "bad_request: facing", .facing = {NAN, 0});
    REFUSED(steer, crowd, "bad_request: agents[0].radius", AGENTS({.radius = PATHYARD_ZERO}));
    REFUSED(steer, crowd, "bad_request: agents[0].within",
            AGENTS({.has_target = true, .within = -1}));
    assert_non_null(pathyard_engine_steer(*state, &(pathyard_crowd){AGENTS({.within = -1})}));
    REFUSED(steer, crowd, "bad_request: radius", MEETING, .radius = 17);
    REFUSED(steer, crowd, "bad_request: zones[0].rect[2]", ZONES({.size = {-1, 1}}));
    REFUSED(steer, crowd, "bad_request: neighbours", .neighbours = SIZE_MAX);
    const double bad[] = {NAN, INFINITY, -1e300};
    for (const double *x = bad; x < bad + YARD_COUNT_OF(bad); x++) {
        REFUSED(steer, crowd, "agents[0].at", AGENTS({.at = {*x, 0}}));
        REFUSED(steer, crowd, "agents[0].velocity", AGENTS({.velocity = {0, *x}}));
        REFUSED(steer, crowd, "agents[0].wish", AGENTS({.aim = {*x, 0}}));
        REFUSED(steer, crowd, "agents[0].to", AGENTS({.aim = {*x, 0}, .has_target = true}));
        REFUSED(steer, crowd, "agents[0].radius", AGENTS({.radius = *x}));
        REFUSED(steer, crowd, "agents[0].max_speed", AGENTS({.max_speed = *x}));
        REFUSED(steer, crowd, "agents[0].within", AGENTS({.has_target = true, .within = *x}));
        REFUSED(steer, crowd, "time_step", MEETING, .time_step = *x);
        REFUSED(steer, crowd, "horizon", MEETING, .horizon = *x);
        REFUSED(steer, crowd, "range", MEETING, .range = *x);
    }
}

#define FLOORS(...)                                                                                \
    (const int32_t[])                                                                              \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define IN_3D(...)                                                                                 \
    (const pathyard_point_3d[])                                                                    \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static const twin floor_paths[] = {
    {"{'queries':[{'from':[0,2],'to':[7,2]}]}",
     .query = {.from = {0, 2}, .to = {7, 2}, .has_floors = true}},
    {"{'queries':[{'from':[7,2],'to':[7,2,1]}],'profile':'ram'}",
     .query = {.profile = "ram", .from = {7, 2}, .to = {7, 2}, .to_floor = 1}},
    {"{'queries':[{'from':[5,2,1],'to':[7,2]}],'output':'smooth'}",
     .query = {.from = {5, 2}, .from_floor = 1, .to = {7, 2}, .smooth = true}},
    {"{'queries':[{'from':[5,2,1],'to_any':[[5,2,0],[4,0,1]]}]}",
     .query = {.from = {5, 2},
               .from_floor = 1,
               LIST(pathyard_cell, to_any, to_any_count, {5, 2}, {4, 0}),
               .to_any_floors = FLOORS(0, 1)}},
    {"{'queries':[{'from':[5,2,1],'away_from':[5,1,1],'distance':3}]}",
     .query = {.from = {5, 2},
               .from_floor = 1,
               .away_from = {5, 1},
               .away_from_floor = 1,
               .distance = 3}},
    {"{'queries':[{'from':[5,2,1],'away_from':[[5,2,0],[5,1,1]],'distance':3}]}",
     .query = {.from = {5, 2},
               .from_floor = 1,
               LIST(pathyard_cell, threats, threat_count, {5, 2}, {5, 1}),
               .threat_floors = FLOORS(0, 1),
               .distance = 3}},
    {"{'queries':[{'from':[0,0,-1],'to':[1,1]}]}", .query = {.from_floor = -1, .to = {1, 1}}},
    {"{'queries':[{'from':[0,0],'to':[1,1,2]}]}", .query = {.to = {1, 1}, .to_floor = 2}},
};

static const twin floor_world_paths[] = {
    {"{'queries':[{'from':[11,5,1],'to':[15,5]}]}",
     .query = {IN_WORLD, .from_position = {11, 5}, .from_floor = 1, .to_position = {15, 5}}},
    {"{'queries':[{'from':[11,5],'to':[15,5,1]}],'profile':'ram'}",
     .query = {IN_WORLD, .profile = "ram", .from_position = {11, 5}, .to_position = {15, 5},
               .to_floor = 1}},
    {"{'queries':[{'from':[11,5],'to_any':[[11,5,1],[1,5,0]]}]}",
     .query = {IN_WORLD, .from_position = {11, 5}, .to_any_positions = POSITIONS({11, 5}, {1, 5}),
               .to_any_floors = FLOORS(1, 0), .to_any_count = 2}},
    {"{'queries':[{'from':[11,5,1],'away_from':[11,3,1],'distance':6}]}",
     .query = {IN_WORLD, .from_position = {11, 5}, .from_floor = 1,
               .threat_positions = POSITIONS({11, 3}), .threat_floors = FLOORS(1),
               .threat_count = 1, .distance = 6}},
};

static const twin paths_3d[] = {
    {"{'queries':[{'from':[11,0,5],'to':[15,3,5]}],'profile':'ram'}",
     .query = {IN_WORLD, .profile = "ram", .from_3d = IN_3D({11, 0, 5}),
               .to_3d = IN_3D({15, 3, 5})}},
    {"{'queries':[{'from':[11,3,5],'to_any':[[11,0,5],[9,3,1]]}]}",
     .query = {IN_WORLD, .from_3d = IN_3D({11, 3, 5}), .to_any_3d = IN_3D({11, 0, 5}, {9, 3, 1}),
               .to_any_count = 2}},
    {"{'queries':[{'from':[11,3,5],'away_from':[11,3,3],'distance':6}]}",
     .query = {IN_WORLD, .from_3d = IN_3D({11, 3, 5}), .threats_3d = IN_3D({11, 3, 3}),
               .threat_count = 1, .distance = 6}},
    {"{'queries':[{'from':[11,null,5],'to':[15,3,5]}]}",
     .query = {IN_WORLD, .from_3d = IN_3D({11, NAN, 5}), .to_3d = IN_3D({15, 3, 5})}},
};

static void edit_world(pathyard_engine *engine, const char *edit)
{
    json_auto_t *parsed = parse(edit);
    char *text = json_dumps(parsed, 0);
    assert_non_null(pathyard_engine_edit(engine, text, NULL, 0));
    free(text);
}

/* Floor 1 is a deck over the right half, with a door that can be broken. */
#define DECK(fields)                                                                               \
    "{'op':'world.create','world':'w','replace':true,'width':8,'height':3,'floors':2,'fill':1,"    \
    "'cell_size':2," fields "'changes':[{'do':'paint','rect':[0,0,4,3],'floor':1,'terrain':0},"    \
    "{'do':'ramp','name':'r','edges':[[[3,0,0],[4,0,1]]]},{'do':'profile','name':'ram','breach':"  \
    "true},{'do':'area','name':'b','rect':[6,0,1,3],'floor':1,'block':true,'breach_cost':1}]}"

static void c_offers_floors(void **state)
{
    edit_world(*state, DECK(""));
    check_cases(*state, &yard_op_path, floor_paths, YARD_COUNT_OF(floor_paths), check_path);
    check_cases(*state, &yard_op_path, floor_world_paths, YARD_COUNT_OF(floor_world_paths),
                check_path);
    const pathyard_query siege = {"w", "ram", .to = {7, 2}, .to_floor = 1};
    assert_int_equal(pathyard_engine_path(*state, &siege)->breach_floors[0], 1);
    assert_null(pathyard_engine_path_sized(*state, &siege, offsetof(pathyard_query, has_floors)));
    REFUSED(path, query, "bad_request: has_floors", .to = {1, 1});
    int32_t next = -1;
    const twin climber = {"{'agents':[{'at':[3.95,0.5],'to':[5,0.5,1]}]}",
                          .crowd = {AGENTS(AGENT({3.95, 0.5}, .aim = {5, 0.5}, .has_target = true)),
                                    .floors = FLOORS(0, 1), .next_floors = &next}};
    check_cases(*state, &yard_op_steer, &climber, 1, check_crowd);
    assert_int_equal(next, 1);
    REFUSED(steer, crowd, "bad_request: floors", MEETING);
    REFUSED(path, query, "bad_request: to_any_floors", .from_floor = 1,
            LIST(pathyard_cell, to_any, to_any_count, {5, 2}));
    REFUSED(path, query, "bad_request: threat_floors", .from_floor = 1, .distance = 1,
            LIST(pathyard_cell, threats, threat_count, {5, 2}));
    REFUSED(path, query, "bad_request: from_3d", IN_WORLD, .from_3d = IN_3D({1, 0, 1}));
}

static void c_offers_heights(void **state)
{
    edit_world(*state, DECK("'heights':true,"));
    edit_world(*state, "{'op':'world.edit','world':'w','changes':[{'do':'paint','rect':[0,0,8,3],"
                       "'height':0},{'do':'paint','rect':[4,0,4,3],'floor':1,'height':3}]}");
    check_cases(*state, &yard_op_path, paths_3d, YARD_COUNT_OF(paths_3d), check_path);
    check_cases(*state, &yard_op_path, floor_paths, YARD_COUNT_OF(floor_paths), check_path);
    pathyard_query siege = paths_3d[0].query;
    siege.world = "w";
    assert_true(pathyard_engine_path(*state, &siege)->breaches_3d[0].y == 3);
    REFUSED(path, query, "bad_request: from_3d", IN_WORLD, .has_floors = true);
    pathyard_point_3d next = {0};
    const twin walker = {"{'agents':[{'at':[9,3,3],'to':[11,3,3]}]}",
                         .crowd = {IN_WORLD, AGENTS(AGENT(.has_target = true)),
                                   .positions_3d = IN_3D({9, 3, 3}, {11, 3, 3}), .next_3d = &next}};
    check_cases(*state, &yard_op_steer, &walker, 1, check_crowd);
    assert_true(next.x > 9 && next.y == 3);
    REFUSED(steer, crowd, "bad_request: positions_3d", IN_WORLD, MEETING);
    REFUSED(path, query, "bad_request: to_3d", IN_WORLD, .from_3d = IN_3D({1, 0, 1}));
    REFUSED(path, query, "bad_request: floors", IN_WORLD, .from_3d = IN_3D({1, 0, 1}),
            .to_floor = 1);
}

static void a_formation_has_the_jobs_limit_on_sizes(void **state)
{
    assert_non_null(pathyard_engine_edit(*state,
                                         "{\"op\":\"world.create\",\"world\":\"w\",\"replace\":"
                                         "true,\"width\":8192,\"height\":8192,\"fill\":1}",
                                         NULL, 0));
    REFUSED(form, group, "too_large: units: 5 different sizes",
            UNITS({.size = 1}, {.size = 2}, {.size = 3}, {.size = 4}, {.size = 5}));
}

/* Building its search structures takes many milliseconds. Each seed gives another world. */
static void make_cluttered_world(pathyard_engine *engine, uint32_t seed)
{
    static uint8_t terrain[512 * 512];
    for (uint32_t i = 0; i < sizeof terrain; i++)
        terrain[i] = i % 2 == 0 || i / 512 % 2 == 0 || ((i * i + seed * i) * 2654435761U) >> 31;
    assert_non_null(pathyard_engine_edit(engine,
                                         "{\"op\":\"world.create\",\"world\":\"w\",\"replace\":"
                                         "true,\"width\":512,\"height\":512}",
                                         terrain, sizeof terrain));
}

static void a_call_ends_at_its_deadline(void **state)
{
    make_cluttered_world(*state, 1);
    REFUSED(path, query, "expired", .to = {500, 500}, .deadline_ms = 1);
    assert_non_null(pathyard_engine_path(*state, &(pathyard_query){"w", .deadline_ms = 600000}));
    make_cluttered_world(*state, 2);
    REFUSED(form, group, "expired", .to = {500, 500}, UNITS({.size = 1}), .deadline_ms = 1);
    make_cluttered_world(*state, 3);
    REFUSED(steer, crowd, "expired", MEETING, .deadline_ms = 1);
}

static int open_world(void **state)
{
    *state = pathyard_engine_create(0);
    json_t *edit = parse("{'op':'world.create','world':'w','width':40,'height':40,'fill':1,"
                         "'cell_size':8,'offset':[100,-3],"
                         "'changes':[{'do':'paint','rect':[20,0,1,30],'terrain':0},"
                         "{'do':'area','name':'b','rect':[30,33,1,7],'block':true,'breach_cost':1},"
                         "{'do':'profile','name':'ram','breach':true},"
                         "{'do':'area','name':'z','rect':[4,36,1,4],'stop':true},"
                         "{'do':'area','name':'a','rect':[7,5,1,1],'penalty':0}]}");
    char *text = json_dumps(edit, 0);
    bool ok = pathyard_engine_edit(*state, text, NULL, 0);
    free(text);
    json_decref(edit);
    return !ok;
}

static int close_world(void **state)
{
    pathyard_engine_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(c_offers_every_option, open_world, close_world),
        cmocka_unit_test_setup_teardown(c_offers_world_coordinates, open_world, close_world),
        cmocka_unit_test_setup_teardown(c_offers_floors, open_world, close_world),
        cmocka_unit_test_setup_teardown(c_offers_heights, open_world, close_world),
        cmocka_unit_test_setup_teardown(a_refusal_names_its_field, open_world, close_world),
        cmocka_unit_test_setup_teardown(a_formation_has_the_jobs_limit_on_sizes, open_world,
                                        close_world),
        cmocka_unit_test_setup_teardown(a_call_ends_at_its_deadline, open_world, close_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
