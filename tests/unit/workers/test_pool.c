/* The pool with real threads, and jobs whose work is a function of the test. Nothing here is timed:
 * a long job runs until the test ends it, so a job that fails to get past one hangs. */
#include <stdio.h>
#include <unistd.h>

#include "maps/base/fork_join.h"
#include "maps/base/lru.h"
#include "tests/support/unit.h"
#include "workers/runtime/dispatch/pool.h"
#include "workers/runtime/dispatch/pool/state.h"

enum { MAX_JOBS = 400, PATIENCE_S = 120 };

typedef struct {
    void (*work)(yard_job *job);
    size_t slices; /* 0 for 1 */
    yard_claimed_job *claimed;
    atomic_uint reads, runs;
    atomic_bool is_answered;
} script;

static script scripts[MAX_JOBS];
static size_t script_count;
static yard_job_site site;
static yard_pool *pool;
static yard_lru lru;
static atomic_bool may_end, is_building, is_boosted;
static atomic_uint leaves;

static script *script_of(const yard_job *job)
{
    return &scripts[job->entry.stream_id.sequence];
}

static bool put_item(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)item, (void)searcher, (void)out;
    script_of(job)->runs++;
    script_of(job)->work(job);
    return !job->failed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __wrap_yard_job_read(yard_job *job);
void __wrap_yard_outbox_post_job(yard_claimed_job *claimed);

void __wrap_yard_job_read(yard_job *job)
{
    static const yard_op op = {.put_item = put_item};
    script *own = script_of(job);
    own->reads++;
    job->op = &op;
    job->item_count = own->slices ? own->slices : 1;
    job->items_per_slice = 1;
    job->is_quick = true;
}

void __wrap_yard_outbox_post_job(yard_claimed_job *claimed)
{
    script_of(&claimed->job)->is_answered = true;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(200)

static script *create(size_t client, void (*work)(yard_job *job))
{
    char name[32];
    snprintf(name, sizeof name, "c%zu", client);
    script *made = &scripts[script_count];
    yard_entry entry = {{0, script_count++}, yard_bytes_of(name), .id = yard_bytes_of("1")};
    *made = (script){.work = work, .claimed = yard_claimed_job_create(&site, &entry)};
    assert_non_null(made->claimed);
    return made;
}

static script *submit(script *made, yard_queue queue)
{
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    TAILQ_INSERT_TAIL(&list, made->claimed, turn);
    made->claimed->queue = queue;
    yard_pool_submit(pool, &list);
    return made;
}

static yard_fault_code outcome_of(const script *asked)
{
    AWAIT(asked->is_answered);
    return asked->claimed->job.failed ? asked->claimed->job.fault.code : YARD_NO_FAULT;
}

static void end_all(void)
{
    may_end = true;
    for (size_t i = 0; i < script_count; i++)
        if (!scripts[i].claimed->job.is_cancelled &&
            scripts[i].claimed->job.entry.stream_id.ms == 0)
            assert_int_equal(outcome_of(&scripts[i]), YARD_NO_FAULT);
}

static void release_nothing(void *item)
{
    (void)item;
}

static int set_up(NO_STATE)
{
    alarm(PATIENCE_S);
    script_count = 0;
    leaves = 0;
    may_end = false;
    is_building = false;
    is_boosted = false;
    lru = (yard_lru){.item_size = sizeof(yard_lru_item), .release = release_nothing};
    yard_lru_init(&lru);
    pool = yard_pool_create();
    return pool && yard_pool_resize(pool, 1) ? 0 : -1;
}

static int tear_down(NO_STATE)
{
    may_end = true;
    yard_pool_destroy(pool);
    yard_lru_destroy(&lru);
    for (size_t i = 0; i < script_count; i++)
        yard_claimed_job_destroy(scripts[i].claimed);
    return 0;
}

static void brief(yard_job *job)
{
    (void)job;
}

static void endless(yard_job *job)
{
    while (yard_job_may_go_on(job) && !may_end)
        continue;
}

static void endless_and_deaf(yard_job *job)
{
    (void)job;
    AWAIT(may_end);
}

static void threads_stay_bounded_and_a_short_job_passes(NO_STATE)
{
    enum { CLIENTS = 80 };
    for (size_t client = 0; client < CLIENTS; client++)
        submit(create(client, endless), YARD_URGENT);
    for (size_t client = 0; client < CLIENTS; client++)
        AWAIT(scripts[client].runs > 0);
    script *batch = create(CLIENTS, brief);
    batch->slices = 10;
    assert_int_equal(outcome_of(submit(batch, YARD_URGENT)), YARD_NO_FAULT);
    assert_in_range(yard_pool_read_stats(pool).all_threads, 2, CLIENTS - 1);
    end_all();
}

static void threads_pass_a_long_job_of_the_same_client_or_queue(NO_STATE)
{
    const script *first = submit(create(0, endless), YARD_URGENT);
    AWAIT(first->runs > 0);
    assert_int_equal(outcome_of(submit(create(0, brief), YARD_URGENT)), YARD_NO_FAULT);
    assert_int_equal(outcome_of(submit(create(1, brief), YARD_BULK)), YARD_NO_FAULT);
    first->claimed->job.is_cancelled = true;
    assert_int_equal(outcome_of(first), YARD_EXPIRED);
}

static void threads_pass_a_job_that_makes_no_stop_check(NO_STATE)
{
    const script *first = submit(create(0, endless_and_deaf), YARD_URGENT);
    AWAIT(first->runs > 0);
    assert_int_equal(outcome_of(submit(create(1, brief), YARD_URGENT)), YARD_NO_FAULT);
    end_all();
}

static bool is_paid_for_as_urgent(void)
{
    const yard_runner *runner = (yard_runner *)yard_scheduler_current();
    pthread_mutex_lock(&pool->lock);
    bool is_urgent = !yard_pool_is_bulk(pool, runner->root->payer);
    pthread_mutex_unlock(&pool->lock);
    return is_urgent;
}

static void use_the_item(yard_job *job)
{
    yard_lru_item *item;
    yard_lru_lock(&lru);
    yard_status status =
        yard_lru_acquire(&lru, (yard_hash){1, 0}, (yard_stop){yard_job_should_stop, job}, &item);
    if (status == YARD_OK && !item->is_built) {
        yard_lru_unlock(&lru);
        for (is_building = true; yard_job_may_go_on(job) && !may_end; usleep(100))
            is_boosted = is_paid_for_as_urgent();
        yard_lru_lock(&lru);
        status = yard_lru_finish(&lru, item, job->failed ? YARD_STOPPED : YARD_OK);
    }
    if (yard_job_check(job, status))
        yard_lru_unpin(&lru, item, true);
    yard_lru_trim_and_unlock(&lru);
}

static void threads_that_wait_lend_their_turn(NO_STATE)
{
    submit(create(0, use_the_item), YARD_BULK);
    AWAIT(is_building);
    const script *waiter = submit(create(1, use_the_item), YARD_URGENT);
    AWAIT(is_boosted);
    waiter->claimed->job.is_cancelled = true;
    assert_int_equal(outcome_of(waiter), YARD_EXPIRED);
    AWAIT(!is_boosted);
    submit(create(1, use_the_item), YARD_URGENT);
    AWAIT(is_boosted);
    end_all();
    assert_int_equal(lru.builds, 1);
}

static void threads_that_wait_keep_their_deadline(NO_STATE)
{
    submit(create(0, use_the_item), YARD_BULK);
    AWAIT(is_building);
    script *waiter = create(1, use_the_item);
    waiter->claimed->job.entry.stream_id.ms = yard_clock_ms();
    waiter->claimed->job.deadline_ms = yard_clock_ms() + 20;
    assert_int_equal(outcome_of(submit(waiter, YARD_URGENT)), YARD_EXPIRED);
    end_all();
}

static void branch(void *argument)
{
    size_t below = *(const size_t *)argument;
    yard_scheduler_yield();
    if (below-- == 0)
        leaves++;
    else
        yard_fork_join((yard_task){branch, &below}, (yard_task){branch, &below});
}

static void fork_eight(yard_job *job)
{
    (void)job;
    branch(&(size_t){3});
}

static void threads_fork_wait_and_resize_at_once(NO_STATE)
{
    may_end = true;
    unsigned forks = 0;
    for (size_t i = 0; i < MAX_JOBS; i++) {
        script *made = create(i % 37, i % 3 ? fork_eight : use_the_item);
        made->slices = 1 + i % 4;
        forks += i % 3 ? (unsigned)made->slices : 0;
        submit(made, i % 5 ? YARD_URGENT : YARD_BULK);
        if (i % 50 == 0)
            assert_true(yard_pool_resize(pool, 1 + i / 50 % 4));
        if (i % 20 == 0)
            yard_pool_free_scratch(pool);
    }
    end_all();
    unsigned restarts = 0;
    for (size_t i = 0; i < MAX_JOBS; i++)
        restarts += scripts[i].reads - 1;
    assert_in_range(leaves, 8 * forks, 8 * (forks + 4 * restarts));
}

static void threads_take_over_a_job_that_outruns_its_caller(NO_STATE)
{
    yard_searcher *searcher = yard_searcher_create();
    script *slow = create(0, endless);
    assert_false(yard_pool_run_here(pool, slow->claimed, searcher));
    submit(slow, YARD_URGENT);
    AWAIT(slow->reads == 2);
    script *second = create(1, brief);
    assert_false(yard_pool_run_here(pool, second->claimed, searcher));
    assert_int_equal(second->reads, 0);
    submit(second, YARD_URGENT);
    end_all();
    yard_searcher_destroy(searcher);
}

static void a_peek_finds_the_deadline_or_nothing(NO_STATE)
{
    static const struct {
        const char *body;
        uint64_t deadline_ms; /* 0 for none */
    } rows[] = {
        {"{\"op\":\"reach\",\"queries\":[],\"deadline_ms\":200}", 1200},
        {"{\"deadline_ms\" : 5, \"op\": \"reach\"}", 1005},
        {"{\"world\":\"deadline_ms\",\"op\":\"reach\"}", 0},
        {"{\"deadline_ms\":-1}", 0},
        {"{\"deadline_ms\":", 0},
        {"{\"deadline_ms\"", 0},
    };
    for (size_t i = 0; i < YARD_COUNT_OF(rows); i++) {
        yard_job job;
        yard_job_init(&job, &site, &(yard_entry){{1000, 0}, .body = yard_bytes_of(rows[i].body)});
        assert_int_equal(yard_job_peek(&job) ? job.deadline_ms : 0, rows[i].deadline_ms);
        assert_ptr_equal(job.op, rows[i].deadline_ms ? &yard_op_reach : NULL);
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(threads_stay_bounded_and_a_short_job_passes),
        TEST(threads_pass_a_long_job_of_the_same_client_or_queue),
        TEST(threads_pass_a_job_that_makes_no_stop_check),
        TEST(threads_that_wait_lend_their_turn),
        TEST(threads_that_wait_keep_their_deadline),
        TEST(threads_fork_wait_and_resize_at_once),
        TEST(threads_take_over_a_job_that_outruns_its_caller),
        TEST(a_peek_finds_the_deadline_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
