#include "queue/command.h"

#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "script_sources.h"

enum {
    LENGTH_LINE_SIZE = 24,
    KEPT_BUFFER_BYTES = 1 << 20,
    WORTH_NOT_COPYING = 1 << 16,
    PIECE_BYTES = 1 << 17
};

#define SCRIPT_SOURCE(name, source) YARD_LUA_COMMON source,
static const char *const script_sources[] = {YARD_SCRIPTS(SCRIPT_SOURCE)};

/* Where to write up to `size` more bytes. NULL, with the connection failed, if memory ran out. */
static char *reserve(yard_connection *connection, yard_buffer *buffer, size_t size)
{
    if (YARD_RESERVE(*buffer, buffer->count + size))
        return buffer->items + buffer->count;
    yard_connection_fail(connection, "no memory for a command");
    return NULL;
}

static char *put(char *at, yard_bytes bytes)
{
    return bytes.at ? mempcpy(at, bytes.at, bytes.size) : at;
}

static char *put_length(char *at, char type, size_t length)
{
    *at++ = type;
    return mempcpy(at + yard_number_format(length, at), "\r\n", 2);
}

static void append(yard_connection *connection, yard_buffer *buffer, yard_bytes bytes)
{
    char *at = reserve(connection, buffer, bytes.size);
    if (at)
        buffer->count = (size_t)(put(at, bytes) - buffer->items);
}

static void append_length(yard_connection *connection, yard_buffer *buffer, char type,
                          size_t length)
{
    char line[LENGTH_LINE_SIZE];
    append(connection, buffer, (yard_bytes){line, (size_t)(put_length(line, type, length) - line)});
}

static void append_argument(yard_connection *connection, yard_buffer *buffer,
                            yard_concatenation argument)
{
    yard_bytes prefix = argument.is_key ? yard_bytes_of(connection->key_prefix) : (yard_bytes){0};
    size_t size = prefix.size + argument.first.size + argument.second.size;
    char *at = reserve(connection, buffer, LENGTH_LINE_SIZE + size + 2);
    if (!at)
        return;
    at = put(put(put(put_length(at, '$', size), prefix), argument.first), argument.second);
    buffer->count = (size_t)(put(at, (yard_bytes){"\r\n", 2}) - buffer->items);
}

static void empty(yard_buffer *buffer)
{
    buffer->count = 0;
    if (buffer->capacity > KEPT_BUFFER_BYTES) {
        free(buffer->items);
        *buffer = (yard_buffer){0};
    }
}

void yard_command_add_concatenation(yard_connection *connection, yard_concatenation argument)
{
    append_argument(connection, &connection->draft.arguments, argument);
    connection->draft.count++;
    connection->draft.key_count += argument.is_key;
}

void yard_command_add_bytes(yard_connection *connection, yard_bytes bytes)
{
    yard_command_add_concatenation(connection, (yard_concatenation){.first = bytes});
}

void yard_command_add_text(yard_connection *connection, const char *text)
{
    yard_command_add_bytes(connection, yard_bytes_of(text));
}

void yard_command_add_number(yard_connection *connection, uint64_t number)
{
    char digits[YARD_ID_TEXT_SIZE];
    yard_command_add_bytes(connection, (yard_bytes){digits, yard_number_format(number, digits)});
}

void yard_command_add_id(yard_connection *connection, yard_id id)
{
    char text[YARD_ID_TEXT_SIZE];
    yard_command_add_text(connection, yard_id_format(id, text));
}

void yard_command_add_exclusive_id(yard_connection *connection, yard_exclusive_id start)
{
    char text[1 + YARD_ID_TEXT_SIZE] = "(";
    yard_id_format(start.id, text + 1);
    yard_command_add_text(connection, text);
}

void yard_command_add_script(yard_connection *connection, yard_script_call call)
{
    connection->draft.script_hash = connection->script_hashes[call.script];
}

static void queue_draft(yard_connection *connection, size_t more_arguments)
{
    yard_draft *draft = &connection->draft;
    yard_buffer *output = &connection->output;
    if (connection->redis) {
        char digits[YARD_ID_TEXT_SIZE] = "";
        const char *evalsha[] = {"EVALSHA", draft->script_hash, digits};
        size_t words = draft->script_hash ? YARD_COUNT_OF(evalsha) : 0;
        yard_number_format(draft->key_count, digits);
        append_length(connection, output, '*', words + draft->count + more_arguments);
        for (size_t i = 0; i < words; i++)
            append_argument(connection, output,
                            (yard_concatenation){.first = yard_bytes_of(evalsha[i])});
        append(connection, output, (yard_bytes){draft->arguments.items, draft->arguments.count});
    }
    empty(&draft->arguments);
    *draft = (yard_draft){.arguments = draft->arguments};
}

void yard_command_end(yard_connection *connection)
{
    queue_draft(connection, 0);
}

bool yard_command_flush(yard_connection *connection)
{
    bool is_sent = yard_wire_send(connection,
                                  (yard_bytes){connection->output.items, connection->output.count});
    empty(&connection->output);
    return is_sent;
}

/* Redis reads for as long as bytes keep coming, and storing them in fresh memory can take it many
 * milliseconds. It turns to its other clients only when the socket is empty. */
static void let_socket_empty(const yard_connection *connection)
{
    enum { POLL_US = 50, MAX_POLLS = 100 };
    int unread = 1;
    for (int polls = 0; unread > 0 && polls < MAX_POLLS; polls++) {
        usleep(POLL_US);
        if (ioctl(connection->redis->fd, SIOCOUTQ, &unread) != 0)
            return;
    }
}

static void send_ending_with(yard_connection *connection, yard_bytes last, bool gives_way,
                             void (*between)(void *context), void *context)
{
    if (last.size < WORTH_NOT_COPYING) {
        yard_command_send(connection, last);
        return;
    }
    queue_draft(connection, 1);
    append_length(connection, &connection->output, '$', last.size);
    if (!yard_command_flush(connection))
        return;
    while (last.size > 0) {
        size_t piece = gives_way && last.size > PIECE_BYTES ? PIECE_BYTES : last.size;
        if (!yard_wire_send(connection, (yard_bytes){last.at, piece}))
            return;
        last = (yard_bytes){last.at + piece, last.size - piece};
        if (last.size > 0 && between)
            between(context);
        if (last.size > 0)
            let_socket_empty(connection);
    }
    append(connection, &connection->output, yard_bytes_of("\r\n"));
}

void yard_command_send_ending_with(yard_connection *connection, yard_bytes last, bool gives_way)
{
    send_ending_with(connection, last, gives_way, NULL, NULL);
}

void yard_command_send_in_pieces(yard_connection *connection, yard_bytes last,
                                 void (*between)(void *context), void *context)
{
    send_ending_with(connection, last, true, between, context);
}

redisReply *yard_command_receive(yard_connection *connection)
{
    return yard_command_flush(connection) ? yard_wire_receive(connection) : NULL;
}

redisReply *yard_command_receive_array(yard_connection *connection, size_t count)
{
    redisReply *reply = yard_command_receive(connection);
    if (!reply || (reply->type == REDIS_REPLY_ARRAY && reply->elements >= count))
        return reply;
    freeReplyObject(reply);
    yard_connection_fail(connection, "an unexpected reply");
    return NULL;
}

bool yard_command_receive_number(yard_connection *connection, uint64_t *number)
{
    yard_auto_reply *reply = yard_command_receive(connection);
    if (!reply)
        return false;
    if (number)
        *number = yard_reply_number(reply);
    return true;
}

bool yard_command_receive_text(yard_connection *connection, char *text, size_t size)
{
    yard_auto_reply *reply = yard_command_receive(connection);
    if (reply)
        yard_reply_copy(reply, text, size);
    return reply != NULL;
}

bool yard_command_load_scripts(yard_connection *connection)
{
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++)
        yard_command_send(connection, "SCRIPT", "LOAD", script_sources[script]);
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++)
        yard_command_receive_text(connection, connection->script_hashes[script],
                                  sizeof *connection->script_hashes);
    /* The scripts are far larger than most commands, and a worker has hundreds of connections. */
    free(connection->output.items);
    free(connection->draft.arguments.items);
    connection->output = connection->draft.arguments = (yard_buffer){0};
    return yard_connection_is_open(connection);
}

yard_bytes yard_reply_bytes(const redisReply *reply)
{
    bool is_text = reply->type == REDIS_REPLY_STRING || reply->type == REDIS_REPLY_STATUS;
    return is_text ? (yard_bytes){reply->str, reply->len} : (yard_bytes){0};
}

uint64_t yard_reply_number(const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_INTEGER)
        return reply->integer > 0 ? (uint64_t)reply->integer : 0;
    uint64_t number;
    return yard_number_parse(yard_reply_bytes(reply), &number) ? number : 0;
}

yard_id yard_reply_id(const redisReply *reply)
{
    yard_id id;
    return yard_id_parse(yard_reply_bytes(reply), &id) ? id : (yard_id){0};
}

void yard_reply_copy(const redisReply *reply, char *text, size_t size)
{
    yard_bytes bytes = yard_reply_bytes(reply);
    snprintf(text, size, "%s", bytes.at ? bytes.at : "");
}

static yard_bytes *field_named(yard_entry *entry, yard_bytes name)
{
    if (yard_bytes_are(name, "client"))
        return &entry->client;
    if (yard_bytes_are(name, "id"))
        return &entry->id;
    if (yard_bytes_are(name, "body"))
        return &entry->body;
    return yard_bytes_are(name, "data") ? &entry->data : NULL;
}

yard_entry yard_reply_entry(const redisReply *reply)
{
    yard_entry entry = {0};
    if (reply->elements < 2)
        return entry;
    entry.stream_id = yard_reply_id(reply->element[0]);
    const redisReply *fields = reply->element[1];
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        yard_bytes name = yard_reply_bytes(fields->element[i]);
        yard_bytes *field = field_named(&entry, name);
        /* See reply_filter.h. */
        entry.withheld_bytes +=
            (size_t)(fields->element[i]->integer + fields->element[i + 1]->integer);
        if (field && !field->at)
            *field = yard_reply_bytes(fields->element[i + 1]);
        else if (!entry.stray.at)
            entry.stray = name;
    }
    return entry;
}
