#include "workers/runtime/claimed_job.h"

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
    yard_claimed_job *claimed_job =
        malloc(sizeof *claimed_job + yard_entry_size(entry) + entry->stray.size);
    if (!claimed_job)
        return NULL;
    memset(claimed_job, 0, sizeof *claimed_job);
    yard_entry copy = *entry;
    char *storage = claimed_job->bytes;
    yard_bytes *const fields[] = {&copy.client, &copy.id, &copy.body, &copy.data, &copy.stray};
    for (size_t i = 0; i < YARD_COUNT_OF(fields); i++)
        move_bytes(fields[i], &storage);
    yard_job_init(&claimed_job->job, site, &copy);
    if (yard_entry_is_answerable(entry)) {
        memcpy(claimed_job->client, entry->client.at, entry->client.size);
    } else {
        claimed_job->given_up = "the job has no valid client or id, so it cannot be answered";
        yard_job_fail(&claimed_job->job, &(yard_fault){.code = YARD_BAD_REQUEST});
    }
    return claimed_job;
}

yard_outcome yard_claimed_job_outcome(const yard_claimed_job *claimed_job)
{
    return (yard_outcome){claimed_job->job.entry.stream_id, claimed_job->client,
                          yard_text_bytes(&claimed_job->job.reply), claimed_job->given_up};
}

void yard_claimed_job_refuse(yard_claimed_job *claimed_job, const yard_fault *fault)
{
    yard_job *job = &claimed_job->job;
    yard_job_fail(job, fault);
    yard_text_free(&job->reply);
    yard_put_opening(&job->reply, job->entry.id);
    yard_put_error_outcome(&job->reply, fault);
}

void yard_claimed_job_destroy(yard_claimed_job *claimed_job)
{
    if (claimed_job->quarantine)
        yard_quarantine_end(claimed_job->quarantine, claimed_job->quarantine_number);
    yard_text_free(&claimed_job->job.reply);
    free(claimed_job);
}
