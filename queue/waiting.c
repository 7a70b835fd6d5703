#include "queue/waiting.h"

#include "queue/command.h"

void yard_waiting_ask(const yard_job_source *source, const yard_entry_list *set_aside,
                      const yard_waiting_clients *clients, size_t max_bytes)
{
    yard_connection *connection = source->connection;
    const char *stream = yard_stream_name(source->stream);
    const char *worker = source->registration->name.text;
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_WAITING), yard_key(stream),
                     yard_key_of(stream, ":waiting"), yard_key_of(stream, ":served"),
                     yard_key_of(stream, ":large"), yard_key("workers"),
                     yard_key_of(yard_wake_stream_kind(source->stream), worker), worker, max_bytes,
                     (int)YARD_LISTED_CLIENTS, set_aside->count);
    for (size_t i = 0; i < set_aside->count; i++) {
        const yard_entry *entry = &set_aside->items[i];
        yard_bytes client = yard_name_valid(entry->client) ? entry->client : yard_bytes_of("");
        yard_command_add(connection, client, entry->stream_id, (bool)(entry->withheld_bytes > 0));
    }
    for (size_t i = 0; i < clients->count; i++) {
        const yard_waiting_client *client = &clients->items[i];
        if (client->has_turn)
            yard_command_add(connection, client->name, client->wanted, client->cost_us);
    }
    yard_command_end(connection);
}

bool yard_waiting_receive(const yard_job_source *source, yard_entries *jobs,
                          yard_waiting_clients *clients)
{
    *jobs = (yard_entries){0};
    clients->count = 0;
    redisReply *reply = yard_command_receive_array(source->connection, 2);
    if (!reply)
        return false;
    *jobs = (yard_entries){reply, reply->element[0], reply->element[0]->elements};
    const redisReply *listed = reply->element[1];
    for (size_t i = 0; i < listed->elements && i < YARD_LISTED_CLIENTS; i++) {
        yard_waiting_client *client = &clients->items[clients->count++];
        *client = (yard_waiting_client){0};
        yard_reply_copy(listed->element[i], client->name, sizeof client->name);
    }
    return true;
}
