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

void yard_jobs_await(const yard_job_source *source, size_t count, uint32_t wait_ms)
{
    begin_read(source, count);
    yard_command_send(
        source->connection, "BLOCK", wait_ms, "STREAMS", yard_key(yard_stream_name(source->stream)),
        yard_key_of(yard_wake_stream_kind(source->stream), source->registration->name.text), ">",
        ">");
}

static void limit_strings(yard_connection *connection, size_t allowance)
{
    connection->filter.is_limited = allowance < SIZE_MAX;
    connection->filter.allowance = allowance;
}

bool yard_jobs_receive(const yard_job_source *source, size_t allowance, yard_fetched *fetched)
{
    yard_connection *connection = source->connection;
    limit_strings(connection, allowance);
    redisReply *reply = yard_command_receive(connection);
    limit_strings(connection, SIZE_MAX);
    *fetched = (yard_fetched){.jobs.reply = reply};
    size_t key_size = strlen(connection->key_prefix) + strlen(yard_stream_name(source->stream));
    for (size_t i = 0; reply && i < reply->elements; i++) {
        const redisReply *stream = reply->element[i];
        if (stream->elements == 2 && stream->element[0]->len == key_size)
            fetched->jobs = (yard_entries){reply, stream->element[1], stream->element[1]->elements};
        else
            fetched->was_woken = true;
    }
    return reply != NULL;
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
    claimed->jobs = (yard_entries){reply, reply->element[0], reply->element[0]->elements};
    claimed->suspect_attempts = yard_reply_number(reply->element[1]);
    claimed->more_are_waiting = yard_reply_number(reply->element[2]) != 0;
    return true;
}
