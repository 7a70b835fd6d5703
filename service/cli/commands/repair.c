/* `dead`, `skip` and `force`: what an operator does about a partition that is stuck. */
#include <stdlib.h>
#include <string.h>

#include "queue/admin.h"
#include "service/cli/connection.h"
#include "service/cli/session.h"
#include "workers/protocol/text.h"

enum { SHOWN_BODY_BYTES = 200 };

static void add_field(yard_text *line, const char *name, yard_bytes value)
{
    if (value.at)
        yard_add_bytes(line, name, value);
}

static void print_dead(void *context, const yard_dead_job *dead)
{
    char id[YARD_ID_TEXT_SIZE];
    yard_bytes body = dead->job.body;
    if (!yard_call_option(context, "full") && body.size > SHOWN_BODY_BYTES)
        body.size = SHOWN_BODY_BYTES;
    yard_text line = {0};
    yard_begin_object(&line, NULL);
    add_field(&line, "dead", yard_bytes_of(yard_id_format(dead->job.stream_id, id)));
    add_field(&line, "reason", dead->reason);
    add_field(&line, "stream", dead->stream);
    add_field(&line, "client", dead->job.client);
    add_field(&line, "id", dead->job.id);
    add_field(&line, "body", body);
    yard_end_object(&line);
    puts(yard_text_bytes(&line).at);
    yard_text_free(&line);
}

typedef struct {
    yard_connection *connection;
    size_t moved, left;
} retrying;

static void retry_one(retrying *progress, yard_id id)
{
    bool moved;
    yard_admin_retry(progress->connection, id, &moved);
    ++*(moved ? &progress->moved : &progress->left);
}

static void retry_if_answerable(void *context, const yard_dead_job *dead)
{
    retrying *progress = context;
    if (yard_entry_is_answerable(&dead->job))
        retry_one(progress, dead->job.stream_id);
    else
        progress->left++;
}

/* A NULL id stands for all. */
static void retry(yard_connection *connection, const yard_id *id)
{
    retrying progress = {.connection = connection};
    if (id)
        retry_one(&progress, *id);
    else
        yard_admin_dead(connection, retry_if_answerable, &progress);
    if (yard_connection_is_open(connection))
        printf("retried %zu; left %zu that have no client, id or body\n", progress.moved,
               progress.left);
}

static void clear(yard_connection *connection)
{
    uint64_t count;
    if (yard_admin_clear_dead(connection, &count))
        printf("deleted %llu\n", (unsigned long long)count);
}

static int dead(yard_call *call)
{
    bool lists =
        call->word_count == 0 || (call->word_count == 1 && !strcmp(call->words[0], "list"));
    bool retries = call->word_count == 2 && strcmp(call->words[0], "retry") == 0;
    bool clears = call->word_count == 1 && strcmp(call->words[0], "clear") == 0;
    bool retries_all = retries && strcmp(call->words[1], "all") == 0;
    yard_id id;
    if (!lists && !clears && !retries_all &&
        !(retries && yard_id_parse(yard_bytes_of(call->words[1]), &id)))
        return yard_call_misuse(call, "expected list, clear, or retry with a dead job's ID or all");
    yard_connection *connection = yard_call_connect(call, yard_call_partition(call));
    if (!connection)
        return YARD_EXIT_FAILED;
    if (lists)
        yard_admin_dead(connection, print_dead, call);
    else if (clears)
        clear(connection);
    else
        retry(connection, retries_all ? NULL : &id);
    return yard_call_disconnect(connection);
}

const yard_command yard_command_dead = {
    .name = "dead",
    .usage = "[list | retry ID | retry all | clear] [FLAGS]",
    .summary = "List the jobs that were given up on, queue them again, or delete them.",
    .max_words = 2,
    .options = (const yard_option[]){{"full", NULL, "list whole bodies"}, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = dead,
};

static int skip(yard_call *call)
{
    yard_id id;
    if (!yard_id_parse(yard_bytes_of(call->words[0]), &id))
        return yard_call_misuse(call, "expected a stream ID, such as 1766640000000-0");
    yard_connection *connection = yard_call_connect(call, yard_call_partition(call));
    if (!connection)
        return YARD_EXIT_FAILED;
    if (yard_admin_skip(connection, id))
        printf("skipped %s; start the workers that it stopped again\n", call->words[0]);
    return yard_call_disconnect(connection);
}

const yard_command yard_command_skip = {
    .name = "skip",
    .usage = "EDIT_ID [FLAGS]",
    .summary = "Make workers pass over an edit that stops them.",
    .min_words = 1,
    .max_words = 1,
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = skip,
};

static bool print_reply(const char *text)
{
    if (!text)
        return !yard_complain(YARD_NO_REPLY_MESSAGE);
    puts(text);
    json_auto_t *reply = json_loads(text, 0, NULL);
    const char *code;
    const char *message;
    return !yard_reply_is_error(reply, &code, &message) || !yard_complain("%s (%s)", message, code);
}

static int force(yard_call *call)
{
    json_auto_t *request = json_loads(call->words[0], 0, NULL);
    const char *op = json_string_value(json_object_get(request, "op"));
    bool has_op = op != NULL;
    yard_stream stream = op && strchr(op, '.') ? YARD_STREAM_EDITS : YARD_STREAM_JOBS;
    if (!has_op)
        return yard_call_misuse(call, "expected a request, such as {\"op\":\"worlds\"}");
    char *reply = NULL;
    yard_connection *connection = yard_call_connect(call, yard_call_partition(call));
    if (!connection)
        return YARD_EXIT_FAILED;
    bool has_failed =

        yard_admin_force(connection, stream, call->words[0], call->timeout_ms, &reply) &&
        !print_reply(reply);
    free(reply);
    int status = yard_call_disconnect(connection);
    return has_failed ? YARD_EXIT_FAILED : status;
}

const yard_command yard_command_force = {
    .name = "force",
    .usage = "REQUEST [FLAGS]",
    .summary = "Send one request, such as a world.delete, to a Redis that is full.",
    .min_words = 1,
    .max_words = 1,
    .options = (const yard_option[]){YARD_TIMEOUT_OPTION, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = force,
};
