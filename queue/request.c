#include "queue/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/command.h"
#include "queue/member.h"

/* Each wait must end well within the connection's timeout, and a short one can run 100 ms over. */
enum { LONGEST_WAIT_MS = 250, SHORTEST_TIMEOUT_MS = 1000, REPLIES_PER_POP = 256 };

struct yard_requester {
    yard_url url;
    yard_connection *connection;
    yard_token name;
    size_t unconfirmed; /* entries sent whose XADD has not been read back */
    redisReply *popped; /* [key, [reply, ...]] */
    size_t next_popped;
    bool timed_out;
};

yard_requester *yard_requester_connect(const char *redis_url, const char *partition,
                                       uint32_t timeout_ms, char *why, size_t why_size)
{
    yard_requester *requester = calloc(1, sizeof *requester);
    const char *cause = requester ? yard_partition_name_fault(partition) : "out of memory";
    if (requester && !cause && yard_url_parse(redis_url, &requester->url, &cause)) {
        requester->name = yard_token_create("client");
        requester->connection = yard_connection_create(
            &requester->url, partition,
            timeout_ms < SHORTEST_TIMEOUT_MS ? SHORTEST_TIMEOUT_MS : timeout_ms);
        if (requester->connection && yard_connection_open(requester->connection))
            return requester;
        cause =
            requester->connection ? yard_connection_error(requester->connection) : "out of memory";
    }
    snprintf(why, why_size, "%s", cause);
    yard_requester_close(requester);
    return NULL;
}

void yard_requester_close(yard_requester *requester)
{
    if (!requester)
        return;
    freeReplyObject(requester->popped);
    yard_connection_destroy(requester->connection);
    free(requester);
}

bool yard_requester_send(yard_requester *requester, const yard_request *request)
{
    yard_connection *connection = requester->connection;
    yard_command_add(connection, "XADD", yard_key(yard_stream_name(request->stream)), "*", "client",
                     requester->name.text, "id", request->id, "body", request->body);
    if (request->data)
        yard_command_add(connection, "data", ((yard_bytes){request->data, request->data_size}));
    yard_command_end(connection);
    requester->unconfirmed++;
    return yard_connection_is_open(connection);
}

bool yard_requester_flush(yard_requester *requester)
{
    for (; requester->unconfirmed > 0; requester->unconfirmed--)
        yard_command_receive_number(requester->connection, NULL);
    return yard_connection_is_open(requester->connection);
}

static bool has_popped(const yard_requester *requester)
{
    const redisReply *popped = requester->popped;
    return popped && popped->elements == 2 && requester->next_popped < popped->element[1]->elements;
}

/* The pop shares a round trip with whatever is still buffered. */
static bool pop(yard_requester *requester, uint32_t wait_ms)
{
    char seconds[16];
    snprintf(seconds, sizeof seconds, "0.%03u", wait_ms);
    yard_command_send(requester->connection, "BLMPOP", seconds, "1",
                      yard_key_of("reply:", requester->name.text), "LEFT", "COUNT",
                      REPLIES_PER_POP);
    yard_requester_flush(requester);
    freeReplyObject(requester->popped);
    requester->popped = yard_command_receive(requester->connection);
    requester->next_popped = 0;
    return requester->popped != NULL;
}

char *yard_requester_wait(yard_requester *requester, uint32_t timeout_ms)
{
    requester->timed_out = false;
    while (!has_popped(requester)) {
        requester->timed_out = timeout_ms == 0;
        uint32_t wait_ms = timeout_ms < LONGEST_WAIT_MS ? timeout_ms : LONGEST_WAIT_MS;
        if (requester->timed_out || !pop(requester, wait_ms))
            return NULL;
        timeout_ms -= wait_ms;
    }
    yard_bytes reply =
        yard_reply_bytes(requester->popped->element[1]->element[requester->next_popped++]);
    char *copy = strndup(reply.at ? reply.at : "", reply.size);
    if (!copy)
        yard_connection_fail(requester->connection, "no memory for a reply");
    return copy;
}

char *yard_requester_get(yard_requester *requester, const char *key, size_t *size)
{
    yard_requester_flush(requester);
    yard_command_send(requester->connection, "GET", key);
    redisReply *reply = yard_command_receive(requester->connection);
    yard_bytes value = reply ? yard_reply_bytes(reply) : (yard_bytes){0};
    char *copy = value.at ? malloc(value.size + 1) : NULL;
    if (copy)
        memcpy(copy, value.at, *size = value.size);
    else
        yard_connection_fail(requester->connection,
                             value.at ? "no memory for a value" : "the key has expired");
    freeReplyObject(reply);
    return copy;
}

const char *yard_requester_error(const yard_requester *requester)
{
    return requester->timed_out ? "no reply came in time; is a worker serving this partition?"
                                : yard_connection_error(requester->connection);
}

bool yard_requester_timed_out(const yard_requester *requester)
{
    return requester->timed_out;
}
