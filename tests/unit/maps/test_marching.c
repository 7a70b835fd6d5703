/* Two simulated armies that are steered in formation through each other, while buildings go up. */
#include "tests/support/marching.h"
#include "tests/support/unit.h"

static void both_armies_reach_their_slots_and_none_enters_a_wall(NO_STATE)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        grid map = grid_create((yard_rect){0, 0, 170, 50}, 1);
        grid_fill(&map, (yard_rect){82, 0, 4, 17}, 0);
        grid_fill(&map, (yard_rect){82, 33, 4, 17}, 0);
        match game = match_create(&map, (match_rules){.each = 20, .length = 150, .seed = seed});
        const marching_outcome outcome = marching_run(&game, 300, INFINITY);
        assert_int_equal(outcome.crowd.arrived, 40);
        assert_true(outcome.crowd.seconds < 300);
        assert_int_equal(game.built, MATCH_BUILDINGS);
        assert_true(outcome.crowd.wall_overlap < 1e-3 && outcome.crowd.overlap < 1e-3);
        print_message("%.0f s, %.1f cells from their places\n", outcome.crowd.seconds,
                      outcome.mean_distance);
        assert_true(outcome.mean_distance < 4);
        match_destroy(&game);
    }
}

/* Each army has a strip of the map to itself, with a passage that is 4 or 5 cells wide. */
static match at_passages(size_t each, int32_t length)
{
    static const double radii[10] = {0.4, 0.9, 0.4, 0.4, 1.4, 0.4, 0.9, 0.4, 0.9, 0.4};
    grid map = grid_create((yard_rect){0, 0, 120, 90}, 1);
    grid_fill(&map, (yard_rect){0, 44, 120, 2}, 0);
    grid_fill(&map, (yard_rect){40, 0, length, 90}, 0);
    grid_fill(&map, (yard_rect){40, 20, length, 4}, 1);
    grid_fill(&map, (yard_rect){40, 65, length, 5}, 1);
    match game = {crowd_create(2 * each, &map), .goals = {{105.5, 22.5}, {105.5, 67.5}},
                  .built = MATCH_BUILDINGS};
    for (size_t i = 0; i < 2 * each; i++) {
        const size_t unit = i / 2;
        const size_t row = unit / 5 + i % 2 * 14;
        yard_agent *agent = &game.scene.agents[i];
        agent->position =
            on_ground((yard_point){3 + (double)(unit % 5) * 3.2, 16 + (double)row * 3.2});
        agent->radius = radii[unit % 10];
        agent->max_speed = 3;
        agent->has_target = true;
    }
    return game;
}

static void an_order_that_is_given_again_and_again_stalls_no_army(NO_STATE)
{
    for (int32_t length = 4; length <= 44; length += 40) {
        match game = at_passages(20, length);
        const marching_outcome outcome = marching_run(&game, 300, 2);
        print_message("%.0f s and %zu plans; the first was for %.0f s\n", outcome.crowd.seconds,
                      outcome.plans, outcome.planned_seconds);
        assert_int_equal(outcome.crowd.arrived, 40);
        assert_true(outcome.plans > 40 && outcome.crowd.seconds < 1.8 * outcome.planned_seconds);
        match_destroy(&game);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_armies_reach_their_slots_and_none_enters_a_wall),
        cmocka_unit_test(an_order_that_is_given_again_and_again_stalls_no_army),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
