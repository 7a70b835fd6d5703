/* The public engine library, through its header alone. */
#include <math.h>
#include <pathyard/engine.h>
#include <pthread.h>
#include <stdio.h>

#include "tests/support/unit.h"

/* Applies JSON that is written with single quotes. */
static const char *with_quotes(pathyard_engine *engine, bool is_edit, const char *text)
{
    char json[1000];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    return is_edit ? pathyard_engine_edit(engine, json, NULL, 0)
                   : pathyard_engine_job(engine, json);
}

#define EDIT(engine, text) with_quotes(engine, true, text)
#define JOB(engine, text) with_quotes(engine, false, text)
#define WALL(terrain)                                                                              \
    "{'op':'world.edit','world':'w','changes':[{'do':'paint','rect':[20,0,1,39],'terrain'"         \
    ":" #terrain "}]}"

static const pathyard_query across = {
    .world = "w", .from = {10, 0}, .to = {30, 0}, .mode = PATHYARD_EXACT};
static const double round_the_wall = 2 * (30 + 9 * M_SQRT2) + 2;

static int open_field(void **state)
{
    *state = pathyard_engine_create(0);
    return !EDIT(*state, "{'op':'world.create','world':'w','width':40,'height':40,'fill':1}");
}

static int close_field(void **state)
{
    pathyard_engine_destroy(*state);
    return 0;
}

static void paths_follow_edits(void **state)
{
    assert_float_equal(pathyard_engine_path(*state, &across)->cost, 20, 1e-9);
    assert_non_null(EDIT(*state, WALL(0)));
    const pathyard_answer *answer = pathyard_engine_path(*state, &across);
    assert_int_equal(answer->status, PATHYARD_FOUND);
    assert_float_equal(answer->cost, round_the_wall, 1e-4);
    assert_float_equal(answer->points[answer->point_count - 1].x, 30, 0);

    pathyard_query query = across;
    query.mode = PATHYARD_ANY_ANGLE;
    assert_float_equal(pathyard_engine_path(*state, &query)->cost, 2 * hypot(9.5, 38.5) + 1, 1e-4);
    query = (pathyard_query){.world = "w", .to = {20, 0}};
    assert_int_equal(pathyard_engine_path(*state, &query)->status, PATHYARD_GOAL_BLOCKED);
    query.partial = true;
    assert_int_equal(pathyard_engine_path(*state, &query)->status, PATHYARD_PARTIAL);
    query.from.x = INT32_MIN;
    assert_int_equal(pathyard_engine_path(*state, &query)->status, PATHYARD_OUT_OF_BOUNDS);
}

static void an_escape_keeps_to_its_side_of_a_fence_and_heads_for_the_goal(void **state)
{
    assert_non_null(EDIT(*state, "{'op':'world.create','world':'row','width':9,'height':1,'fill':1,"
                                 "'changes':[{'do':'paint','rect':[4,0,1,1],'terrain':0}]}"));
    pathyard_query query = {.world = "row", .from = {4, 0}, .escape = true};
    for (query.to.x = 0; query.to.x <= 8; query.to.x += 8) {
        const pathyard_answer *answer = pathyard_engine_path(*state, &query);
        assert_int_equal(answer->status, PATHYARD_FOUND);
        assert_float_equal(answer->points[0].x, query.to.x == 0 ? 3 : 5, 0);
    }
    assert_non_null(EDIT(*state, "{'op':'world.edit','world':'row','changes':["
                                 "{'do':'fence','name':'f','edges':[[[4,0],[5,0]]]}]}"));
    query.to.x = 8;
    assert_int_equal(pathyard_engine_path(*state, &query)->status, PATHYARD_UNREACHABLE);
}

static void a_smooth_path_keeps_the_body_clear_of_a_wall(void **state)
{
    assert_non_null(EDIT(*state, "{'op':'world.edit','world':'w','changes':["
                                 "{'do':'paint','rect':[20,0,1,10],'terrain':0}]}"));
    /* The straight line misses the wall's end, but by less than half a cell. */
    pathyard_query query = {.world = "w", .from = {11, 9}, .to = {21, 10}, .smooth = true};
    for (int radius = 0; radius <= 4; radius += 4) {
        query.turn_radius = radius;
        const pathyard_answer *answer = pathyard_engine_path(*state, &query);
        assert_int_equal(answer->status, PATHYARD_FOUND);
        assert_true(answer->point_count > 2);
        for (size_t i = 1; i < answer->point_count; i++) {
            pathyard_point a = answer->points[i - 1];
            pathyard_point b = answer->points[i];
            for (int step = 0; step <= 200; step++) {
                double x = a.x + (b.x - a.x) * step / 200;
                double y = a.y + (b.y - a.y) * step / 200;
                assert_true(hypot(fmax(fabs(x - 20.5) - 0.5, 0), fmax(y - 10, 0)) >= 0.499);
            }
        }
    }
}

static void any_job_is_answered_in_json(void **state)
{
    size_t size;

    assert_contains(JOB(*state, "{'op':'reach','world':'w','queries':[{'from':[0,0],'to':[9,9]}]}"),
                    "\"reachable\":true");
    const char *reply = JOB(
        *state, "{'op':'field','world':'w','queries':[{'to':[1,0]},{'to':[2,0]},{'to':[1,0]}]}");
    for (size_t i = 0; i < 3; i++) {
        char key[200];
        reply = strstr(reply + 1, "\"key\"");
        assert_int_equal(sscanf(reply, "\"key\":\"%199[^\"]", key), 1);
        const uint8_t *directions = pathyard_engine_field(*state, key, &size);
        assert_int_equal(size, 40 * 40);
        assert_memory_equal(directions + i % 2, ((uint8_t[]){0, 8, 4}), 3);
    }
    assert_non_null(JOB(*state, "{'op':'field','world':'w','queries':[{'to':[-1,0]}]}"));
    assert_null(pathyard_engine_field(*state, NULL, NULL));
    assert_int_equal(pathyard_engine_path(*state, &across)->status, PATHYARD_FOUND);
}

static void each_of_many_fields_is_found_by_its_key(void **state)
{
    enum { FIELDS = 40 * 40 };
    static char job[40 * FIELDS];
    char *end = stpcpy(job, "{\"op\":\"field\",\"world\":\"w\",\"queries\":[");
    for (int i = 0; i < FIELDS; i++)
        end += sprintf(end, "{\"to\":[%d,%d]}%s", i % 40, i / 40, i + 1 < FIELDS ? "," : "]}");
    const char *reply = pathyard_engine_job(*state, job);
    char key[200];
    for (int i = 0; i < FIELDS; i++) {
        reply = strstr(reply + 1, "\"key\"");
        assert_int_equal(sscanf(reply, "\"key\":\"%199[^\"]", key), 1);
        const uint8_t *directions = pathyard_engine_field(*state, key, NULL);
        assert_int_equal(directions[i], 8);
        assert_int_equal(directions == pathyard_engine_field(*state, NULL, NULL), i == 0);
    }
    assert_non_null(JOB(*state, "{'op':'info','world':'w'}"));
    assert_null(pathyard_engine_field(*state, key, NULL));
}

static void check_refusal(pathyard_engine *engine, pathyard_query query, const char *cause)
{
    assert_null(pathyard_engine_path(engine, &query));
    assert_contains(pathyard_engine_error(engine), cause);
}

static void a_failure_names_its_cause(void **state)
{
    check_refusal(*state, (pathyard_query){0}, "unknown_world");
    check_refusal(*state, (pathyard_query){.world = "w", .profile = "ogre"}, "no profile \"ogre\"");
    check_refusal(*state, (pathyard_query){.world = "w", .within = NAN}, "within");
    check_refusal(*state, (pathyard_query){.world = "w", .mode = 7}, "mode");
    check_refusal(*state, (pathyard_query){.world = "w", .turn_radius = 1},
                  "turn_radius: it needs");
    assert_null(EDIT(*state, "{'op':'world.edit'"));
    assert_contains(pathyard_engine_error(*state), "bad_request");
    assert_null(pathyard_engine_job(*state, NULL));
    assert_null(pathyard_engine_path(*state, NULL));
    assert_null(pathyard_engine_path(NULL, &across));
    assert_false(pathyard_engine_load(NULL, "w", "town.tmx"));
    assert_contains(pathyard_engine_error(NULL), "no engine");
    assert_null(pathyard_engine_edit(*state, "{\"op\":\"partition.restore\"}", NULL, 400));
    assert_false(pathyard_engine_load(*state, "w", "/dev/null/town.tmx"));
    assert_contains(pathyard_engine_error(*state), "town.tmx");
}

static void a_query_from_another_release_works_unless_it_asks_for_more(void **state)
{
    struct {
        pathyard_query query;
        double later;
    } newer = {across, 0};
    assert_non_null(pathyard_engine_path_sized(*state, &newer.query, sizeof newer));
    newer.later = 1;
    assert_null(pathyard_engine_path_sized(*state, &newer.query, sizeof newer));
    newer.query.within = 5;
    size_t older_size = offsetof(pathyard_query, within);
    assert_float_equal(pathyard_engine_path_sized(*state, &newer.query, older_size)->cost, 20, 0);
}

static void a_group_marches_from_its_places_to_the_jobs_slots(void **state)
{
    assert_non_null(EDIT(*state, WALL(0)));
    pathyard_unit units[] = {{{2, 2}, 0, 0, 3}, {{4, 2}, 0, 1, 5}, {{20, 2}, 0, 0, 1}};
    pathyard_group group = {
        .world = "w", .units = units, .unit_count = 3, .to = {30, 10}, .gap = 1};
    pathyard_march *march = pathyard_engine_form(*state, &group);
    const char *reply = JOB(*state, "{'op':'formation','world':'w','to':[30,10],'units':["
                                    "{'at':[2,2],'speed':3},{'at':[4,2],'speed':5,'role':1}]}");
    for (size_t i = 0; i < 2; i++) {
        pathyard_cell slot;
        char text[40];
        assert_int_equal(pathyard_march_slot(march, i, &slot), PATHYARD_OK);
        snprintf(text, sizeof text, "\"slot\":[%d,%d]", slot.x, slot.y);
        assert_contains(reply, text);
        assert_float_equal(pathyard_march_position(march, i, 0).x, units[i].at.x + 0.5, 1e-6);
        assert_float_equal(pathyard_march_position(march, i, pathyard_march_seconds(march)).y,
                           slot.y + 0.5, 1e-6);
    }
    assert_int_equal(pathyard_march_slot(march, 2, NULL), PATHYARD_START_BLOCKED);
    assert_true(isnan(pathyard_march_position(march, 3, 0).x));
    pathyard_march_free(march);
    units[0].speed = NAN;
    assert_null(pathyard_engine_form(*state, &group));
    assert_contains(pathyard_engine_error(*state), "bad_request");
}

static void two_agents_swap_places_round_a_wall_and_each_other(void **state)
{
    assert_non_null(EDIT(*state, WALL(0)));
    pathyard_agent agents[2] = {{.at = {15.5, 30.5}, .aim = {25.5, 30.5}},
                                {.at = {25.5, 30.5}, .aim = {15.5, 30.5}}};
    for (size_t i = 0; i < 2; i++)
        agents[i] = (pathyard_agent){.at = agents[i].at,
                                     .aim = agents[i].aim,
                                     .has_target = true,
                                     .radius = 0.2,
                                     .max_speed = 2};
    pathyard_crowd crowd = {.world = "w", .agents = agents, .agent_count = 2};
    const pathyard_steering *results = NULL;
    for (int step = 0; step < 400; step++) {
        results = pathyard_engine_steer(*state, &crowd);
        for (size_t i = 0; i < 2; i++) {
            agents[i].velocity = results[i].velocity;
            agents[i].at.x += 0.1 * results[i].velocity.x;
            agents[i].at.y += 0.1 * results[i].velocity.y;
            assert_true((int)agents[i].at.x != 20 || agents[i].at.y > 39);
        }
        assert_true(hypot(agents[0].at.x - agents[1].at.x, agents[0].at.y - agents[1].at.y) > 0.39);
    }
    assert_int_equal(results[0].status, PATHYARD_ARRIVED);
    assert_int_equal(results[1].status, PATHYARD_ARRIVED);
    crowd.world = NULL;
    assert_non_null(pathyard_engine_steer(*state, &crowd));
    agents[0].radius = NAN;
    assert_null(pathyard_engine_steer(*state, &crowd));
    assert_contains(pathyard_engine_error(*state), "bad_request");
}

static void a_zone_needs_its_area_even_on_open_ground(void **state)
{
    pathyard_zone zones[] = {{.size = {2, 2}}, {.area = "arch"}};
    pathyard_crowd crowd = {.zones = zones, .zone_count = 2};
    assert_null(pathyard_engine_steer(*state, &crowd));
    assert_contains(pathyard_engine_error(*state), "bad_request: zones[1].area");
    crowd.world = "w";
    assert_null(pathyard_engine_steer(*state, &crowd));
    assert_contains(pathyard_engine_error(*state), "bad_request: zones[1].area");
    assert_non_null(EDIT(*state, "{'op':'world.edit','world':'w','changes':["
                                 "{'do':'area','name':'arch','rect':[0,0,2,2],'penalty':0}]}"));
    assert_non_null(pathyard_engine_steer(*state, &crowd));
}

static void a_zone_finds_its_area_in_its_own_world(void **state)
{
    /* The area has no cells, so the two worlds share their search structures. */
    assert_non_null(EDIT(*state,
                         "{'op':'world.create','world':'twin','width':40,'height':40,'fill':1,"
                         "'changes':[{'do':'area','name':'far','rect':[90,90,2,2],'penalty':0}]}"));
    pathyard_zone zone = {.area = "far"};
    pathyard_crowd crowd = {.zones = &zone, .zone_count = 1};
    for (int i = 0; i < 4; i++) {
        crowd.world = i % 2 ? "twin" : "w";
        assert_int_equal(pathyard_engine_steer(*state, &crowd) != NULL, i % 2);
    }
}

static void a_gap_that_only_a_path_can_pass_is_needs_path(void **state)
{
    assert_non_null(EDIT(*state, "{'op':'world.create','world':'gap','width':2,'height':2,'fill':1,"
                                 "'changes':[{'do':'paint','cells':[[1,0],[0,1]],'terrain':0},"
                                 "{'do':'profile','name':'thin','diagonal':'always'}]}"));
    pathyard_agent agent = {
        .at = {0.5, 0.5}, .aim = {1.5, 1.5}, .has_target = true, .radius = 0.4, .max_speed = 1};
    pathyard_unit unit = {.speed = 1};
    for (int is_thin = 0; is_thin <= 1; is_thin++) {
        const char *profile = is_thin ? "thin" : NULL;
        pathyard_status expected = is_thin ? PATHYARD_NEEDS_PATH : PATHYARD_UNREACHABLE;
        pathyard_crowd crowd = {"gap", profile, .agents = &agent, .agent_count = 1};
        assert_int_equal(pathyard_engine_steer(*state, &crowd)->status, expected);
        pathyard_group group = {"gap", profile, .units = &unit, .unit_count = 1, .to = {1, 1}};
        pathyard_march *march = pathyard_engine_form(*state, &group);
        assert_int_equal(pathyard_march_slot(march, 0, &(pathyard_cell){0}), expected);
        pathyard_march_free(march);
    }
}

static void a_heap_on_a_fence_stays_on_its_side(void **state)
{
    assert_non_null(EDIT(*state,
                         "{'op':'world.create','world':'pen','width':20,'height':1,'fill':1,"
                         "'changes':[{'do':'fence','name':'f','edges':[[[9,0],[10,0]]]}]}"));
    pathyard_agent agents[30];
    for (size_t i = 0; i < 30; i++)
        agents[i] =
            (pathyard_agent){.at = {10, 0.5}, .aim = {-1, 0.3}, .radius = 0.4, .max_speed = 1.5};
    pathyard_crowd crowd = {.world = "pen", .agents = agents, .agent_count = 30};
    for (int step = 0; step < 100; step++) {
        const pathyard_steering *results = pathyard_engine_steer(*state, &crowd);
        for (size_t i = 0; i < 30; i++) {
            agents[i].velocity = results[i].velocity;
            agents[i].at.x += 0.1 * results[i].velocity.x;
            agents[i].at.y += 0.1 * results[i].velocity.y;
            assert_true(agents[i].at.x >= 10 && agents[i].at.y >= 0 && agents[i].at.y < 1);
        }
    }
}

static void a_sender_survives_a_missing_route_and_a_bad_velocity(NO_STATE)
{
    pathyard_sender sender = {0};
    pathyard_route route = {NULL, 3};
    pathyard_point at = {1, 2};
    assert_true(pathyard_track(&sender, route, 1, 0, at, (pathyard_point){NAN, 0}));
    assert_false(pathyard_track(&sender, route, 1, 5, at, (pathyard_point){NAN, 0}));
    assert_true(pathyard_predict(&sender.sent, route, 9).y == 2);
}

/* Returns its engine if every answer fitted one version or the other. */
static void *keep_asking(void *engine)
{
    for (int i = 0; i < 500; i++) {
        const pathyard_answer *answer = pathyard_engine_path(engine, &across);
        if (!answer || (answer->cost != 20 && fabs(answer->cost - round_the_wall) > 1e-4) ||
            !JOB(engine, "{'op':'info','world':'w'}"))
            return NULL;
    }
    return engine;
}

static void threads_search_while_another_edits(void **state)
{
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, keep_asking, pathyard_engine_share(*state));
    for (int i = 0; i < 500; i++)
        assert_non_null(EDIT(*state, i % 2 ? WALL(1) : WALL(0)));
    pathyard_engine_destroy(*state);
    *state = NULL;
    for (size_t i = 0; i < 2; i++) {
        void *engine;
        pthread_join(threads[i], &engine);
        assert_non_null(engine);
        pathyard_engine_destroy(engine);
    }
}

#define FIELD_TEST(function) cmocka_unit_test_setup_teardown(function, open_field, close_field)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIELD_TEST(paths_follow_edits),
        FIELD_TEST(an_escape_keeps_to_its_side_of_a_fence_and_heads_for_the_goal),
        FIELD_TEST(a_smooth_path_keeps_the_body_clear_of_a_wall),
        FIELD_TEST(any_job_is_answered_in_json),
        FIELD_TEST(each_of_many_fields_is_found_by_its_key),
        FIELD_TEST(a_failure_names_its_cause),
        FIELD_TEST(a_query_from_another_release_works_unless_it_asks_for_more),
        cmocka_unit_test(a_sender_survives_a_missing_route_and_a_bad_velocity),
        FIELD_TEST(a_group_marches_from_its_places_to_the_jobs_slots),
        FIELD_TEST(two_agents_swap_places_round_a_wall_and_each_other),
        FIELD_TEST(a_zone_needs_its_area_even_on_open_ground),
        FIELD_TEST(a_zone_finds_its_area_in_its_own_world),
        FIELD_TEST(a_gap_that_only_a_path_can_pass_is_needs_path),
        FIELD_TEST(a_heap_on_a_fence_stays_on_its_side),
        FIELD_TEST(threads_search_while_another_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
