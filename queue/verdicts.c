#include "queue/verdicts.h"

#include "queue/command.h"

bool yard_verdicts_ask(yard_connection *connection, const yard_registration *registration,
                       yard_verdict_terms terms, yard_edit_verdict *verdicts, size_t count,
                       bool *is_current)
{
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_VERDICTS), yard_key("state"),
                     yard_key("edits"), yard_key("refused"), yard_key("workers"),
                     registration->epoch.text, terms.may_decide, terms.is_at_level_1);
    for (size_t i = 0; i < count; i++)
        yard_command_add(connection, verdicts[i].edit, verdicts[i].is_accepted);
    yard_command_end(connection);
    yard_auto_reply *reply = yard_command_receive_array(connection, 0);
    if (!reply)
        return false;
    *is_current = reply->elements == count;
    for (size_t i = 0; *is_current && i < count; i++)
        verdicts[i].is_accepted = yard_reply_number(reply->element[i]) != 0;
    return true;
}
