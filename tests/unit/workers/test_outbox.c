/* Which held jobs a heartbeat stops. */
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spares_a_job_that_was_taken_back_during_a_heartbeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
