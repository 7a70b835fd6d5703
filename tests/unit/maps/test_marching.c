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
        const marching_outcome outcome = marching_run(&game, 300);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_armies_reach_their_slots_and_none_enters_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
