#include "queue/admin.h"

#include <string.h>
#include <unistd.h>

#include "queue/command.h"
#include "queue/log_position.h"

enum { DEAD_PER_PAGE = 16, POLL_MS = 20 };

/* Receives the reply to a read of at most one entry. */
static bool receive_only_id(yard_connection *connection, yard_id *id)
{
    yard_auto_reply *found = yard_command_receive(connection);
    *id =
        found && found->elements > 0 ? yard_reply_entry(found->element[0]).stream_id : (yard_id){0};
    return found != NULL;
}

/* From the reply to XPENDING, which ends with each consumer and its count. */
static uint64_t count_in_hand(const redisReply *pending)
{
    uint64_t count = 0;
    const redisReply *consumers = pending->element[3];
    for (size_t i = 0; i < consumers->elements; i++) {
        const redisReply *consumer = consumers->element[i];
        if (consumer->elements == 2 &&
            !yard_bytes_begin_with(yard_reply_bytes(consumer->element[0]), YARD_WAITING_PREFIX))
            count += yard_reply_number(consumer->element[1]);
    }
    return count;
}

static bool read_stream(yard_connection *connection, yard_stream stream, uint64_t now_ms,
                        bool has_group, yard_stream_state *state)
{
    const char *name = yard_stream_name(stream);
    yard_command_send(connection, "XLEN", yard_key(name));
    if (!yard_command_receive_number(connection, &state->length))
        return false;
    if (stream == YARD_STREAM_EDITS)
        return true;
    yard_id oldest;
    yard_command_send(connection, "XRANGE", yard_key(name), "-", "+", "COUNT", "1");
    if (!receive_only_id(connection, &oldest))
        return false;
    state->oldest_ms = yard_id_is_set(oldest) && now_ms > oldest.ms ? now_ms - oldest.ms : 0;
    if (!has_group || state->length == 0)
        return true;
    yard_command_send(connection, "XPENDING", yard_key(name), YARD_GROUP);
    yard_auto_reply *pending = yard_command_receive_array(connection, 4);
    state->in_hand = pending ? count_in_hand(pending) : 0;
    return yard_connection_is_open(connection);
}

bool yard_admin_overview(yard_connection *connection, yard_overview *overview)
{
    *overview = (yard_overview){0};
    yard_log_position log_position;
    yard_log_position_ask(connection);
    if (!yard_log_position_receive(connection, &log_position))
        return false;
    bool has_group = log_position.epoch.text[0] != '\0';
    overview->answered = log_position.answered;
    overview->checkpoint = log_position.checkpoint;

    uint64_t now_us = 0;
    bool ok = yard_connection_time(connection, &now_us);
    for (yard_stream stream = 0; ok && stream <= YARD_STREAM_BULK; stream++)
        ok = read_stream(connection, stream, now_us / 1000, has_group, &overview->streams[stream]);
    yard_command_send(connection, "XRANGE", yard_key("edits"), yard_after(log_position.answered),
                      "+", "COUNT", "1");
    yard_command_send(connection, "XLEN", yard_key("dead"));
    yard_command_send(connection, "GET", yard_key("field-bytes"));
    return receive_only_id(connection, &overview->first_unanswered) &&
           yard_command_receive_number(connection, &overview->dead) &&
           yard_command_receive_number(connection, &overview->field_bytes) &&
           yard_connection_inspect(connection, &overview->server);
}

bool yard_admin_workers(yard_connection *connection,
                        void (*visit)(void *context, yard_bytes name, yard_bytes description),
                        void *context)
{
    uint64_t now_us;
    if (!yard_connection_time(connection, &now_us))
        return false;
    yard_command_send(connection, "HGETALL", yard_key("workers"));
    yard_auto_reply *records = yard_command_receive_array(connection, 0);
    for (size_t i = 0; records && i + 1 < records->elements; i += 2) {
        const char *record = records->element[i + 1]->str;
        const char *space = record ? strchr(record, ' ') : NULL;
        uint64_t alive_until_ms;
        if (space &&
            yard_number_parse((yard_bytes){record, (size_t)(space - record)}, &alive_until_ms) &&
            alive_until_ms >= now_us / 1000)
            visit(context, yard_reply_bytes(records->element[i]), yard_bytes_of(space + 1));
    }
    return yard_connection_is_open(connection);
}

static yard_dead_job read_dead_job(const redisReply *entry)
{
    yard_dead_job dead = {.job = yard_reply_entry(entry)};
    const redisReply *fields = entry->element[1];
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        yard_bytes name = yard_reply_bytes(fields->element[i]);
        if (yard_bytes_are(name, "reason"))
            dead.reason = yard_reply_bytes(fields->element[i + 1]);
        else if (yard_bytes_are(name, "stream"))
            dead.stream = yard_reply_bytes(fields->element[i + 1]);
    }
    return dead;
}

bool yard_admin_dead(yard_connection *connection,
                     void (*visit)(void *context, const yard_dead_job *dead), void *context)
{
    yard_id last;
    yard_command_send(connection, "XREVRANGE", yard_key("dead"), "+", "-", "COUNT", "1");
    yard_id after = {0};
    bool has_more = receive_only_id(connection, &last) && yard_id_is_set(last);
    while (has_more) {
        yard_command_send(connection, "XRANGE", yard_key("dead"), yard_after(after), last, "COUNT",
                          DEAD_PER_PAGE);
        yard_auto_reply *page = yard_command_receive_array(connection, 0);
        has_more = page && page->elements == DEAD_PER_PAGE;
        for (size_t i = 0; page && i < page->elements; i++) {
            yard_dead_job dead = read_dead_job(page->element[i]);
            after = dead.job.stream_id;
            visit(context, &dead);
        }
    }
    return yard_connection_is_open(connection);
}

bool yard_admin_clear_dead(yard_connection *connection, uint64_t *count)
{
    yard_command_send(connection, "XTRIM", yard_key("dead"), "MAXLEN", "0");
    return yard_command_receive_number(connection, count);
}

bool yard_admin_retry(yard_connection *connection, yard_id dead_id, bool *moved)
{
    uint64_t count = 0;
    if (yard_command_need_scripts(connection))
        yard_command_send(connection, yard_evalsha(YARD_SCRIPT_RETRY), yard_key("dead"),
                          yard_key("jobs"), yard_key("bulk"), dead_id);
    bool ok = yard_command_receive_number(connection, &count);
    *moved = count > 0;
    return ok;
}

/* It polls, since a worker's rights include no blocking pop. */
bool yard_admin_force(yard_connection *connection, yard_stream stream, const char *body,
                      uint32_t timeout_ms, char **reply)
{
    *reply = NULL;
    yard_token token = yard_token_create("operator");
    const char *client = token.text;
    if (yard_command_need_scripts(connection))
        yard_command_send(connection, yard_evalsha(YARD_SCRIPT_APPEND),
                          yard_key(yard_stream_name(stream)), "client", client, "id", "1", "body",
                          body);
    bool ok = yard_command_receive_number(connection, NULL);
    for (uint64_t waited_ms = 0; ok && !*reply && waited_ms <= timeout_ms; waited_ms += POLL_MS) {
        usleep(POLL_MS * 1000);
        yard_command_send(connection, "LRANGE", yard_key_of("reply:", client), "0", "0");
        yard_auto_reply *list = yard_command_receive_array(connection, 0);
        ok = list != NULL;
        if (ok && list->elements > 0 && list->element[0]->str)
            *reply = strdup(list->element[0]->str);
    }
    yard_command_send(connection, "DEL", yard_key_of("reply:", client));
    return yard_command_receive_number(connection, NULL);
}

bool yard_admin_skip(yard_connection *connection, yard_id edit)
{
    if (yard_command_need_scripts(connection))
        yard_command_send(connection, yard_evalsha(YARD_SCRIPT_SKIP), yard_key("state"),
                          yard_key("edits"), yard_key("skipped"), edit,
                          yard_token_create("epoch").text);
    return yard_command_receive_number(connection, NULL);
}
