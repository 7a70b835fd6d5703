/* The syncer, which runs only if Redis is on a unix socket and so may be the embedded one.
 *
 * It sends the replies to edits in the reply sender's place, after it has synced Redis's
 * append-only file, so an edit that was answered survives a power cut. This is a group commit: one
 * sync covers all the edits that came during the one before. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "queue/info.h"
#include "workers/runtime/roles/roles.h"

enum {
    IDLE_SYNC_MS = 1000, /* for what nobody waits for: jobs, replies and checkpoints */
    POSTPONED_POLL_MS = 2,
};

/* The kernel may drop what it failed to write and report that only once, so a sync that failed on
 * the disk is not tried again. */
static bool report_failure(yard_partition *partition, int cause)
{
    bool may_pass = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
    yard_log(partition->options->logger, YARD_LOG_ERROR,
             may_pass ? "cannot sync the embedded Redis's files; retrying"
                      : "stopped serving, as the embedded Redis's files cannot be synced",
             "partition", partition->name, "cause", strerror(cause), NULL);
    if (!may_pass) {
        partition->roles[YARD_SYNCER].has_given_up = true;
        partition->replica_sync.halted = true;
    }
    return false;
}

static bool await_write(yard_role *role)
{
    bool is_written = false;
    while (yard_info_aof_is_written(role->attachment.connection, &is_written) && !is_written)
        yard_role_sleep(role, POSTPONED_POLL_MS);
    return yard_connection_is_open(role->attachment.connection);
}

/* Any worker may start before the embedded Redis has, so each call looks for it anew. */
static bool sync_aof(yard_role *role)
{
    yard_partition *partition = role->partition;
    int folder = yard_aof_open(&partition->aof);
    if (folder < 0 && errno != ENOENT)
        return report_failure(partition, errno);
    if (folder < 0)
        return true;
    bool ok = await_write(role) &&
              (yard_aof_sync(&partition->aof, folder) || report_failure(partition, errno));
    close(folder);
    return ok;
}

static bool sync_and_send(yard_role *role, yard_reply_batch *batch)
{
    if (yard_reply_batch_is_empty(batch) && yard_clock_ms() < role->partition->next_sync_ms)
        return true;
    bool ok = yard_role_connect(role) && sync_aof(role);
    while (ok && !yard_reply_batch_is_empty(batch) &&
           STAILQ_FIRST(&batch->edits)->generation <= role->attachment.generation)
        ok = yard_role_send_edit_replies(role, batch);
    role->partition->next_sync_ms = ok ? yard_clock_ms() + IDLE_SYNC_MS : 0;
    return ok;
}

static bool run_round(yard_role *role)
{
    return yard_run_sender(role, YARD_BY_SYNCER, sync_and_send);
}

const yard_role_type yard_syncer_role = {sizeof(yard_reply_batch), run_round};
