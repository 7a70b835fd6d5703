#include "queue/ledger.h"

#include "queue/command.h"

enum { LEDGER_FIELDS = 6 };

void yard_ledger_ask(yard_connection *connection)
{
    yard_command_send(connection,
                      "HMGET %k epoch answered checkpoint checkpoint_total checkpoint_size losses",
                      "state");
}

bool yard_ledger_receive(yard_connection *connection, yard_ledger *ledger)
{
    redisReply *reply = yard_command_receive_array(connection, LEDGER_FIELDS);
    if (!reply)
        return false;
    yard_reply_copy(reply->element[0], ledger->epoch.text, sizeof ledger->epoch.text);
    ledger->answered = yard_reply_id(reply->element[1]);
    ledger->checkpoint = yard_reply_id(reply->element[2]);
    ledger->checkpoint_total = yard_reply_number(reply->element[3]);
    ledger->checkpoint_size = yard_reply_number(reply->element[4]);
    ledger->losses = yard_reply_number(reply->element[5]);
    freeReplyObject(reply);
    return true;
}
