/* Steering, judged by what becomes of simulated crowds. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/crowd/steer/scene/kd_tree.h"
#include "tests/support/crowd.h"
#include "tests/support/must.h"
#include "tests/support/unit.h"

static const double no_overlap = 1e-5;

static void assert_all_arrive(crowd *scene, double max_seconds, double max_overlap)
{
    crowd_outcome outcome = crowd_run(scene, max_seconds);
    if (outcome.arrived < scene->query.agent_count || outcome.overlap > max_overlap ||
        outcome.wall_overlap > max_overlap)
        fail_msg("%zu arrived in %.0f s, with overlaps of %g, and %g with walls", outcome.arrived,
                 outcome.seconds, outcome.overlap, outcome.wall_overlap);
    crowd_destroy(scene);
}

static void send(yard_agent *agent, yard_point from, yard_point to)
{
    agent->position = on_ground(from);
    agent->target = on_ground(to);
    agent->has_target = true;
}

static void agents_swap_across_a_circle(NO_STATE)
{
    static const size_t counts[] = {2, 3, 4, 5, 6, 8, 12, 16, 32, 100, 250};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        crowd scene = crowd_on_circle(counts[i]);
        assert_all_arrive(&scene, 30 + (double)counts[i], no_overlap);
    }
}

static void two_crowds_of_200_pass_through_one_archway(NO_STATE)
{
    crowd scene = crowd_at_archway(200, 4, 1);
    assert_all_arrive(&scene, 600, no_overlap);
}

static void agents_take_turns_at_a_door_for_one(NO_STATE)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        crowd scene = crowd_at_archway(10, 1, seed);
        assert_all_arrive(&scene, 400, no_overlap);
    }
}

static void a_crowd_settles_into_places_a_cell_apart(NO_STATE)
{
    crowd scene = crowd_create(100, NULL);
    yard_rect square = {0, 0, 10, 10};
    for (size_t i = 0; i < scene.query.agent_count; i++) {
        yard_point start =
            yard_centre_of(yard_coordinates(grid_cell(&(grid){.bounds = square}, i)));
        yard_point end =
            yard_centre_of(yard_coordinates(grid_cell(&(grid){.bounds = square}, i * 37 % 100)));
        send(&scene.agents[i], start, (yard_point){end.x + 30, end.y});
    }
    assert_all_arrive(&scene, 400, no_overlap);
}

static void unlike_agents_do_not_touch_though_they_heed_one_neighbour(NO_STATE)
{
    crowd scene = crowd_milling(200, true, 1);
    scene.query.neighbours = 1;
    scene.query.time_step = 0.5;
    for (size_t i = 0; i < scene.query.agent_count; i++) {
        scene.agents[i].position =
            on_ground(yard_centre_of(yard_cell_under(from_above(scene.agents[i].position))));
        scene.agents[i].radius = 0.1 * (double)(1 + i % 7);
        scene.agents[i].max_speed = (double)(i % 5);
    }
    crowd_outcome outcome = crowd_run(&scene, 60);
    assert_true(outcome.overlap < no_overlap && outcome.wall_overlap < no_overlap);
    crowd_destroy(&scene);
}

static void a_collision_is_avoided_only_within_the_horizon(NO_STATE)
{
    crowd scene = crowd_create(2, NULL);
    scene.agents[0].preferred_velocity = scene.agents[0].velocity = (yard_point){1, 0};
    scene.agents[1].preferred_velocity = scene.agents[1].velocity = (yard_point){-1, 0};
    scene.agents[1].position = on_ground((yard_point){5, 0}); /* they would touch in 2.1 s */
    MUST(crowd_steer(&scene));
    assert_true(scene.results[0].velocity.x == 1 && scene.results[0].velocity.y == 0);
    scene.query.horizon = 3;
    MUST(crowd_steer(&scene));
    yard_point own = scene.results[0].velocity;
    assert_true(own.y > 0); /* to its right */
    assert_true(yard_length(yard_point_plus(own, scene.results[1].velocity, 1)) < 1e-9);
    assert_true(5 * yard_unit(own).y >= 0.8 - 1e-6); /* how near their centres will pass */
    crowd_destroy(&scene);
}

static void agents_on_one_spot_part(NO_STATE)
{
    crowd scene = crowd_create(100, NULL);
    crowd_run(&scene, 60);
    assert_true(crowd_run(&scene, 1).overlap < 1e-3);
    crowd_destroy(&scene);
}

static void an_agent_slides_along_a_wall_at_full_speed(NO_STATE)
{
    grid map = grid_create((yard_rect){-40, -7, 64, 32}, 1);
    crowd scene = crowd_create(1, &map);
    scene.agents[0].position = on_ground((yard_point){-8.3, -6.6});
    scene.agents[0].preferred_velocity = (yard_point){1, -1};
    MUST(crowd_steer(&scene));
    assert_true(yard_distance(scene.results[0].velocity, (yard_point){1, 0}) < 1e-6);
    crowd_destroy(&scene);
}

static void agents_find_their_way_through_a_maze_far_from_zero(NO_STATE)
{
    yard_rect bounds = {-200000000, 100000000, 41, 40};
    grid map = grid_create(bounds, 1);
    for (int32_t wall = 1; wall < 8; wall++)
        grid_fill(&map, (yard_rect){bounds.x + 5 * wall, bounds.y + 2 * (wall % 2), 1, 38}, 0);
    crowd scene = crowd_create(12, &map);
    yard_field_cache_destroy(scene.fields);
    scene.fields = yard_field_cache_create(0);
    for (size_t i = 0; i < scene.query.agent_count; i++) {
        send(&scene.agents[i], (yard_point){bounds.x + 2, bounds.y + 9.0 + (double)i},
             (yard_point){bounds.x + 38, bounds.y + 20});
        scene.agents[i].within = 4;
    }
    assert_all_arrive(&scene, 400, no_overlap);
}

static void a_zone_lets_a_wide_agent_through_a_narrow_archway(NO_STATE)
{
    crowd scene = crowd_at_archway(1, 1, 1);
    scene.query.agent_count = 1;
    scene.agents[0].radius = 0.7;
    crowd_outcome outcome = crowd_run(&scene, 100);
    assert_true(outcome.arrived == 0 && outcome.wall_overlap < no_overlap);
    yard_zone archway = crowd_archway_zone(1, 0.5);
    scene.query.zones = &archway;
    scene.query.zone_count = 1;
    assert_all_arrive(&scene, 100, 0.03);
}

static void crowds_regain_their_size_without_bursting_into_each_other(NO_STATE)
{
    crowd scene = crowd_at_archway(40, 2, 1);
    yard_zone archway = crowd_archway_zone(2, 0.5);
    scene.query.zones = &archway;
    scene.query.zone_count = 1;
    assert_all_arrive(&scene, 300, 0.03);
}

static void agents_in_walls_or_outside_come_out(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 20, 20}, 1);
    grid_fill(&map, (yard_rect){5, 5, 5, 5}, 0);
    crowd scene = crowd_create(3, &map);
    send(&scene.agents[0], (yard_point){7, 7}, (yard_point){15, 15});
    send(&scene.agents[1], (yard_point){-4, 30}, (yard_point){15, 5});
    send(&scene.agents[2], (yard_point){10, 10}, (yard_point){2, 2}); /* on the wall's corner */
    MUST(crowd_steer(&scene));
    assert_int_equal(scene.results[0].status, YARD_ANSWER_START_BLOCKED);
    assert_int_equal(scene.results[1].status, YARD_ANSWER_OUT_OF_BOUNDS);
    assert_int_equal(scene.results[2].status, YARD_ANSWER_OK);
    assert_int_equal(crowd_run(&scene, 60).arrived, 3);
    crowd_destroy(&scene);
}

static double gap_between(const yard_agent_state *a, const yard_agent_state *b)
{
    return yard_distance(a->position, b->position) - a->radius - b->radius;
}

static void the_tree_finds_the_nearest_edges(NO_STATE)
{
    enum { COUNT = 1500, MAX = 7, RANGE = 3 };
    yard_agent_state *states = must_allocate(COUNT, sizeof *states);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        double spread = i % 10 == 0 ? 0 : i % 3 ? 200 : 10;
        states[i].position.x = spread * yard_random_share(&seed);
        states[i].position.y = spread * yard_random_share(&seed);
        states[i].radius = i % 97 == 1 ? 9 : yard_random_share(&seed);
    }
    yard_kd_tree tree = {0};
    assert_true(yard_kd_tree_build(&tree, states, COUNT, (yard_stop){0}));
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t found[MAX];
        size_t count = yard_kd_tree_nearest(&tree, i, RANGE, MAX, found);
        double limit = count < MAX ? RANGE : gap_between(&states[i], &states[found[MAX - 1]]);
        size_t missed = 0;
        for (size_t j = 0; j < COUNT; j++)
            missed += j != i && gap_between(&states[i], &states[j]) < limit - 1e-5;
        for (size_t j = 0; j < count; j++) {
            double gap = gap_between(&states[i], &states[found[j]]);
            assert_true(found[j] != i && gap <= limit + 1e-5 && gap <= RANGE);
            missed -= gap < limit - 1e-5;
        }
        assert_int_equal(missed, 0);
    }
    yard_kd_tree_clear(&tree);
    free(states);
}

static double extreme(uint64_t *seed, double min, double max)
{
    const double choices[] = {min, max, fmax(min, 0), 1, 1 + yard_random_share(seed) * 9};
    return choices[yard_random_below(seed, COUNT_OF(choices))];
}

static yard_point extreme_point(uint64_t *seed, double max)
{
    double x = extreme(seed, -max, max);
    return (yard_point){x, extreme(seed, -max, max)};
}

static void extreme_numbers_give_velocities_within_the_top_speed(NO_STATE)
{
    crowd scene = crowd_at_archway(50, 2, 1);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        scene.query.time_step = extreme(&seed, YARD_MIN_STEER_MEASURE, YARD_MAX_STEER_SECONDS);
        scene.query.horizon = extreme(&seed, YARD_MIN_STEER_MEASURE, YARD_MAX_STEER_SECONDS);
        scene.query.wall_horizon = extreme(&seed, YARD_MIN_STEER_MEASURE, YARD_MAX_STEER_SECONDS);
        scene.query.range = extreme(&seed, 0, YARD_MAX_STEER_COORDINATE);
        scene.query.neighbours = (size_t)extreme(&seed, 1, YARD_MAX_NEIGHBOURS);
        for (yard_agent *agent = scene.agents; agent < scene.agents + 100; agent++) {
            agent->position = on_ground(extreme_point(&seed, YARD_MAX_STEER_COORDINATE));
            agent->target = on_ground(extreme_point(&seed, YARD_MAX_STEER_COORDINATE));
            agent->velocity = extreme_point(&seed, YARD_MAX_AGENT_SPEED);
            agent->preferred_velocity = extreme_point(&seed, YARD_MAX_AGENT_SPEED);
            agent->radius = extreme(&seed, YARD_MIN_STEER_MEASURE, YARD_MAX_AGENT_RADIUS);
            agent->max_speed = extreme(&seed, 0, YARD_MAX_AGENT_SPEED);
            agent->has_target = yard_random_below(&seed, 2);
        }
        MUST(yard_steer(round % 2 ? &scene.world : NULL, scene.fields, scene.engine.searcher,
                        &scene.query, scene.results));
        for (size_t i = 0; i < scene.query.agent_count; i++)
            assert_true(yard_length(scene.results[i].velocity) <= scene.agents[i].max_speed + 1e-6);
    }
    crowd_destroy(&scene);
}

static bool has_run_out(void *context)
{
    return (*(int *)context)-- <= 0;
}

static void it_can_be_stopped_at_any_stage_and_then_gives_the_same(NO_STATE)
{
    crowd scene = crowd_at_archway(10, 2, 1);
    MUST(crowd_steer(&scene));
    yard_point first[20];
    for (size_t i = 0; i < COUNT_OF(first); i++)
        first[i] = scene.results[i].velocity;
    int stops = 0;
    int left = 0;
    yard_searcher_set_stop_check(scene.engine.searcher, has_run_out, &left);
    while (crowd_steer(&scene) == YARD_STOPPED)
        left = ++stops;
    assert_true(stops >= 3);
    for (size_t i = 0; i < COUNT_OF(first); i++)
        assert_true(yard_distance(first[i], scene.results[i].velocity) == 0);
    crowd_destroy(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agents_swap_across_a_circle),
        cmocka_unit_test(two_crowds_of_200_pass_through_one_archway),
        cmocka_unit_test(agents_take_turns_at_a_door_for_one),
        cmocka_unit_test(a_crowd_settles_into_places_a_cell_apart),
        cmocka_unit_test(unlike_agents_do_not_touch_though_they_heed_one_neighbour),
        cmocka_unit_test(a_collision_is_avoided_only_within_the_horizon),
        cmocka_unit_test(agents_on_one_spot_part),
        cmocka_unit_test(an_agent_slides_along_a_wall_at_full_speed),
        cmocka_unit_test(agents_find_their_way_through_a_maze_far_from_zero),
        cmocka_unit_test(a_zone_lets_a_wide_agent_through_a_narrow_archway),
        cmocka_unit_test(crowds_regain_their_size_without_bursting_into_each_other),
        cmocka_unit_test(agents_in_walls_or_outside_come_out),
        cmocka_unit_test(the_tree_finds_the_nearest_edges),
        cmocka_unit_test(extreme_numbers_give_velocities_within_the_top_speed),
        cmocka_unit_test(it_can_be_stopped_at_any_stage_and_then_gives_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
