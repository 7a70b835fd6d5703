#include "queue/command.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LENGTH_LINE_SIZE = 24,
    KEPT_DRAFT_BYTES = 1 << 20,
    WORTH_NOT_COPYING = 1 << 16,
    PIECE_BYTES = 1 << 17
};

static const char *const script_sources[YARD_SCRIPT_COUNT] = {
#include "script_sources.inc"
};

bool yard_link_fail(yard_link *link, const char *format, ...)
{
    if (!link->connection)
        return false;
    int used = snprintf(link->error, sizeof link->error,
                        "Redis at %s: ", yard_address_show(&link->address).text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->error + used, sizeof link->error - (size_t)used, format, arguments);
    va_end(arguments);
    yard_link_close(link);
    return false;
}

static char *write_length_line(char *at, char mark, size_t length)
{
    *at++ = mark;
    at += yard_number_format(length, at);
    return mempcpy(at, "\r\n", 2);
}

/* One argument, made of up to three pieces. */
static void add_pieces(yard_link *link, yard_bytes first, yard_bytes second, yard_bytes third)
{
    size_t length = first.size + second.size + third.size;
    size_t needed = link->draft.size + LENGTH_LINE_SIZE + length + 2;
    if (needed > link->draft.capacity) {
        char *grown = realloc(link->draft.bytes, needed + needed / 2);
        if (!grown) {
            yard_link_fail(link, "no memory for a command");
            return;
        }
        link->draft.bytes = grown;
        link->draft.capacity = needed + needed / 2;
    }
    char *at = write_length_line(link->draft.bytes + link->draft.size, '$', length);
    const yard_bytes pieces[] = {first, second, third, {"\r\n", 2}};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        if (pieces[i].size > 0)
            at = mempcpy(at, pieces[i].at, pieces[i].size);
    link->draft.size = (size_t)(at - link->draft.bytes);
    link->draft.arguments++;
}

static void add_bytes(yard_link *link, yard_bytes bytes)
{
    add_pieces(link, bytes, (yard_bytes){0}, (yard_bytes){0});
}

static void add_placeholder(yard_link *link, char kind, va_list *values)
{
    char digits[YARD_ID_TEXT_SIZE];
    if (kind == 'k' || kind == 'K') {
        yard_bytes name = yard_bytes_of(va_arg(*values, const char *));
        add_pieces(link, yard_bytes_of(link->key_prefix), name,
                   kind == 'K' ? va_arg(*values, yard_bytes) : (yard_bytes){0});
    } else if (kind == 's') {
        add_bytes(link, yard_bytes_of(va_arg(*values, const char *)));
    } else if (kind == 'b') {
        add_bytes(link, va_arg(*values, yard_bytes));
    } else if (kind == 'B') {
        yard_bytes first = va_arg(*values, yard_bytes);
        add_pieces(link, first, va_arg(*values, yard_bytes), (yard_bytes){0});
    } else if (kind == 'u') {
        add_bytes(link,
                  (yard_bytes){digits, yard_number_format(va_arg(*values, uint64_t), digits)});
    } else if (kind == 'i') {
        add_bytes(link, yard_bytes_of(yard_id_format(va_arg(*values, yard_id), digits)));
    } else if (kind == 'a') {
        add_pieces(link, yard_bytes_of("("),
                   yard_bytes_of(yard_id_format(va_arg(*values, yard_id), digits)),
                   (yard_bytes){0});
    } else {
        add_bytes(link, yard_bytes_of("EVALSHA"));
        add_bytes(link, yard_bytes_of(link->script_hashes[va_arg(*values, int)]));
    }
}

static void add_words(yard_link *link, const char *words, va_list *values)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (words[0] == '%')
            add_placeholder(link, words[1], values);
        else
            add_bytes(link, (yard_bytes){words, length});
        words += length + (words[length] == ' ');
    }
}

void yard_command_add(yard_link *link, const char *words, ...)
{
    va_list values;
    va_start(values, words);
    add_words(link, words, &values);
    va_end(values);
}

static bool append(yard_link *link, const char *bytes, size_t size)
{
    return redisAppendFormattedCommand(link->connection, bytes, size) == REDIS_OK ||
           yard_link_fail(link, "no memory for a command");
}

static void queue_draft(yard_link *link, size_t more_arguments)
{
    char header[LENGTH_LINE_SIZE];
    char *end = write_length_line(header, '*', link->draft.arguments + more_arguments);
    if (link->connection && append(link, header, (size_t)(end - header)))
        append(link, link->draft.bytes, link->draft.size);
    link->draft.size = link->draft.arguments = 0;
    if (link->draft.capacity > KEPT_DRAFT_BYTES) {
        free(link->draft.bytes);
        link->draft.bytes = NULL;
        link->draft.capacity = 0;
    }
}

void yard_command_send(yard_link *link, const char *words, ...)
{
    va_list values;
    va_start(values, words);
    add_words(link, words, &values);
    va_end(values);

    queue_draft(link, 0);
}

bool yard_command_flush(yard_link *link)
{
    if (!link->connection)
        return false;
    for (int is_done = 0; !is_done;)
        if (redisBufferWrite(link->connection, &is_done) != REDIS_OK)
            return yard_link_fail(link, "%s", link->connection->errstr);
    return true;
}

/* Redis reads for as long as bytes keep coming, and storing them in fresh memory can take it many
 * milliseconds. It turns to its other clients only when the socket is empty. */
static void let_socket_empty(const yard_link *link)
{
    enum { POLL_US = 50, MOST_POLLS = 100 };
    int unread = 1;
    for (int polls = 0; unread > 0 && polls < MOST_POLLS; polls++) {
        usleep(POLL_US);
        if (ioctl(link->connection->fd, SIOCOUTQ, &unread) != 0)
            return;
    }
}

void yard_command_send_ending_with(yard_link *link, yard_bytes last, bool gives_way)
{
    if (last.size < WORTH_NOT_COPYING || link->url->tls) {
        yard_command_send(link, "%b", last);
        return;
    }
    queue_draft(link, 1);
    char line[LENGTH_LINE_SIZE];
    char *end = write_length_line(line, '$', last.size);
    if (!link->connection || !append(link, line, (size_t)(end - line)) || !yard_command_flush(link))
        return;
    while (last.size > 0) {
        size_t piece = gives_way && last.size > PIECE_BYTES ? PIECE_BYTES : last.size;
        ssize_t written = send(link->connection->fd, last.at, piece, MSG_NOSIGNAL);
        if (written < 0 && errno != EINTR) {
            yard_link_fail(link, "%s", strerror(errno));
            return;
        }
        if (written > 0)
            last = (yard_bytes){last.at + written, last.size - (size_t)written};
        if (gives_way && last.size > 0)
            let_socket_empty(link);
    }
    append(link, "\r\n", 2);
}

/* "MOVED slot host:port". An empty host means the one that answered. */
static void note_redirect(yard_link *link, const char *error)
{
    const char *host = strrchr(error, ' ') + 1;
    const char *colon = strrchr(host, ':');
    uint64_t port;
    if (!colon || !yard_number_parse(yard_bytes_of(colon + 1), &port) || port > UINT16_MAX)
        return;
    link->redirect = link->address;
    if (colon > host)
        snprintf(link->redirect.host, sizeof link->redirect.host, "%.*s", (int)(colon - host),
                 host);
    link->redirect.port = (int)port;
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

redisReply *yard_command_receive(yard_link *link)
{
    void *received = NULL;
    if (!link->connection)
        return NULL;
    if (redisGetReply(link->connection, &received) != REDIS_OK || !received) {
        bool timed_out = strstr(link->connection->errstr, "temporarily unavailable");
        yard_link_fail(link, "%s", timed_out ? "no answer in time" : link->connection->errstr);
        return NULL;
    }
    redisReply *reply = received;
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    if (begins_with(reply->str, "MOVED "))
        note_redirect(link, reply->str);
    link->redis_is_full = begins_with(reply->str, "OOM ");
    /* An unknown command is echoed with its arguments, which may be credentials. */
    const char *echo = strstr(reply->str, ", with args");
    yard_link_fail(link, "%.*s", (int)(echo ? (size_t)(echo - reply->str) : reply->len),
                   reply->str);
    freeReplyObject(reply);
    return NULL;
}

redisReply *yard_command_receive_array(yard_link *link, size_t count)
{
    redisReply *reply = yard_command_receive(link);
    if (!reply || (reply->type == REDIS_REPLY_ARRAY && reply->elements >= count))
        return reply;
    freeReplyObject(reply);
    yard_link_fail(link, "an unexpected reply");
    return NULL;
}

bool yard_command_receive_number(yard_link *link, uint64_t *number)
{
    redisReply *reply = yard_command_receive(link);
    if (!reply)
        return false;
    if (number)
        *number = yard_reply_number(reply);
    freeReplyObject(reply);
    return true;
}

bool yard_command_load_scripts(yard_link *link)
{
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++)
        yard_command_send(link, "SCRIPT LOAD %s", script_sources[script]);
    for (int script = 0; script < YARD_SCRIPT_COUNT; script++) {
        redisReply *hash = yard_command_receive(link);
        if (!hash)
            return false;
        yard_reply_copy(hash, link->script_hashes[script], sizeof link->script_hashes[script]);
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
