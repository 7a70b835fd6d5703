/* `save` and `restore`: a partition's worlds to and from a file. */
#include <stdlib.h>

#include "service/connection.h"
#include "service/files.h"
#include "service/session.h"
#include "workers/save.h"

static bool save_to(const char *path, const yard_direct *direct)
{
    const yard_logger logger = {YARD_LOG_ERROR};
    yard_archive bytes = {0};
    size_t world_count;
    const char *why;
    bool ok =
        yard_save_partition(direct->link, direct->partition, &logger, &bytes, &world_count, &why);
    if (!ok)
        yard_complain("%s", why);
    ok = ok && yard_file_replace(path, bytes.items, bytes.count);
    if (ok)
        printf("saved %zu worlds in %zu bytes\n", world_count, bytes.count);
    free(bytes.items);
    return ok;
}

static int save(yard_call *call)
{
    yard_direct direct;
    bool ok = yard_direct_open(&direct, call, yard_call_partition(call)) &&
              save_to(call->words[0], &direct);
    yard_link_destroy(direct.link);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_save = {
    .name = "save",
    .usage = "FILE [FLAGS]",
    .summary = "Write all of a partition's worlds to a file.",
    .least_words = 1,
    .most_words = 1,
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = save,
};

static int restore(yard_call *call)
{
    yard_owned_bytes bytes = {0};
    yard_session session = {0};
    json_t *reply = NULL;
    if (yard_file_read(call->words[0], &bytes) && yard_session_connect(&session, call))
        reply = yard_session_ask(&session, YARD_STREAM_EDITS,
                                 json_pack("{s:s,s:b}", "op", "partition.restore", "replace",
                                           yard_call_option(call, "replace") != NULL),
                                 (yard_bytes){bytes.items, bytes.count});
    int status = reply ? YARD_EXIT_OK : YARD_EXIT_FAILED;
    if (reply)
        printf("restored %lld worlds\n", json_integer_value(json_object_get(reply, "restored")));
    json_decref(reply);
    yard_session_close(&session);
    free(bytes.items);
    return status;
}

const yard_command yard_command_restore = {
    .name = "restore",
    .usage = "FILE [FLAGS]",
    .summary = "Add the worlds of a saved file to a partition, all or none.",
    .least_words = 1,
    .most_words = 1,
    .options = (const yard_option[]){YARD_REPLACE_OPTION, YARD_TIMEOUT_OPTION, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = restore,
};
