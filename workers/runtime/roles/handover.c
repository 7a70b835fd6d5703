#include "workers/runtime/roles/handover.h"

#include "queue/waiting.h"

enum { MAX_AT_ONCE = 256 };

static bool send(yard_role *role, const yard_claimed_job_list *list)
{
    yard_partition *partition = role->partition;
    yard_attachment *attachment = &role->attachment;
    yard_queue queue = TAILQ_FIRST(list)->queue;
    yard_waiting_job jobs[MAX_AT_ONCE];
    size_t count = 0;
    for (const yard_claimed_job *claimed = TAILQ_FIRST(list); claimed;
         claimed = TAILQ_NEXT(claimed, turn)) {
        const yard_job *job = &claimed->job;
        if (!job->is_cancelled && job->generation == attachment->generation)
            jobs[count++] = yard_waiting_job_of(&job->entry, claimed->home.text);
    }
    yard_job_source source = {attachment->connection, &attachment->registration,
                              yard_queue_stream(queue)};
    yard_waiting_add(&source, jobs, count);
    if (!yard_waiting_confirm(&source))
        return false;
    partition->counters.handed_over += count;
    uint64_t none = 0;
    if (atomic_compare_exchange_strong(&partition->next_help_ms[queue], &none,
                                       yard_clock_ms() + YARD_HELP_INTERVAL_MS) &&
        queue == YARD_BULK)
        yard_role_wake(&partition->roles[YARD_BULK]); /* it may be resting for longer */
    return true;
}

bool yard_hand_over(yard_role *role, yard_claimed_job_list *list)
{
    for (yard_claimed_job *next = TAILQ_FIRST(list); next;) {
        yard_claimed_job_list chosen = TAILQ_HEAD_INITIALIZER(chosen);
        for (size_t count = 0; next && count < MAX_AT_ONCE;) {
            yard_claimed_job *claimed = next;
            next = TAILQ_NEXT(claimed, turn);
            if (!claimed->home.text[0])
                continue;
            TAILQ_REMOVE(list, claimed, turn);
            TAILQ_INSERT_TAIL(&chosen, claimed, turn);
            count++;
        }
        if (!TAILQ_EMPTY(&chosen) && !send(role, &chosen)) {
            TAILQ_CONCAT(list, &chosen, turn);
            return false;
        }
        yard_outbox_release(&role->partition->outbox, &chosen);
    }
    return true;
}
