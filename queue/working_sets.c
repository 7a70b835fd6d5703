#include "queue/working_sets.h"

#include "queue/command.h"

#define KEY_KIND "working_set:" /* as in heartbeat.lua */

bool yard_working_sets_store(yard_connection *connection, const yard_token *worker, yard_bytes text,
                             uint32_t ttl_ms)
{
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_WORKING_SET),
                      yard_key_of(KEY_KIND, worker->text), yard_key("deadlines"), ttl_ms, text);
    return yard_command_receive_number(connection, NULL);
}

bool yard_working_sets_fetch(yard_connection *connection, const yard_token *worker,
                             void (*read)(void *context, yard_bytes text), void *context)
{
    yard_command_send(connection, "GET", yard_key_of(KEY_KIND, worker->text));
    yard_auto_reply *reply = yard_command_receive(connection);
    if (reply)
        read(context, yard_reply_bytes(reply));
    return reply != NULL;
}
