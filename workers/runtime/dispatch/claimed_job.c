#include "workers/runtime/dispatch/claimed_job.h"

#include <stdlib.h>
#include <string.h>

static void move_bytes(yard_bytes *bytes, char **storage)
{
    if (!bytes->at)
        return;
    bytes->at = memcpy(*storage, bytes->at, bytes->size);
    *storage += bytes->size;
}

yard_claimed_job *yard_claimed_job_create(yard_job_site *site, const yard_entry *entry)
{
    yard_claimed_job *claimed =
        malloc(sizeof *claimed + yard_entry_size(entry) + entry->stray.size);
    if (!claimed)
        return NULL;
    memset(claimed, 0, sizeof *claimed);
    yard_entry copy = *entry;
    char *storage = claimed->bytes;
    yard_bytes *const fields[] = {&copy.client, &copy.id, &copy.body, &copy.data, &copy.stray};
    for (size_t i = 0; i < YARD_COUNT_OF(fields); i++)
        move_bytes(fields[i], &storage);
    yard_job_init(&claimed->job, site, &copy);
    yard_account_open(&claimed->account, yard_hash_of(entry->client.at, entry->client.size).low,
                      yard_entry_size(entry));
    if (yard_entry_is_answerable(entry)) {
        memcpy(claimed->client, entry->client.at, entry->client.size);
    } else {
        claimed->given_up = "the job has no valid client or id, so it cannot be answered";
        yard_job_fail(&claimed->job, &(yard_fault){.code = YARD_BAD_REQUEST});
    }
    return claimed;
}

static void place(yard_claimed_job *claimed)
{
    if (!claimed->placement || claimed->job.awaits_edits)
        return;
    yard_token home;
    if (yard_placement_finds_home(claimed->placement, &claimed->job, &home)) {
        claimed->home = home;
        yard_job_fail(&claimed->job, &(yard_fault){.code = YARD_OVERLOADED});
    }
    claimed->placement = NULL;
}

void yard_claimed_job_read(yard_claimed_job *claimed)
{
    if (!claimed->was_read || claimed->job.awaits_edits)
        yard_job_read(&claimed->job);
    claimed->was_read = true;
    place(claimed);
    if (claimed->is_described)
        return;
    claimed->world = claimed->job.world_name;
    claimed->is_described = true;
}

yard_outcome yard_claimed_job_outcome(const yard_claimed_job *claimed)
{
    return (yard_outcome){claimed->job.entry.stream_id, claimed->client,
                          yard_text_bytes(&claimed->job.reply), claimed->given_up};
}

void yard_claimed_job_refuse(yard_claimed_job *claimed, const yard_fault *fault)
{
    yard_job *job = &claimed->job;
    job->failed = true;
    job->fault = *fault;
    yard_text_free(&job->reply);
    yard_put_opening(&job->reply, job->entry.id);
    yard_put_error_outcome(&job->reply, fault);
}

void yard_claimed_job_destroy(yard_claimed_job *claimed)
{
    if (claimed->quarantine)
        yard_quarantine_end(claimed->quarantine, claimed->quarantine_number);
    yard_text_free(&claimed->job.reply);
    yard_account_close(&claimed->account);
    free(claimed);
}
