/* The figures that operators see: heavy hitters against exact counts, and the rules that bound
 * labels and log lines. The clock is simulated. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workers/runtime/base/heavy_hitters.h"
#include "workers/runtime/base/labels.h"
#include "workers/runtime/base/thrashing.h"

enum { NAMES = 100000 };

typedef struct {
    char text[24];
} numeral;

static numeral name_of(size_t number)
{
    numeral name;
    snprintf(name.text, sizeof name.text, "%zu", number);
    return name;
}

static size_t next_random(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

static yard_recent_hitters *create_recent(void)
{
    yard_recent_hitters *recent = test_calloc(1, sizeof *recent);
    pthread_mutex_init(&recent->lock, NULL);
    return recent;
}

/* Every name is used, and name i of the first ten takes about 1/(i + 1) of 5% of the jobs. Name 9
 * sends nothing until the summaries are full of others. */
static void weights_are_within_the_bound_among_many_names(void **state)
{
    (void)state;
    enum { JOBS = 3 * NAMES / 2, SPAN_MS = (YARD_PANES - 1) * YARD_PANE_MS };
    yard_recent_hitters *recent = create_recent();
    uint64_t *exact = test_calloc(NAMES, sizeof *exact);
    uint64_t total = 0;
    uint64_t random = 1;
    size_t unused = 0;
    for (size_t job = 0; job < JOBS; job++) {
        size_t number = next_random(&random, 10);
        if (next_random(&random, 2 * (number + 1)) > 0 || (number == 9 && job < JOBS / 2))
            number = unused++ % NAMES;
        uint64_t weight = 1 + next_random(&random, 1000);
        yard_recent_hitters_add(recent, yard_bytes_of(name_of(number).text), weight,
                                (uint64_t)job * SPAN_MS / JOBS);
        exact[number] += weight;
        total += weight;
    }
    assert_true(unused >= NAMES);
    yard_ranking ranking;
    yard_recent_hitters_rank(recent, SPAN_MS, &ranking);
    assert_int_equal(ranking.total, total);
    assert_string_equal(ranking.items[0].name, "0");
    for (size_t i = 0; i < ranking.count; i++) {
        uint64_t *weight = &exact[strtoul(ranking.items[i].name, NULL, 10)];
        assert_true(ranking.items[i].weight <= *weight);
        assert_true(i == 0 || ranking.items[i].weight <= ranking.items[i - 1].weight);
        *weight -= ranking.items[i].weight;
    }
    for (size_t number = 0; number < NAMES; number++)
        assert_true(exact[number] <= total / YARD_HITTERS);
    test_free(exact);
    test_free(recent);
}

static void few_names_are_exact_and_leave_with_the_window(void **state)
{
    (void)state;
    yard_recent_hitters *recent = create_recent();
    for (uint64_t pane = 0; pane < YARD_PANES; pane++)
        for (size_t number = 1; number <= YARD_HITTERS; number++)
            yard_recent_hitters_add(recent, yard_bytes_of(name_of(number).text), number,
                                    pane * YARD_PANE_MS);
    yard_recent_hitters_add(recent, yard_bytes_of("not \"a\" name"), 1000000, 0);
    yard_ranking ranking;
    for (uint64_t gone = 0; gone < YARD_PANES; gone++) {
        yard_recent_hitters_rank(recent, (YARD_PANES - 1 + gone) * YARD_PANE_MS, &ranking);
        assert_int_equal(ranking.count, YARD_RANKED);
        for (size_t i = 0; i < ranking.count; i++) {
            assert_string_equal(ranking.items[i].name, name_of(YARD_HITTERS - i).text);
            assert_int_equal(ranking.items[i].weight, (YARD_HITTERS - i) * (YARD_PANES - gone));
        }
    }
    yard_recent_hitters_rank(recent, UINT64_C(1) << 50, &ranking);
    assert_int_equal(ranking.count, 0);
    assert_int_equal(ranking.total, 0);
    test_free(recent);
}

static void a_new_name_each_minute_makes_few_labels(void **state)
{
    (void)state;
    enum { HOURS = 24, MINUTES = 60 * HOURS };
    yard_labels labels = {0};
    size_t light = 0;
    size_t heavy = 0;
    for (size_t minute = 0; minute < MINUTES; minute++)
        light += yard_labels_admit(&labels, name_of(minute).text, false, minute * 60000);
    assert_int_equal(light, YARD_LABELS / 2);
    for (size_t minute = MINUTES; minute < (size_t)2 * MINUTES; minute++) {
        assert_true(yard_labels_admit(&labels, "steady", true, minute * 60000));
        heavy += yard_labels_admit(&labels, name_of(minute).text, true, minute * 60000);
    }
    assert_int_equal(heavy, YARD_LABELS / 2 - 1 + HOURS);
}

static void a_rate_limit_allows_a_burst_and_then_a_trickle(void **state)
{
    (void)state;
    yard_rate_limit limit = {0};
    size_t allowed = 0;
    for (uint64_t now_ms = 0; now_ms <= 60000; now_ms++)
        allowed += yard_rate_limit_allows(&limit, 10, 5000, now_ms);
    assert_int_equal(allowed, 10 + 12);
}

static bool thrashes(uint64_t hits, uint64_t rebuilds, uint64_t time_ms)
{
    yard_thrashing state = {0};
    yard_cache_reading reading = {hits, {rebuilds, time_ms * 1000}};
    yard_thrashing_update(&state, (yard_cache_reading){0}, 1);
    yard_thrashing_update(&state, reading, 1 + YARD_THRASHING_WINDOW_MS);
    bool verdict = state.is_thrashing;
    yard_thrashing_update(&state, reading, 1 + 2 * YARD_THRASHING_WINDOW_MS);
    assert_false(state.is_thrashing);
    return verdict;
}

static void thrashing_is_rebuilding_often_or_for_long(void **state)
{
    (void)state;
    assert_true(thrashes(0, 30, 10));          /* every job rebuilds */
    assert_true(thrashes(1000000, 30, 20000)); /* beside a world that is always hit */
    assert_false(thrashes(1000000, 30, 100));  /* a long tail */
    assert_false(thrashes(0, 3, 20000));       /* one large world came back */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_within_the_bound_among_many_names),
        cmocka_unit_test(few_names_are_exact_and_leave_with_the_window),
        cmocka_unit_test(a_new_name_each_minute_makes_few_labels),
        cmocka_unit_test(a_rate_limit_allows_a_burst_and_then_a_trickle),
        cmocka_unit_test(thrashing_is_rebuilding_often_or_for_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
