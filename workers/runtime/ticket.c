#include "workers/runtime/ticket.h"

#include <stdlib.h>
#include <string.h>

static void move_bytes(yard_bytes *bytes, char **storage)
{
    if (!bytes->at)
        return;
    bytes->at = memcpy(*storage, bytes->at, bytes->size);
    *storage += bytes->size;
}

yard_ticket *yard_ticket_create(yard_job_site *site, const yard_entry *entry)
{
    yard_ticket *ticket = malloc(sizeof *ticket + yard_entry_size(entry) + entry->stray.size);
    if (!ticket)
        return NULL;
    memset(ticket, 0, sizeof *ticket);
    yard_entry copy = *entry;
    char *storage = ticket->bytes;
    yard_bytes *const fields[] = {&copy.client, &copy.id, &copy.body, &copy.data, &copy.stray};
    for (size_t i = 0; i < YARD_COUNT_OF(fields); i++)
        move_bytes(fields[i], &storage);
    yard_job_init(&ticket->job, site, &copy);
    if (yard_entry_is_answerable(entry)) {
        memcpy(ticket->client, entry->client.at, entry->client.size);
    } else {
        ticket->given_up = "the job has no valid client or id, so it cannot be answered";
        yard_job_fail(&ticket->job, &(yard_fault){.code = YARD_BAD_REQUEST});
    }
    return ticket;
}

yard_outcome yard_ticket_outcome(const yard_ticket *ticket)
{
    return (yard_outcome){ticket->job.entry.stream_id, ticket->client,
                          yard_text_bytes(&ticket->job.reply), ticket->given_up};
}

void yard_ticket_refuse(yard_ticket *ticket, const yard_fault *fault)
{
    yard_job *job = &ticket->job;
    yard_job_fail(job, fault);
    yard_text_free(&job->reply);
    yard_put_opening(&job->reply, job->entry.id);
    yard_put_error_outcome(&job->reply, fault);
}

void yard_ticket_destroy(yard_ticket *ticket)
{
    if (ticket->trial)
        yard_trial_end(ticket->trial, ticket->trial_number);
    yard_text_free(&ticket->job.reply);
    free(ticket);
}
