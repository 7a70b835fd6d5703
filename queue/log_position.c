#include "queue/log_position.h"

#include "queue/command.h"

enum { LOG_POSITION_FIELDS = 6 };

void yard_log_position_ask(yard_connection *connection)
{
    yard_command_send(connection, "HMGET", yard_key("state"), "epoch", "answered", "checkpoint",
                      "checkpoint_total", "checkpoint_size", "losses");
}

bool yard_log_position_receive(yard_connection *connection, yard_log_position *log_position)
{
    yard_auto_reply *reply = yard_command_receive_array(connection, LOG_POSITION_FIELDS);
    if (!reply)
        return false;
    yard_reply_copy(reply->element[0], log_position->epoch.text, sizeof log_position->epoch.text);
    log_position->answered = yard_reply_id(reply->element[1]);
    log_position->checkpoint = yard_reply_id(reply->element[2]);
    log_position->checkpoint_total = yard_reply_number(reply->element[3]);
    log_position->checkpoint_size = yard_reply_number(reply->element[4]);
    log_position->losses = yard_reply_number(reply->element[5]);
    return true;
}
