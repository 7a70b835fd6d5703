#include <math.h>

#include "maps/crowd/strategy.h"
#include "tests/support/unit.h"
#include "tests/support/walker.h"

static const yard_point corner[] = {{0, 0}, {10, 0}, {10, 0}, {10, 10}};

static void check_prediction(yard_update update, double time, double x, double y)
{
    yard_point shown = yard_strategy_predict(walker_route(corner, 4), &update, time);
    assert_float_equal(shown.x, x, 1e-9);
    assert_float_equal(shown.y, y, 1e-9);
}

static void a_receiver_turns_with_the_route_and_stops_at_its_end(NO_STATE)
{
    yard_update update = {.time = 100, .position = {4, 0}, .velocity = {2, 0}, .leg = 1};
    check_prediction(update, 101, 6, 0);
    check_prediction(update, 105, 10, 4);
    check_prediction(update, 500, 10, 10);
    update.position.y = 3;
    check_prediction(update, 100, 4, 3);
}

static void with_no_leg_or_an_unknown_one_it_goes_straight_on(NO_STATE)
{
    check_prediction((yard_update){0, {4, 0}, {2, 1}, 0}, 5, 14, 5);
    check_prediction((yard_update){0, {4, 0}, {2, 1}, 4}, 5, 14, 5);
    check_prediction((yard_update){0, {4, 0}, {2, 1}, UINT32_MAX}, 5, 14, 5);
}

static void a_sender_uses_the_route_only_for_those_who_follow_it(NO_STATE)
{
    yard_strategy route = walker_route(corner, 4);
    yard_update following = {0, {10, 2}, {0, 1}, 0};
    yard_update going_back = {0, {10, 2}, {0, -1}, 0};
    yard_update leaving = {0, {8, 0}, {1, 0}, 1};
    yard_update gone_past = {8, {16, 0}, {1, 0}, 0};
    assert_true(yard_strategy_track(route, NULL, 1, &following));
    assert_true(yard_strategy_track(route, NULL, 1, &going_back));
    assert_true(yard_strategy_track(route, &leaving, 1, &gone_past));
    assert_int_equal(following.leg, 3);
    assert_int_equal(going_back.leg, 0);
    assert_int_equal(gone_past.leg, 0);
}

static void the_error_stays_within_the_threshold_and_routes_save_updates(NO_STATE)
{
    enum { POINTS = 12 };
    size_t updates[2] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        rng random = {seed};
        yard_point route[POINTS];
        for (size_t i = 0; i < POINTS; i++)
            route[i] =
                yard_centre_of(yard_coordinates(rng_cell(&random, (yard_rect){-20, -20, 40, 40})));
        double noise = rng_between(&random, 0, 40) / 100.0;
        double threshold = rng_between(&random, 1, 20) / 10.0;
        for (size_t knows_route = 0; knows_route < 2; knows_route++) {
            rng gait = random;
            double worst = 0;
            updates[knows_route] += walker_count_updates(walker_start(route, POINTS, noise, &gait),
                                                         knows_route, threshold, &worst);
            assert_true(worst <= threshold);
        }
    }
    assert_true(updates[true] < updates[false]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receiver_turns_with_the_route_and_stops_at_its_end),
        cmocka_unit_test(with_no_leg_or_an_unknown_one_it_goes_straight_on),
        cmocka_unit_test(a_sender_uses_the_route_only_for_those_who_follow_it),
        cmocka_unit_test(the_error_stays_within_the_threshold_and_routes_save_updates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
