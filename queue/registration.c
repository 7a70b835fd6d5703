#include "queue/registration.h"

#include <inttypes.h>
#include <stdio.h>

#include "queue/command.h"

bool yard_registration_join(yard_connection *connection, yard_token *epoch)
{
    if (!yard_command_load_scripts(connection))
        return false;
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_JOIN), yard_key("state"),
                      yard_key("jobs"), yard_key("bulk"), yard_key("edits"),
                      yard_token_create("epoch").text);
    return yard_command_receive_text(connection, epoch->text, sizeof epoch->text);
}

bool yard_registration_observe(yard_connection *connection, yard_token *epoch)
{
    if (!yard_command_load_scripts(connection))
        return false;
    yard_command_send(connection, "HGET", yard_key("state"), "epoch");
    return yard_command_receive_text(connection, epoch->text, sizeof epoch->text);
}

/* `places` count through the first list and on into the second, in rising order. */
static void keep_only(yard_id_list *lists, const redisReply *places)
{
    size_t first_count = lists[0].count;
    lists[0].count = lists[1].count = 0;
    for (size_t i = 0; i < places->elements; i++) {
        size_t place = yard_reply_number(places->element[i]);
        yard_id_list *list = &lists[place >= first_count];
        list->items[list->count++] = list->items[place < first_count ? place : place - first_count];
    }
}

const char *yard_member_state_name(yard_member_state state)
{
    static const char *const names[YARD_MEMBER_STATES] = {"warming", "serving", "leaving",
                                                          "silent"};
    return names[state];
}

/* Any that there is no memory for are left out. */
static void read_members(const redisReply *rows, yard_member_list *members)
{
    members->count = 0;
    for (size_t i = 0; i < rows->elements; i++) {
        redisReply *const *row = rows->element[i]->element;
        yard_member member = {.weight = (uint32_t)yard_reply_number(row[2]),
                              .warmed_for = yard_reply_number(row[3])};
        yard_reply_copy(row[0], member.name.text, sizeof member.name.text);
        while (member.state < YARD_MEMBER_STATES &&
               strcmp(row[1]->str, yard_member_state_name(member.state)) != 0)
            member.state++;
        if (member.state < YARD_MEMBER_STATES && member.weight > 0 && !YARD_PUSH(*members, member))
            return;
    }
}

bool yard_registration_renew(yard_connection *connection, const yard_registration *registration,
                             const yard_heartbeat *beat, yard_backlog *backlog)
{
    /* verdicts.lua looks for the level, which becomes the description's first field. */
    char opening[32] = "";
    if (beat->description)
        snprintf(opening, sizeof opening, "{\"level\":%" PRIu32 ",", registration->level);
    char applied[YARD_ID_TEXT_SIZE] = "";
    if (beat->applied)
        yard_id_format(*beat->applied, applied);
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_HEARTBEAT), yard_key("jobs"),
                     yard_key("bulk"), yard_key("workers"), yard_key("dead"), yard_key("edits"),
                     registration->name.text,
                     yard_joined(yard_bytes_of(opening),
                                 yard_bytes_of(beat->description ? beat->description + 1 : "")),
                     registration->lease_ms, applied, beat->held[0].count);
    for (int queue = 0; queue < 2; queue++)
        for (size_t i = 0; i < beat->held[queue].count; i++)
            yard_command_add(connection, beat->held[queue].items[i]);
    yard_command_end(connection);

    uint64_t *const figures[] = {&backlog->depth[0], &backlog->oldest_ms[0],
                                 &backlog->depth[1], &backlog->oldest_ms[1],
                                 &backlog->dead,     &backlog->edit_lag_ms};
    size_t count = YARD_COUNT_OF(figures);
    yard_auto_reply *reply = yard_command_receive_array(connection, count + 2);
    if (!reply)
        return false;
    for (size_t i = 0; i < count; i++)
        *figures[i] = yard_reply_number(reply->element[i]);
    keep_only(beat->held, reply->element[count]);
    read_members(reply->element[count + 1], beat->members);
    return true;
}
