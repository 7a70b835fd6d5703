#include "queue/jobs.h"

#include <string.h>

#include "queue/command.h"

const char *yard_wake_stream_kind(yard_stream stream)
{
    return stream == YARD_STREAM_JOBS ? "jobs:wake:" : "bulk:wake:";
}

static void begin_read(const yard_job_source *source, size_t count)
{
    yard_command_add(source->connection, "XREADGROUP", "GROUP", YARD_GROUP,
                     source->registration->name.text, "COUNT", count);
}

void yard_jobs_ask(const yard_job_source *source, size_t count)
{
    begin_read(source, count);
    yard_command_send(source->connection, "STREAMS", yard_key(yard_stream_name(source->stream)),
                      ">");
}

static void add_keys(const yard_job_source *source, yard_stream stream)
{
    yard_command_add(source->connection, yard_key(yard_stream_name(stream)),
                     yard_key_of(yard_wake_stream_kind(stream), source->registration->name.text));
}

void yard_jobs_look(const yard_job_source *source, size_t count)
{
    begin_read(source, count);
    yard_command_add(source->connection, "STREAMS");
    add_keys(source, source->stream);
    yard_command_send(source->connection, ">", ">");
}

/* The group on `edits` only ends the wait: every worker reads every edit by its ID, and
 * heartbeat.lua drops what is pending. That stream comes last, so jobs have the allowance first. */
void yard_jobs_await(const yard_job_source *source, size_t count, uint32_t wait_ms, bool with_bulk)
{
    begin_read(source, count);
    yard_command_add(source->connection, "BLOCK", wait_ms, "STREAMS");
    add_keys(source, YARD_STREAM_JOBS);
    if (with_bulk)
        add_keys(source, YARD_STREAM_BULK);
    yard_command_add(source->connection, yard_key("edits"), ">", ">", ">");
    if (with_bulk)
        yard_command_add(source->connection, ">", ">");
    yard_command_end(source->connection);
}

bool yard_jobs_flush(const yard_job_source *source)
{
    return yard_command_flush(source->connection);
}

bool yard_jobs_interrupt(const yard_job_source *source)
{
    yard_command_send(
        source->connection, "XADD",
        yard_key_of(yard_wake_stream_kind(YARD_STREAM_JOBS), source->registration->name.text),
        "NOMKSTREAM", "MAXLEN", "1", "*", "wake", "");
    return yard_command_receive_number(source->connection, NULL);
}

bool yard_jobs_pass_edits(const yard_job_source *source, yard_id last)
{
    yard_command_send(source->connection, "XGROUP", "SETID", yard_key("edits"), YARD_GROUP, last);
    return yard_command_receive_number(source->connection, NULL);
}

static void limit_strings(yard_connection *connection, size_t allowance)
{
    connection->filter.is_limited = allowance < SIZE_MAX;
    connection->filter.allowance = allowance;
}

/* Takes what belongs to `stream` out of the reply to a read. */
static yard_fetched extract(const yard_connection *connection, redisReply *reply,
                            yard_stream stream)
{
    yard_fetched fetched = {0};
    size_t prefix_size = strlen(connection->key_prefix);
    for (size_t i = 0; reply && i < reply->elements; i++) {
        redisReply *part = reply->element[i];
        if (!part || part->elements != 2 || part->element[0]->len < prefix_size)
            continue;
        yard_bytes key = yard_bytes_of(part->element[0]->str + prefix_size);
        fetched.was_woken |= yard_bytes_begin_with(key, yard_wake_stream_kind(stream));
        const redisReply *list = part->element[1];
        if (yard_bytes_are(key, "edits") && list->elements > 0) {
            fetched.waking_edits = list->elements;
            fetched.last_waking_edit =
                yard_reply_entry(list->element[list->elements - 1]).stream_id;
        }
        if (yard_bytes_are(key, yard_stream_name(stream))) {
            fetched.jobs = (yard_entries){part, part->element[1], part->element[1]->elements, 0};
            reply->element[i] = NULL;
        }
    }
    return fetched;
}

bool yard_jobs_receive_both(const yard_job_source *source, size_t allowance, yard_fetched *jobs,
                            yard_fetched *bulk)
{
    yard_connection *connection = source->connection;
    limit_strings(connection, allowance);
    yard_auto_reply *reply = yard_command_receive(connection);
    limit_strings(connection, SIZE_MAX);
    *jobs = extract(connection, reply, source->stream);
    if (bulk)
        *bulk = extract(connection, reply, YARD_STREAM_BULK);
    return reply != NULL;
}

bool yard_jobs_receive(const yard_job_source *source, size_t allowance, yard_fetched *fetched)
{
    return yard_jobs_receive_both(source, allowance, fetched, NULL);
}

bool yard_jobs_reclaim(const yard_job_source *source, size_t count, size_t allowance,
                       bool take_suspect, yard_reclaimed *claimed)
{
    yard_connection *connection = source->connection;
    *claimed = (yard_reclaimed){0};
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_RECLAIM),
                      yard_key(yard_stream_name(source->stream)), yard_key("workers"),
                      source->registration->name.text, source->registration->lease_ms, count,
                      take_suspect);
    limit_strings(connection, allowance);
    redisReply *reply = yard_command_receive_array(connection, 3);
    limit_strings(connection, SIZE_MAX);
    if (!reply)
        return false;
    claimed->jobs = (yard_entries){reply, reply->element[0], reply->element[0]->elements, 0};
    claimed->suspect_attempts = yard_reply_number(reply->element[1]);
    claimed->more_are_waiting = yard_reply_number(reply->element[2]) != 0;
    return true;
}
