/* `save` and `restore`: a partition's worlds to and from a file. `export`: one of them. */
#include <stdlib.h>
#include <unistd.h>

#include "queue/token.h"
#include "service/cli/connection.h"
#include "service/cli/files.h"
#include "service/cli/session.h"
#include "workers/replica/checkpoint.h"
#include "workers/runtime/sync/save.h"

enum {
    PART_BYTES = 1000 << 10, /* under the lowest limit that Redis can have for a request */
    BODY_BYTES = 160,        /* the most that the body of a part takes */
    MIN_EDIT_BYTES = 512,    /* that a partition takes, whatever its max_edit_bytes */
    /* A larger file goes in parts, since some services refuse a request of 10 MB. */
    MAX_WHOLE_BYTES = 8 << 20,
};

/* An earlier file may be the only copy of what Redis has lost. */
static bool check_losses(const char *path, const yard_saved *saved)
{
    if (saved->loss_count == 0)
        return true;
    bool exists = access(path, F_OK) == 0;
    yard_complain("Redis has lost edits of %zu worlds, such as \"%s\", so %s %s", saved->loss_count,
                  saved->lost_world.text, path,
                  exists ? "was not overwritten; restore it, or save to a new file" : "lacks them");
    return !exists;
}

static bool save_to(const char *path, yard_connection *connection, const char *partition)
{
    const yard_logger logger = {YARD_LOG_ERROR};
    yard_saved saved = {0};
    const char *why;
    bool ok = yard_save_partition(connection, partition, &logger, &saved, &why);
    if (!ok)
        yard_complain("cannot save the partition \"%s\": %s", partition, why);
    ok = ok && check_losses(path, &saved) &&
         yard_file_replace(path, saved.file.items, saved.file.count);
    if (ok)
        printf("saved %zu worlds in %zu bytes\n", saved.world_count, saved.file.count);
    free(saved.file.items);
    return ok;
}

static int save(yard_call *call)
{
    if (!yard_file_is_replaceable(call->words[0]))
        return YARD_EXIT_FAILED;
    const char *partition = yard_call_partition(call);
    yard_connection *connection = yard_call_connect(call, partition);
    bool ok = connection && save_to(call->words[0], connection, partition);
    yard_connection_destroy(connection);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_save = {
    .name = "save",
    .usage = "FILE [FLAGS]",
    .summary = "Write all of a partition's worlds to a file.",
    .min_words = 1,
    .max_words = 1,
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = save,
};

static bool export_to(const char *path, yard_connection *connection, const char *partition,
                      const char *world, const yard_id *at)
{
    const yard_logger logger = {YARD_LOG_ERROR};
    yard_saved saved = {0};
    yard_fault fault;
    bool ok = yard_save_world(connection, partition, &logger, world, at, &saved, &fault);
    if (!ok)
        yard_complain("cannot export \"%s\": %s (%s)", world, fault.message,
                      yard_fault_name(fault.code));
    ok = ok && check_losses(path, &saved) &&
         yard_file_replace(path, saved.file.items, saved.file.count);
    char version[YARD_ID_TEXT_SIZE];
    if (ok)
        printf("exported %s at version %s in %zu bytes\n", world,
               yard_id_format(saved.version, version), saved.file.count);
    free(saved.file.items);
    return ok;
}

static int export_world(yard_call *call)
{
    const char *world = call->words[0];
    const char *version = yard_call_option(call, "version");
    yard_id at;
    if (!yard_name_valid(yard_bytes_of(world)))
        return yard_call_misuse(call, "WORLD: expected a name of " YARD_NAME_RULE);
    if (version && !yard_id_parse(yard_bytes_of(version), &at))
        return yard_call_misuse(call, "--version: expected a reply's version, such as "
                                      "1766640000000-0");
    if (!yard_file_is_replaceable(call->words[1]))
        return YARD_EXIT_FAILED;
    const char *partition = yard_call_partition(call);
    yard_connection *connection = yard_call_connect(call, partition);
    bool ok =
        connection && export_to(call->words[1], connection, partition, world, version ? &at : NULL);
    yard_connection_destroy(connection);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_export = {
    .name = "export",
    .usage = "WORLD FILE [FLAGS]",
    .summary = "Write one world, with its profiles and features, as a file for load and --map.",
    .min_words = 2,
    .max_words = 2,
    .options = (const yard_option[]){{"version", "ID", "the world as it was at this version"}, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = export_world,
};

/* Sets *bytes to the most data that one edit of the partition may carry. */
static bool ask_edit_limit(yard_session *session, size_t *bytes)
{
    json_auto_t *reply =
        yard_session_ask(session, YARD_STREAM_EDITS,
                         json_pack("{s:s}", "op", "partition.configure"), (yard_bytes){0});
    json_int_t limit =
        json_integer_value(json_object_get(json_object_get(reply, "limits"), "max_edit_bytes"));
    *bytes = (size_t)(limit > MIN_EDIT_BYTES ? limit : MIN_EDIT_BYTES) - BODY_BYTES;
    return reply != NULL;
}

static json_t *restore_body(bool replace)
{
    return json_pack("{s:s,s:b}", "op", "partition.restore", "replace", replace);
}

/* Returns the reply to the last part. */
static json_t *send_parts(yard_session *session, yard_bytes file, size_t part_bytes, bool replace)
{
    yard_token upload = yard_token_create("file");
    for (size_t offset = 0;; offset += part_bytes) {
        bool has_more = file.size - offset > part_bytes;
        json_t *body = restore_body(replace);
        json_object_update_new(body, json_pack("{s:s,s:I,s:b}", "upload", upload.text, "offset",
                                               (json_int_t)offset, "more", has_more));
        json_t *reply = yard_session_ask(
            session, YARD_STREAM_EDITS, body,
            (yard_bytes){file.at + offset, has_more ? part_bytes : file.size - offset});
        if (!reply || !has_more)
            return reply;
        json_decref(reply);
    }
}

static json_t *send_file(yard_session *session, yard_bytes file, bool replace)
{
    size_t limit;
    if (!ask_edit_limit(session, &limit))
        return NULL;
    if (file.size <= limit && file.size <= MAX_WHOLE_BYTES &&
        yard_checkpoint_unpacked_size(file) <= YARD_MAX_UNPACKED_BYTES)
        return yard_session_ask(session, YARD_STREAM_EDITS, restore_body(replace), file);
    return send_parts(session, file, limit < PART_BYTES ? limit : PART_BYTES, replace);
}

static int restore(yard_call *call)
{
    yard_owned_bytes bytes = {0};
    yard_session session = {0};
    json_auto_t *reply = NULL;
    bool is_read = yard_file_read_saved(call->words[0], &bytes);
    yard_bytes file = {bytes.items, bytes.count};
    if (is_read && yard_checkpoint_unpacked_size(file) == 0)
        yard_complain("%s is not a file of Pathyard's worlds", call->words[0]);
    else if (is_read && yard_session_connect(&session, call))
        reply = send_file(&session, file, yard_call_option(call, "replace") != NULL);
    if (reply)
        printf("restored %lld worlds\n", json_integer_value(json_object_get(reply, "restored")));
    yard_session_close(&session);
    free(bytes.items);
    return reply ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_restore = {
    .name = "restore",
    .usage = "FILE [FLAGS]",
    .summary = "Add the worlds of a saved file to a partition, all or none.",
    .min_words = 1,
    .max_words = 1,
    .options = (const yard_option[]){YARD_REPLACE_OPTION, YARD_TIMEOUT_OPTION, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = restore,
};
