/* Which held jobs a heartbeat stops, and when the reply sender is woken. */
#include <stdlib.h>

#include "tests/support/unit.h"
#include "workers/runtime/dispatch/outbox.h"

static yard_claimed_job *hold(yard_outbox *outbox, yard_claimed_job_list *list, uint64_t id)
{
    static yard_job_site site;
    yard_entry entry = {.stream_id.ms = id,
                        .client = yard_bytes_of("client"),
                        .id = yard_bytes_of("1"),
                        .body = yard_bytes_of("{}")};
    yard_claimed_job *claimed = yard_claimed_job_create(&site, &entry);
    assert_non_null(claimed);
    TAILQ_INIT(list);
    TAILQ_INSERT_TAIL(list, claimed, turn);
    yard_outbox_hold(outbox, list);
    return claimed;
}

static void spares_a_job_that_was_taken_back_during_a_heartbeat(void **state)
{
    (void)state;
    yard_outbox outbox;
    yard_outbox_init(&outbox, YARD_BY_REPLY_SENDER, (yard_outbox_hooks){0});
    yard_claimed_job_list lists[2];
    const yard_claimed_job *lost = hold(&outbox, &lists[0], 1);
    hold(&outbox, &lists[1], 2);
    yard_id_list ids[YARD_QUEUES] = {0};
    yard_outbox_list_held(&outbox, 0, ids);
    assert_int_equal(ids[YARD_URGENT].count, 2);

    yard_outbox_release(&outbox, &lists[1]);
    const yard_claimed_job *taken_back = hold(&outbox, &lists[1], 2);
    yard_outbox_cancel(&outbox, ids);
    assert_true(lost->job.is_cancelled);
    assert_false(taken_back->job.is_cancelled);

    free(ids[YARD_URGENT].items);
    yard_outbox_release(&outbox, &lists[0]);
    yard_outbox_release(&outbox, &lists[1]);
    yard_outbox_destroy(&outbox);
}

static void count_wake(void *wakes, yard_sender sender)
{
    *(int *)wakes += sender == YARD_BY_REPLY_SENDER;
}

static void a_sender_waits_once_for_a_quarter_of_many_jobs(void **state)
{
    (void)state;
    enum { MANY = 64 };
    int wakes = 0;
    yard_outbox outbox;
    yard_outbox_init(&outbox, YARD_BY_REPLY_SENDER,
                     (yard_outbox_hooks){.posted = count_wake, .context = &wakes});
    yard_claimed_job *jobs[MANY];
    yard_claimed_job_list list;
    for (size_t i = 0; i < MANY - 1; i++)
        jobs[i] = hold(&outbox, &list, i);
    yard_outbox_post_job(jobs[0]);
    assert_false(yard_outbox_await_batch(&outbox));
    jobs[MANY - 1] = hold(&outbox, &list, MANY);
    assert_true(yard_outbox_await_batch(&outbox));
    assert_false(yard_outbox_await_batch(&outbox));
    for (size_t i = 1; i < MANY / 4; i++) {
        assert_int_equal(wakes, 1);
        yard_outbox_post_job(jobs[i]);
    }
    assert_int_equal(wakes, 2);

    yard_reply_batch batch;
    yard_reply_batch_init(&batch);
    yard_outbox_collect(&outbox, YARD_BY_REPLY_SENDER, &batch);
    yard_outbox_post_job(jobs[MANY / 4]);
    assert_true(yard_outbox_await_batch(&outbox));
    assert_true(yard_outbox_post_edit(&outbox, 0,
                                      (yard_outcome){.client = "", .reply = yard_bytes_of("{}")}));
    assert_int_equal(wakes, 4);

    for (size_t i = MANY / 4 + 1; i < MANY; i++)
        yard_outbox_post_job(jobs[i]);
    yard_outbox_discard(&outbox, &batch);
    yard_outbox_destroy(&outbox);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spares_a_job_that_was_taken_back_during_a_heartbeat),
        cmocka_unit_test(a_sender_waits_once_for_a_quarter_of_many_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
