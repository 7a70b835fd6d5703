#include "queue/command.h"

#include <linux/sockios.h>
#include <stdarg.h>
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

static void append(yard_connection *connection, yard_buffer *buffer, yard_bytes bytes)
{
    size_t needed = buffer->size + bytes.size;
    if (needed > buffer->capacity) {
        char *grown = realloc(buffer->bytes, needed + needed / 2);
        if (!grown) {
            yard_connection_fail(connection, "no memory for a command");
            return;
        }
        buffer->bytes = grown;
        buffer->capacity = needed + needed / 2;
    }
    if (bytes.size > 0)
        memcpy(buffer->bytes + buffer->size, bytes.at, bytes.size);
    buffer->size = needed;
}

static void empty(yard_buffer *buffer)
{
    buffer->size = 0;
    if (buffer->capacity > KEPT_BUFFER_BYTES) {
        free(buffer->bytes);
        *buffer = (yard_buffer){0};
    }
}

static void append_length(yard_connection *connection, yard_buffer *buffer, char mark,
                          size_t length)
{
    char line[LENGTH_LINE_SIZE] = {mark};
    char *end = mempcpy(line + 1 + yard_number_format(length, line + 1), "\r\n", 2);
    append(connection, buffer, (yard_bytes){line, (size_t)(end - line)});
}

/* One argument, made of up to three pieces. */
static void add_pieces(yard_connection *connection, yard_bytes first, yard_bytes second,
                       yard_bytes third)
{
    append_length(connection, &connection->draft, '$', first.size + second.size + third.size);
    const yard_bytes pieces[] = {first, second, third, {"\r\n", 2}};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        append(connection, &connection->draft, pieces[i]);
    connection->draft_arguments++;
}

static void add_bytes(yard_connection *connection, yard_bytes bytes)
{
    add_pieces(connection, bytes, (yard_bytes){0}, (yard_bytes){0});
}

static void add_placeholder(yard_connection *connection, char kind, va_list *values)
{
    char digits[YARD_ID_TEXT_SIZE];
    if (kind == 'k' || kind == 'K') {
        yard_bytes name = yard_bytes_of(va_arg(*values, const char *));
        add_pieces(connection, yard_bytes_of(connection->key_prefix), name,
                   kind == 'K' ? va_arg(*values, yard_bytes) : (yard_bytes){0});
    } else if (kind == 's') {
        add_bytes(connection, yard_bytes_of(va_arg(*values, const char *)));
    } else if (kind == 'b') {
        add_bytes(connection, va_arg(*values, yard_bytes));
    } else if (kind == 'B') {
        yard_bytes first = va_arg(*values, yard_bytes);
        add_pieces(connection, first, va_arg(*values, yard_bytes), (yard_bytes){0});
    } else if (kind == 'u') {
        add_bytes(connection,
                  (yard_bytes){digits, yard_number_format(va_arg(*values, uint64_t), digits)});
    } else if (kind == 'i') {
        add_bytes(connection, yard_bytes_of(yard_id_format(va_arg(*values, yard_id), digits)));
    } else if (kind == 'a') {
        add_pieces(connection, yard_bytes_of("("),
                   yard_bytes_of(yard_id_format(va_arg(*values, yard_id), digits)),
                   (yard_bytes){0});
    } else {
        add_bytes(connection, yard_bytes_of("EVALSHA"));
        add_bytes(connection, yard_bytes_of(connection->script_hashes[va_arg(*values, int)]));
    }
}

static void add_words(yard_connection *connection, const char *words, va_list *values)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (words[0] == '%')
            add_placeholder(connection, words[1], values);
        else
            add_bytes(connection, (yard_bytes){words, length});
        words += length + (words[length] == ' ');
    }
}

void yard_command_add(yard_connection *connection, const char *words, ...)
{
    va_list values;
    va_start(values, words);
    add_words(connection, words, &values);
    va_end(values);
}

static void queue_draft(yard_connection *connection, size_t more_arguments)
{
    if (connection->redis) {
        append_length(connection, &connection->output, '*',
                      connection->draft_arguments + more_arguments);
        append(connection, &connection->output,
               (yard_bytes){connection->draft.bytes, connection->draft.size});
    }
    connection->draft_arguments = 0;
    empty(&connection->draft);
}

void yard_command_send(yard_connection *connection, const char *words, ...)
{
    va_list values;
    va_start(values, words);
    add_words(connection, words, &values);
    va_end(values);

    queue_draft(connection, 0);
}

bool yard_command_flush(yard_connection *connection)
{
    bool is_sent =
        yard_wire_send(connection, (yard_bytes){connection->output.bytes, connection->output.size});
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

void yard_command_send_ending_with(yard_connection *connection, yard_bytes last, bool gives_way)
{
    if (last.size < WORTH_NOT_COPYING) {
        yard_command_send(connection, "%b", last);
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
        if (last.size > 0)
            let_socket_empty(connection);
    }
    append(connection, &connection->output, yard_bytes_of("\r\n"));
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
    redisReply *reply = yard_command_receive(connection);
    if (!reply)
        return false;
    if (number)
        *number = yard_reply_number(reply);
    freeReplyObject(reply);
    return true;
}

bool yard_command_load_scripts(yard_connection *connection)
{
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++)
        yard_command_send(connection, "SCRIPT LOAD %s", script_sources[script]);
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++) {
        redisReply *hash = yard_command_receive(connection);
        if (!hash)
            return false;
        yard_reply_copy(hash, connection->script_hashes[script],
                        sizeof connection->script_hashes[script]);
        freeReplyObject(hash);
    }
    return true;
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
        if (field && !field->at)
            *field = yard_reply_bytes(fields->element[i + 1]);
        else if (!entry.stray.at)
            entry.stray = name;
    }
    return entry;
}
