#include "workers/runtime/roles/reclaiming.h"

#include "maps/base/clock.h"
#include "workers/protocol/json.h"

enum { RECLAIMS_PER_LEASE = 5, RECLAIMED_AT_ONCE = 64 };

static void give_up(const yard_partition *partition, yard_claimed_job *claimed)
{
    yard_fault fault;
    claimed->given_up = "every worker that took this job died or stalled";
    yard_refuse(&fault, YARD_FAILED, "%s; it is kept in the dead stream", claimed->given_up);
    yard_job_fail(&claimed->job, &fault);
    char id[YARD_ID_TEXT_SIZE];
    yard_log(partition->options->logger, YARD_LOG_ERROR, "gave up on a job", "partition",
             partition->name, "job", yard_id_format(claimed->job.entry.stream_id, id), "client",
             claimed->client, NULL);
}

/* A suspect that did not come whole is set aside, and its quarantine then lasts its full time. */
static void sort_suspect(yard_intake *intake, yard_entry entry, uint64_t attempts,
                         uint64_t quarantine_number, yard_claimed_job_list *list)
{
    yard_partition *partition = intake->partition;
    bool is_hopeless = attempts >= partition->options->max_attempts;
    if (!is_hopeless && entry.withheld_bytes > 0 && entry.withheld_bytes <= YARD_MAX_BODY_BYTES) {
        (void)YARD_PUSH(intake->set_aside, yard_waiting_job_of(&entry, NULL));
        return;
    }
    yard_claimed_job *suspect = yard_intake_claim(intake, &entry, list);
    if (!suspect)
        return;
    suspect->quarantine = partition->quarantine;
    suspect->quarantine_number = quarantine_number;
    if (is_hopeless)
        give_up(partition, suspect);
}

/* Takes over the quarantine, if its number is not 0. */
static bool reclaim(yard_reclaiming *reclaiming, yard_intake *intake, uint64_t quarantine_number)
{
    yard_partition *partition = intake->partition;
    yard_reclaimed reclaimed;
    bool ok = yard_jobs_reclaim(&intake->source, RECLAIMED_AT_ONCE, yard_intake_allowance(),
                                quarantine_number != 0, &reclaimed);
    reclaiming->more_are_waiting = reclaimed.more_are_waiting;
    partition->counters.reclaimed += reclaimed.jobs.count;
    if (ok && reclaimed.jobs.count > 0)
        ok = yard_intake_read_edits(intake);
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    bool has_suspect = ok && reclaimed.suspect_attempts > 0;
    yard_entries others = reclaimed.jobs;
    others.count -= has_suspect;
    if (ok)
        yard_intake_sort(intake, &others, false, &list);
    if (has_suspect)
        sort_suspect(intake, yard_entries_at(&reclaimed.jobs, others.count),
                     reclaimed.suspect_attempts, quarantine_number, &list);
    else
        yard_quarantine_end(partition->quarantine, quarantine_number);
    return yard_intake_finish(intake, &reclaimed.jobs, ok && yard_intake_dispatch(intake, &list));
}

bool yard_reclaiming_run(yard_reclaiming *reclaiming, yard_intake *intake, bool has_room)
{
    uint64_t now_ms = yard_clock_ms();
    bool is_due = now_ms >= reclaiming->next_ms;
    if (!is_due && !(reclaiming->more_are_waiting && has_room))
        return true;
    uint64_t interval_ms = intake->source.registration->lease_ms / RECLAIMS_PER_LEASE;
    uint64_t quarantine_number = yard_quarantine_begin(intake->partition->quarantine, interval_ms);
    if (!is_due && !quarantine_number)
        return true;
    reclaiming->next_ms = now_ms + interval_ms;
    /* A worker is not woken before its first heartbeat, or after a pause has cost it its record. */
    intake->is_list_stale |= is_due;
    return reclaim(reclaiming, intake, quarantine_number);
}
