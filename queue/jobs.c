#include "queue/jobs.h"

#include "queue/command.h"

void yard_jobs_ask(yard_connection *connection, const yard_registration *registration,
                   yard_stream stream, size_t count, uint32_t wait_ms)
{
    yard_command_add(connection, "XREADGROUP", "GROUP", YARD_GROUP, registration->name.text,
                     "COUNT", count);
    if (wait_ms > 0)
        yard_command_add(connection, "BLOCK", wait_ms);
    yard_command_send(connection, "STREAMS", yard_key(yard_stream_name(stream)), ">");
}

bool yard_jobs_receive(yard_connection *connection, yard_entries *jobs)
{
    return yard_entries_from_read(jobs, yard_command_receive(connection));
}

bool yard_jobs_reclaim(yard_connection *connection, const yard_registration *registration,
                       yard_stream stream, size_t count, bool take_suspect, yard_reclaimed *claimed)
{
    *claimed = (yard_reclaimed){0};
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_RECLAIM),
                      yard_key(yard_stream_name(stream)), yard_key("workers"),
                      registration->name.text, registration->lease_ms, count, take_suspect);
    redisReply *reply = yard_command_receive_array(connection, 3);
    if (!reply)
        return false;
    claimed->jobs = (yard_entries){reply, reply->element[0], reply->element[0]->elements};
    claimed->suspect_attempts = yard_reply_number(reply->element[1]);
    claimed->more_are_waiting = yard_reply_number(reply->element[2]) != 0;
    return true;
}
