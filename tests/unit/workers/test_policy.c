/* The pool's policy, on one simulated CPU with a simulated clock. */
#include "maps/base/array.h"
#include "tests/support/unit.h"
#include "workers/runtime/dispatch/policy/clients.h"

/* A client that always has work, in steps of one length. */
typedef struct {
    yard_turn turn;
    yard_pool_client *client;
    uint64_t step_us, used_us;
} greedy;

static yard_share root;
static yard_clients urgent, bulk;

static int set_up(NO_STATE)
{
    yard_share_init(&root, NULL, YARD_FULL_WEIGHT);
    yard_clients_init(&urgent, &root, YARD_FULL_WEIGHT);
    yard_clients_init(&bulk, &root, 1);
    return 0;
}

static int tear_down(NO_STATE)
{
    yard_clients_destroy(&urgent);
    yard_clients_destroy(&bulk);
    return 0;
}

static bool any(const yard_turn *turn, void *context)
{
    (void)turn, (void)context;
    return true;
}

static void arrive(greedy *one, yard_clients *queue, uint64_t name, uint64_t step_us)
{
    *one = (greedy){.client = yard_clients_hold(queue, (yard_hash){name, 0}), .step_us = step_us};
    yard_turn_move(&one->turn, yard_pool_client_level(one->client, 0), true);
}

static void depart(greedy *one)
{
    yard_turn_move(&one->turn, NULL, false);
    yard_pool_client_release(one->client);
}

/* Returns the last to run. */
static greedy *run_for(uint64_t time_us)
{
    greedy *first = NULL;
    for (uint64_t now_us = 0; now_us < time_us; now_us += first->step_us) {
        first = (greedy *)yard_share_first(&root, any, NULL);
        yard_turn_move(&first->turn, first->turn.share, false);
        yard_share_charge(first->turn.share, first->step_us);
        first->used_us += first->step_us;
        yard_turn_move(&first->turn, first->turn.share, true);
    }
    return first;
}

static void clients_get_equal_time_and_bulk_a_tenth(NO_STATE)
{
    greedy all[5];
    const uint64_t steps_us[] = {20, 300, 2000, 50, 1000};
    for (size_t i = 0; i < YARD_COUNT_OF(all); i++)
        arrive(&all[i], i < 3 ? &urgent : &bulk, i, steps_us[i]);
    run_for(1000000);
    for (size_t i = 0; i < 3; i++)
        assert_in_range(all[i].used_us, 290000, 310000);
    for (size_t i = 3; i < 5; i++)
        assert_in_range(all[i].used_us, 45000, 55000);
}

static void an_idle_client_is_next_but_has_no_credit(NO_STATE)
{
    greedy busy[30];
    greedy quiet;
    arrive(&quiet, &urgent, 99, 100);
    run_for(100);
    depart(&quiet);
    for (size_t i = 0; i < YARD_COUNT_OF(busy); i++)
        arrive(&busy[i], &urgent, i, 2000);
    const greedy *running = run_for(10000000);
    arrive(&quiet, &urgent, 99, 100);
    assert_ptr_equal(yard_share_first(&root, any, NULL), &quiet.turn);
    assert_true(yard_share_displaces(quiet.turn.share, running->turn.share));
    run_for(310000);
    assert_in_range(quiet.used_us, 8000, 15000);
}

static void bulk_owes_nothing_for_time_that_was_spare(NO_STATE)
{
    greedy planner;
    greedy shard;
    arrive(&planner, &bulk, 1, 1000);
    run_for(5000000);
    planner.used_us = 0;
    arrive(&shard, &urgent, 1, 1000);
    assert_true(yard_share_displaces(shard.turn.share, planner.turn.share));
    run_for(100000);
    assert_in_range(planner.used_us, 8000, 12000);
}

static void ever_new_names_starve_nobody_and_are_forgotten(NO_STATE)
{
    greedy old;
    arrive(&old, &urgent, 0, 1000);
    for (uint64_t name = 1; name < 10000; name++) {
        greedy passing;
        arrive(&passing, &urgent, name, 1000);
        while (passing.used_us == 0)
            run_for(1);
        depart(&passing);
    }
    assert_true(old.used_us > 3000000);
    assert_int_equal(urgent.index.count, YARD_MAX_IDLE_CLIENTS + 1);
}

static void a_long_job_shares_with_short_ones_which_go_in_order(NO_STATE)
{
    greedy jobs[3];
    for (size_t i = 0; i < 3; i++) {
        jobs[i] = (greedy){.turn.order = i,
                           .client = yard_clients_hold(&urgent, (yard_hash){1, 0}),
                           .step_us = 1000};
        yard_turn_move(&jobs[i].turn, yard_pool_client_level(jobs[i].client, i ? 0 : 100000), true);
    }
    run_for(100000);
    assert_in_range(jobs[0].used_us, 48000, 52000);
    assert_int_equal(jobs[2].used_us, 0);
}

static void one_backlog_leaves_another_client_its_room(NO_STATE)
{
    greedy noisy;
    arrive(&noisy, &urgent, 1, 1000);
    for (int i = 0; i < 500; i++)
        yard_pool_client_count(noisy.client, YARD_JOB_ABSENT, YARD_JOB_WAITING, 0);
    assert_int_equal(yard_clients_room(&urgent, 2, 0), 0);
    assert_int_equal(yard_clients_room_for(&urgent, (yard_hash){1, 0}, 2, 0).jobs, 0);
    assert_true(yard_clients_room_for(&urgent, (yard_hash){2, 0}, 2, 0).jobs > 0);
    for (int i = 0; i < 500; i++)
        yard_pool_client_count(noisy.client, YARD_JOB_WAITING, YARD_JOB_PARKED, 0);
    assert_true(yard_clients_room(&urgent, 2, 0) > 0);
}

enum { ALLOWED_US = 200000, SHED_COST_US = 20 };

/* Serves jobs of mixed costs oldest first. Returns the percentage of the time that gave answers. */
static uint64_t useful_percent(uint64_t load_percent, size_t count, size_t *lost)
{
    static const uint64_t costs_us[] = {1000, 60000, 5000, 1000, 20000, 3000, 1000};
    const uint64_t mean_cost_us = 13000;
    yard_shedder shedder = {0};
    uint64_t now_us = 0;
    uint64_t useful_us = 0;
    *lost = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t sent_us = i * mean_cost_us * 100 / load_percent;
        now_us = now_us > sent_us ? now_us : sent_us;
        yard_timed_job job = {ALLOWED_US, now_us - sent_us, .items = 1, .cpus = 1};
        if (yard_shedder_judge(&shedder, job, true, now_us) || job.age_us >= ALLOWED_US) {
            now_us += SHED_COST_US;
            ++*lost;
            continue;
        }
        uint64_t cost_us = costs_us[i % YARD_COUNT_OF(costs_us)];
        bool expires = job.age_us + cost_us > ALLOWED_US;
        uint64_t took_us = expires ? ALLOWED_US - job.age_us : cost_us;
        now_us += took_us;
        useful_us += expires ? 0 : took_us;
        *lost += expires;
        yard_shedder_note(&shedder, job, (yard_timed_run){took_us, took_us, expires}, true, now_us);
    }
    return 100 * useful_us / now_us;
}

static void overload_wastes_little(NO_STATE)
{
    size_t lost;
    assert_in_range(useful_percent(120, 5000, &lost), 90, 100);
    assert_in_range(useful_percent(300, 5000, &lost), 90, 100);
}

static void nothing_is_shed_that_would_all_be_in_time(NO_STATE)
{
    size_t lost;
    useful_percent(95, 5000, &lost);
    assert_int_equal(lost, 0);
    useful_percent(100000, 14, &lost); /* a burst of 182 ms */
    assert_int_equal(lost, 0);
}

static void a_wrong_estimate_sheds_only_under_overload(NO_STATE)
{
    yard_shedder shedder = {0};
    const yard_timed_job old = {ALLOWED_US, ALLOWED_US - 1000, .items = 1, .cpus = 1};
    yard_shedder_note(&shedder, old, (yard_timed_run){9000000, 9000000, false}, true, 0);
    assert_int_equal(yard_shedder_judge(&shedder, old, true, 0), 0);
    yard_shedder_note(&shedder, old, (yard_timed_run){1000, 1000, true}, true, 0);
    assert_int_not_equal(yard_shedder_judge(&shedder, old, true, 0), 0);
    assert_int_equal(yard_shedder_judge(&shedder, old, false, 0), 0);
    assert_int_equal(yard_shedder_judge(&shedder, old, true, 3000000), 0);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(clients_get_equal_time_and_bulk_a_tenth),
        TEST(an_idle_client_is_next_but_has_no_credit),
        TEST(bulk_owes_nothing_for_time_that_was_spare),
        TEST(ever_new_names_starve_nobody_and_are_forgotten),
        TEST(a_long_job_shares_with_short_ones_which_go_in_order),
        TEST(one_backlog_leaves_another_client_its_room),
        TEST(overload_wastes_little),
        TEST(nothing_is_shed_that_would_all_be_in_time),
        TEST(a_wrong_estimate_sheds_only_under_overload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
