/* The accounts' decisions. Blocks are only charged, never allocated, and the cache is a number. */
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "workers/runtime/memory/account.h"
#include "workers/runtime/memory/charges.h"
#include "workers/runtime/memory/limit.h"

#define MIB ((size_t)1 << 20)
#define LIMIT (1024 * MIB)

enum { NOISY, QUIET, BODY_BYTES = 100 };

static atomic_size_t cached;

static bool evict(void *context, size_t bytes)
{
    (void)context;
    size_t freed = bytes < cached ? bytes : cached;
    cached -= freed;
    yard_refund(freed);
    yard_account_charge(NULL);
    return freed > 0;
}

static void wake(void *context)
{
    (void)context;
}

static int start(NO_STATE)
{
    return !yard_memory_start(LIMIT, (yard_memory_hooks){evict, wake, NULL});
}

static int stop(NO_STATE)
{
    yard_memory_stop();
    evict(NULL, SIZE_MAX);
    yard_account_stats left = yard_accounts_read_stats();
    return left.body_bytes + left.large_jobs + left.waiting_jobs != 0 ||
           yard_memory_read_stats().used_bytes > 32 * MIB;
}

static bool allocate(yard_account *account, size_t bytes)
{
    yard_account_charge(account);
    bool ok = yard_charge(bytes, true);
    yard_account_charge(NULL);
    return ok;
}

static yard_run_verdict end_run(yard_account *account)
{
    yard_account_charge(account);
    yard_refund((size_t)account->bytes);
    yard_account_charge(NULL);
    return yard_account_end_run(account, yard_account_is_refused(account));
}

static void finish(yard_account *account)
{
    assert_int_equal(end_run(account), YARD_RUN_STANDS);
    yard_account_close(account);
}

/* True if it has the bytes, and false if it now waits. */
static bool begin(yard_account *account, uint64_t client, size_t bytes)
{
    yard_account_open(account, client, BODY_BYTES);
    if (allocate(account, bytes))
        return true;
    assert_int_equal(end_run(account), YARD_RUN_AGAIN);
    assert_true(yard_account_must_wait(account));
    return false;
}

static void a_backlog_leaves_room_for_others_and_ends_in_order(NO_STATE)
{
    enum { COUNT = 40 };
    yard_account backlog[COUNT], small, other;
    bool has_begun[COUNT];
    for (int i = 0; i < COUNT; i++)
        has_begun[i] = begin(&backlog[i], NOISY, 150 * MIB);
    assert_true(has_begun[0] && has_begun[1] && !has_begun[COUNT - 1]);
    assert_true(begin(&small, NOISY, MIB));
    assert_true(begin(&other, QUIET, 100 * MIB));
    finish(&small);
    finish(&other);
    for (int i = 0; i < COUNT; i++) {
        assert_false(yard_account_must_wait(&backlog[i]));
        assert_true(has_begun[i] || allocate(&backlog[i], 150 * MIB));
        assert_in_range(yard_memory_read_stats().used_bytes, 150 * MIB, LIMIT / 2);
        finish(&backlog[i]);
    }
}

static void clients_take_turns_at_the_whole_room(NO_STATE)
{
    yard_account noisy[3], quiet;
    for (int i = 0; i < 3; i++)
        assert_int_equal(begin(&noisy[i], NOISY, 700 * MIB), i == 0);
    assert_false(begin(&quiet, QUIET, 700 * MIB));
    finish(&noisy[0]);
    finish(&noisy[1]);
    assert_false(yard_account_must_wait(&quiet));
    assert_true(yard_account_must_wait(&noisy[2]));
    yard_account_close(&noisy[2]); /* as if it had expired */
    finish(&quiet);
}

static void jobs_that_outgrow_each_other_run_one_after_the_other(NO_STATE)
{
    yard_account first, second;
    assert_true(begin(&first, NOISY, 50 * MIB) && begin(&second, QUIET, 50 * MIB));
    assert_true(allocate(&first, 500 * MIB));
    assert_false(allocate(&second, 500 * MIB));
    assert_int_equal(end_run(&second), YARD_RUN_AGAIN);
    assert_true(yard_account_must_wait(&second));
    finish(&first);
    assert_false(yard_account_must_wait(&second));
    assert_true(allocate(&second, 550 * MIB));
    finish(&second);
}

/* A slow machine may not evict in time, which costs only another run. */
static yard_run_verdict run_alone(size_t bytes)
{
    yard_account job;
    yard_account_open(&job, NOISY, BODY_BYTES);
    yard_run_verdict verdict;
    do {
        while (yard_account_must_wait(&job))
            usleep(1000);
        allocate(&job, bytes);
    } while ((verdict = end_run(&job)) == YARD_RUN_AGAIN);
    yard_account_close(&job);
    return verdict;
}

static void the_cache_yields_only_to_a_job_that_could_fit(NO_STATE)
{
    assert_true(allocate(NULL, 500 * MIB));
    cached = 500 * MIB;
    assert_int_equal(run_alone(LIMIT), YARD_RUN_TOO_LARGE);
    assert_int_equal(cached, 500 * MIB);
    assert_int_equal(run_alone(600 * MIB), YARD_RUN_STANDS);
    assert_in_range(cached, 100 * MIB, 200 * MIB);
}

static void the_worlds_do_not_yield(NO_STATE)
{
    assert_true(allocate(NULL, 500 * MIB));
    assert_int_equal(run_alone(400 * MIB), YARD_RUN_TOO_LARGE);
    assert_int_equal(run_alone(200 * MIB), YARD_RUN_STANDS);
    yard_refund(500 * MIB);
}

static void outlast_an_edit(size_t edit_bytes, size_t job_bytes)
{
    yard_account job;
    assert_true(begin(&job, QUIET, 10 * MIB));
    finish(&job);
    assert_true(allocate(NULL, edit_bytes));
    yard_account_open(&job, QUIET, BODY_BYTES);
    for (int run = 0; run < 3; run++) {
        assert_false(allocate(&job, job_bytes));
        assert_int_equal(end_run(&job), YARD_RUN_AGAIN);
    }
    yard_refund(edit_bytes);
    assert_true(allocate(&job, job_bytes));
    finish(&job);
}

static void a_job_outlasts_an_edit_that_holds_the_room(NO_STATE)
{
    outlast_an_edit(800 * MIB, 100 * MIB);
    outlast_an_edit(200 * MIB, 700 * MIB);
}

static void a_job_with_long_runs_is_not_tried_for_ever(NO_STATE)
{
    yard_account job;
    assert_true(allocate(NULL, 800 * MIB));
    yard_account_open(&job, QUIET, BODY_BYTES);
    assert_false(allocate(&job, 100 * MIB));
    assert_int_equal(end_run(&job), YARD_RUN_AGAIN);
    usleep(3100000); /* longer than the wait for room */
    yard_run_verdict verdict;
    int runs = 0;
    do
        assert_false(allocate(&job, 100 * MIB));
    while ((verdict = end_run(&job)) == YARD_RUN_AGAIN && ++runs < 16);
    assert_int_equal(verdict, YARD_RUN_TOO_LARGE);
    yard_account_close(&job);
    yard_refund(800 * MIB);
}

static void *allocate_and_free(void *unused)
{
    yard_charge(100, true);
    yard_refund(100);
    return unused;
}

static void threads_that_end_leave_nothing_counted(NO_STATE)
{
    yard_memory_stop(); /* so that the overhead is not measured again */
    size_t before = yard_memory_read_stats().used_bytes;
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, allocate_and_free, NULL), 0);
        pthread_join(thread, NULL);
    }
    assert_int_equal(yard_memory_read_stats().used_bytes, before);
}

static void a_build_that_never_fits_is_tried_once_for_each_limit(NO_STATE)
{
    yard_account job;
    for (int i = 0; i < 3; i++) {
        yard_memory_set_limit(i < 2 ? LIMIT : LIMIT / 2);
        yard_account_open(&job, NOISY, BODY_BYTES);
        assert_true(yard_account_begin_build(&job, 8));
        yard_account_end_build(&job);
        assert_int_equal(yard_account_begin_build(&job, 7), i != 1);
        assert_false(allocate(&job, LIMIT));
        assert_int_equal(end_run(&job), YARD_RUN_TOO_LARGE);
        yard_account_close(&job);
    }
}

static void *unwind_when_refused(void *job)
{
    while (!yard_account_is_refused(job))
        sched_yield();
    return end_run(job) == YARD_RUN_AGAIN ? job : NULL;
}

static void an_edit_stops_a_job_that_is_in_its_way(NO_STATE)
{
    yard_account job;
    assert_true(begin(&job, NOISY, 700 * MIB));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, unwind_when_refused, &job), 0);
    assert_true(allocate(NULL, 400 * MIB));
    void *stopped;
    pthread_join(thread, &stopped);
    assert_non_null(stopped);
    assert_in_range(yard_memory_read_stats().used_bytes, 400 * MIB, 450 * MIB);
    yard_refund(400 * MIB);
    assert_true(allocate(&job, 700 * MIB));
    finish(&job);
}

static void bodies_have_a_share(NO_STATE)
{
    yard_account jobs[2];
    yard_account_open(&jobs[0], NOISY, 100 * MIB);
    assert_int_equal(yard_accounts_body_room(), 28 * MIB);
    yard_account_open(&jobs[1], NOISY, 100 * MIB);
    assert_int_equal(yard_accounts_body_room(), 0);
    finish(&jobs[0]);
    finish(&jobs[1]);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_backlog_leaves_room_for_others_and_ends_in_order),
        TEST(clients_take_turns_at_the_whole_room),
        TEST(jobs_that_outgrow_each_other_run_one_after_the_other),
        TEST(the_cache_yields_only_to_a_job_that_could_fit),
        TEST(the_worlds_do_not_yield),
        TEST(a_job_outlasts_an_edit_that_holds_the_room),
        TEST(a_job_with_long_runs_is_not_tried_for_ever),
        TEST(threads_that_end_leave_nothing_counted),
        TEST(a_build_that_never_fits_is_tried_once_for_each_limit),
        TEST(an_edit_stops_a_job_that_is_in_its_way),
        TEST(bodies_have_a_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
