/* Simulated marches over floors and with steering, through the public header alone. */
#include <math.h>
#include <pathyard/engine.h>

#include "tests/support/unit.h"

enum { UNITS = 4, DECK_HEIGHT = 1 };

/* Open ground, and a deck from x = 10 to 30 and y = 4 to 12 that is entered from the west. */
static int open_bridge(void **state)
{
    *state = pathyard_engine_create(0);
    return !pathyard_engine_edit(
        *state,
        "{\"op\":\"world.create\",\"world\":\"w\",\"width\":32,\"height\":20,\"floors\":2,"
        "\"heights\":true,\"fill\":0,\"changes\":["
        "{\"do\":\"paint\",\"rect\":[0,0,32,20],\"terrain\":1,\"height\":0},"
        "{\"do\":\"paint\",\"rect\":[10,4,20,8],\"floor\":1,\"terrain\":1,\"height\":1},"
        "{\"do\":\"ramp\",\"name\":\"r\",\"edges\":[[[9,6,0],[10,6,1]],[[9,7,0],[10,7,1]],"
        "[[9,8,0],[10,8,1]],[[9,9,0],[10,9,1]]]}]}",
        NULL, 0);
}

static int close_bridge(void **state)
{
    pathyard_engine_destroy(*state);
    return 0;
}

static const pathyard_unit units[UNITS] = {
    {{20, 6}, .speed = 2}, {{22, 6}, .speed = 2}, {{20, 9}, .size = 2, .speed = 2}, {{-1, 0}}};

static void a_group_goes_from_under_a_deck_onto_it(void **state)
{
    pathyard_group group = {"w", .units = units, .unit_count = UNITS, .to = {22, 8}, .to_floor = 1};
    assert_null(pathyard_engine_form(*state, &group));
    assert_contains(pathyard_engine_error(*state), "bad_request: unit_floors");
    group.unit_floors = (const int32_t[UNITS]){0};
    pathyard_march *march = pathyard_engine_form(*state, &group);
    const double end = pathyard_march_seconds(march);
    for (size_t i = 0; i < UNITS - 1; i++) {
        assert_int_equal(pathyard_march_slot_floor(march, i), 1);
        int step = 0;
        while (step < 1000 && pathyard_march_floor(march, i, end * step / 1000) == 0)
            step++;
        const pathyard_point climbs = pathyard_march_position(march, i, end * step / 1000);
        assert_true(climbs.x >= 10 && climbs.x < 10.2 && climbs.y > 6 && climbs.y < 10);
        assert_int_equal(pathyard_march_floor(march, i, end), 1);
        assert_true(isnan(pathyard_march_position_3d(march, i, 0).y));
    }
    assert_int_equal(pathyard_march_floor(march, UNITS - 1, 0), -1);
    assert_int_equal(pathyard_march_slot_floor(march, UNITS - 1), -1);
    pathyard_march_free(march);
}

static void a_group_is_steered_there_by_heights(void **state)
{
    enum { MARCHERS = UNITS - 1, MAX_STEPS = 600 };
    pathyard_point_3d at[MARCHERS] = {{20.5, 0, 6.5}, {22.5, 0, 6.5}, {21, 0, 10}};
    pathyard_group group = {"w",
                            .units = units,
                            .unit_count = MARCHERS,
                            .coordinates = PATHYARD_IN_WORLD,
                            .world_gap = 1,
                            .unit_positions_3d = at};
    assert_null(pathyard_engine_form(*state, &group));
    assert_contains(pathyard_engine_error(*state), "bad_request: to_3d");
    group.to_3d = &(pathyard_point_3d){22.5, DECK_HEIGHT, 8.5};
    pathyard_march *march = pathyard_engine_form(*state, &group);
    assert_non_null(march);

    pathyard_agent agents[MARCHERS] = {{.radius = 0.4, .max_speed = 2.5},
                                       {.radius = 0.4, .max_speed = 2.5},
                                       {.radius = 0.9, .max_speed = 2.5}};
    pathyard_point_3d ends[2 * MARCHERS];
    const pathyard_crowd crowd = {"w",
                                  .agents = agents,
                                  .agent_count = MARCHERS,
                                  .coordinates = PATHYARD_IN_WORLD,
                                  .positions_3d = ends,
                                  .next_3d = at};
    double clock = 0;
    for (int step = 0; step < MAX_STEPS; step++) {
        for (size_t i = 0; i < MARCHERS; i++)
            agents[i].at = (pathyard_point){at[i].x, at[i].z};
        clock = pathyard_march_lead(march, clock, 0.1, agents);
        for (size_t i = 0; i < MARCHERS; i++) {
            ends[2 * i] = at[i];
            ends[2 * i + 1] = pathyard_march_position_3d(march, i, clock);
        }
        const pathyard_steering *results = pathyard_engine_steer(*state, &crowd);
        assert_non_null(results);
        for (size_t i = 0; i < MARCHERS; i++) {
            assert_true(results[i].status == PATHYARD_OK || results[i].status == PATHYARD_ARRIVED);
            agents[i].velocity = results[i].velocity;
        }
    }
    assert_true(clock > pathyard_march_seconds(march));
    for (size_t i = 0; i < MARCHERS; i++) {
        const pathyard_point_3d slot = pathyard_march_position_3d(march, i, clock);
        assert_true(hypot(at[i].x - slot.x, at[i].z - slot.z) <= agents[i].radius);
        assert_true(at[i].y == DECK_HEIGHT && slot.y == DECK_HEIGHT);
    }
    pathyard_march_free(march);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_goes_from_under_a_deck_onto_it),
        cmocka_unit_test(a_group_is_steered_there_by_heights),
    };
    return cmocka_run_group_tests(tests, open_bridge, close_bridge);
}
