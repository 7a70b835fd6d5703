#include "queue/configured.h"

#include "queue/command.h"

static void add_step(yard_connection *connection, const yard_registration *registration,
                     yard_configured configured, const char *step)
{
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_PRELOAD), yard_key("state"),
                     yard_key("edits"), yard_key("workers"), yard_key("losses"), step,
                     configured.world, configured.file, registration->name.text);
}

bool yard_configured_look(yard_connection *connection, const yard_registration *registration,
                          yard_configured configured, yard_configured_state *state)
{
    add_step(connection, registration, configured, "look");
    yard_command_end(connection);
    yard_auto_reply *reply = yard_command_receive_array(connection, 3);
    if (!reply)
        return false;
    *state = (yard_configured_state){(yard_file_status)yard_reply_number(reply->element[0]),
                                     yard_reply_id(reply->element[1]),
                                     yard_reply_number(reply->element[2]) != 0};
    return true;
}

bool yard_configured_set(yard_connection *connection, const yard_registration *registration,
                         yard_configured configured, const yard_configured_change *change,
                         yard_id *created)
{
    add_step(connection, registration, configured, "set");
    yard_command_send(connection, change->seen, change->fork ? change->fork : "",
                      change->fork ? change->lost : "", YARD_CONFIGURED_ID, change->body,
                      change->data);
    yard_auto_reply *reply = yard_command_receive(connection);
    if (!reply)
        return false;
    *created = yard_reply_id(reply);
    return true;
}
