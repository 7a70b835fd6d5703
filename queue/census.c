#include "queue/census.h"

#include "queue/command.h"

static void visit_pairs(const redisReply *reply, size_t first, yard_census_visit *visit,
                        void *context)
{
    for (size_t i = first; i + 1 < reply->elements; i += 2) {
        yard_bytes client = yard_reply_bytes(reply->element[i]);
        if (yard_name_valid(client))
            visit(context, client, yard_reply_number(reply->element[i + 1]));
    }
}

bool yard_census_jobs(yard_connection *connection, yard_stream stream, unsigned max_steps,
                      yard_census_visit *visit, void *context)
{
    if (!yard_command_need_scripts(connection))
        return false;
    char after[YARD_ID_TEXT_SIZE] = "";
    for (unsigned step = 0; step < max_steps && (step == 0 || after[0]); step++) {
        yard_command_send(connection, yard_evalsha(YARD_SCRIPT_CENSUS),
                          yard_key(yard_stream_name(stream)), YARD_WAITING_PREFIX, after);
        yard_auto_reply *reply = yard_command_receive_array(connection, 1);
        if (!reply)
            return false;
        yard_reply_copy(reply->element[0], after, sizeof after);
        visit_pairs(reply, 1, visit, context);
    }
    return true;
}

bool yard_census_unread(yard_connection *connection, yard_census_visit *visit, void *context)
{
    if (!yard_command_need_scripts(connection))
        return false;
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_COUNT_UNREAD), yard_key("unread"));
    yard_auto_reply *reply = yard_command_receive_array(connection, 0);
    if (reply)
        visit_pairs(reply, 0, visit, context);
    return reply != NULL;
}
