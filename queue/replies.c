#include "queue/replies.h"

#include <string.h>
#include <sys/param.h>

#include "queue/command.h"
#include "queue/wire.h"

typedef struct {
    const char *names[YARD_MAX_OUTCOMES];
    size_t count;
} client_list;

/* From 1, as Lua counts; 0 for nobody. */
static uint64_t client_number(client_list *clients, const char *name)
{
    if (!name[0])
        return 0;
    for (size_t number = clients->count; number > 0; number--)
        if (strcmp(clients->names[number - 1], name) == 0)
            return number;
    clients->names[clients->count++] = name;
    return clients->count;
}

bool yard_replies_send(yard_connection *connection, const yard_registration *registration,
                       yard_stream stream, const yard_outcome *outcomes, size_t count,
                       bool avoids_ttl)
{
    client_list clients;
    clients.count = 0;
    uint64_t numbers[YARD_MAX_OUTCOMES];
    yard_id first = {UINT64_MAX, UINT64_MAX};
    yard_id last = {0};
    for (size_t i = 0; i < count; i++) {
        numbers[i] = client_number(&clients, outcomes[i].client);
        if (yard_id_compare(outcomes[i].stream_id, first) < 0)
            first = outcomes[i].stream_id;
        if (yard_id_compare(outcomes[i].stream_id, last) > 0)
            last = outcomes[i].stream_id;
    }

    bool are_edits = stream == YARD_STREAM_EDITS;
    yard_command_add(connection, yard_evalsha(are_edits ? YARD_SCRIPT_ANSWER : YARD_SCRIPT_FINISH),
                     yard_key("state"), yard_key(are_edits ? "workers" : yard_stream_name(stream)),
                     yard_key(are_edits ? "skipped" : "dead"));
    for (size_t i = 0; i < clients.count; i++)
        yard_command_add(connection, yard_key_of("reply:", clients.names[i]));
    yard_command_add(connection, yard_key("unread"), yard_key("deadlines"),
                     registration->reply_ttl_ms, registration->unread_bytes,
                     are_edits ? registration->epoch.text : registration->name.text, first, last,
                     avoids_ttl);
    for (size_t i = 0; i < count; i++)
        yard_command_add(connection, outcomes[i].stream_id, numbers[i], outcomes[i].reply,
                         outcomes[i].given_up ? outcomes[i].given_up : "");
    yard_command_end(connection);
    return yard_command_receive_number(connection, NULL);
}

/* A script copies its arguments, and what its commands return, several times over. So a plain
 * command pushes the reply, in one transaction with the script that decides whether it should.
 * Only then does the script rename the client's list to `staged`, without which the commands after
 * it do nothing. That key never outlives the transaction. */
bool yard_replies_send_large(yard_connection *connection, const yard_registration *registration,
                             yard_stream stream, const yard_outcome *outcome, bool avoids_ttl,
                             void (*between)(void *context), void *context)
{
    enum { QUEUED_COMMANDS = 4, START_BYTES = 4096 /* enough for the longest `id` */ };
    /* If this were refused unnoticed, the rest would run one by one. */
    yard_command_send(connection, "MULTI");
    if (!yard_command_receive_number(connection, NULL))
        return false;

    yard_bytes start = {outcome->reply.at, MIN(outcome->reply.size, (size_t)START_BYTES)};
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_FINISH), yard_key("state"),
                     yard_key(yard_stream_name(stream)), yard_key("dead"),
                     yard_key_of("reply:", outcome->client), yard_key("staged"), yard_key("unread"),
                     yard_key("deadlines"));
    yard_command_send(connection, registration->reply_ttl_ms, registration->unread_bytes,
                      registration->name.text, outcome->stream_id, outcome->stream_id, avoids_ttl,
                      outcome->stream_id, "1", start, outcome->given_up ? outcome->given_up : "",
                      outcome->reply.size);
    yard_command_add(connection, "RPUSHX", yard_key("staged"));
    yard_command_send_in_pieces(connection, outcome->reply, between, context);
    yard_command_send(connection, "LREM", yard_key("staged"), "-1", "");
    yard_command_send(connection, "RENAME", yard_key("staged"),
                      yard_key_of("reply:", outcome->client));
    /* Likewise, nothing may run unless all of them were queued. */
    for (int i = 0; i < QUEUED_COMMANDS; i++)
        if (!yard_command_receive_number(connection, NULL))
            return false;

    yard_command_send(connection, "EXEC");
    yard_auto_reply *results = yard_command_receive_array(connection, QUEUED_COMMANDS);
    if (results && results->element[0]->type == REDIS_REPLY_ERROR)
        return yard_connection_fail(connection, "%s", results->element[0]->str);
    return results != NULL;
}

yard_connection *yard_replies_connect_beside(yard_connection *connection, const char *partition)
{
    yard_connection *second =
        yard_connection_create(connection->url, partition, connection->timeout_ms);
    yard_server servers[2];
    /* After a failover, it would reach a server that may lack the edits that a reply rests on. */
    if (second && yard_connection_open(second) && yard_connection_inspect(second, &servers[0]) &&
        yard_connection_inspect(connection, &servers[1]) &&
        strcmp(servers[0].identity, servers[1].identity) == 0) {
        memcpy(second->script_hashes, connection->script_hashes, sizeof second->script_hashes);
        return second;
    }
    yard_connection_destroy(second);
    return NULL;
}

void yard_replies_disconnect_beside(yard_connection *connection, yard_connection *second)
{
    if (second && !yard_connection_is_open(second))
        yard_connection_fail(connection, "a large reply failed: %s", yard_connection_error(second));
    yard_connection_destroy(second);
}

bool yard_replies_evict(yard_connection *connection, const yard_registration *registration,
                        yard_unread_budget budget, bool avoids_ttl, yard_eviction *eviction)
{
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_EVICT), yard_key("unread"),
                      yard_key("readers"), yard_key("deadlines"), registration->reply_ttl_ms,
                      avoids_ttl, budget.min_bytes, budget.max_bytes, budget.ceiling, budget.used);
    yard_auto_reply *reply = yard_command_receive_array(connection, 3);
    if (reply)
        *eviction = (yard_eviction){yard_reply_number(reply->element[0]),
                                    yard_reply_number(reply->element[1]),
                                    yard_reply_number(reply->element[2])};
    return reply != NULL;
}
