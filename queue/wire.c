#include "queue/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

void yard_connection_close(yard_connection *connection)
{
    yard_tls_destroy(connection->tls);
    if (connection->redis)
        redisFree(connection->redis);
    connection->tls = NULL;
    connection->redis = NULL;
    connection->may_borrow = false;
    connection->output.count = 0;
    yard_reply_filter_reset(&connection->filter);
}

bool yard_connection_is_open(const yard_connection *connection)
{
    return connection->redis != NULL;
}

int yard_connection_socket(const yard_connection *connection)
{
    return connection->redis->fd;
}

bool yard_connection_has_input(const yard_connection *connection)
{
    return poll(&(struct pollfd){.fd = connection->redis->fd, .events = POLLIN}, 1, 0) > 0;
}

yard_address_text yard_connection_address(const yard_connection *connection)
{
    return yard_address_show(&connection->address);
}

const char *yard_connection_error(const yard_connection *connection)
{
    return connection->error;
}

yard_failure yard_connection_failure(const yard_connection *connection)
{
    return connection->failure;
}

bool yard_connection_fail(yard_connection *connection, const char *format, ...)
{
    if (!connection->redis)
        return false;
    int used = snprintf(connection->error, sizeof connection->error,
                        "Redis at %s: ", yard_address_show(&connection->address).text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(connection->error + used, sizeof connection->error - (size_t)used, format, arguments);
    va_end(arguments);
    yard_connection_close(connection);
    return false;
}

bool yard_wire_connect(yard_connection *connection, yard_address address, bool is_referral)
{
    struct timeval timeout = {connection->timeout_ms / 1000, connection->timeout_ms % 1000 * 1000L};
    yard_connection_close(connection);
    connection->address = address;
    connection->failure = YARD_FAILURE_OTHER;
    connection->redis = address.port ? redisConnectWithTimeout(address.host, address.port, timeout)
                                     : redisConnectUnixWithTimeout(address.host, timeout);
    if (!connection->redis) {
        snprintf(connection->error, sizeof connection->error, "no memory for a connection");
        return false;
    }
    /* The timeout for connecting does not cover commands. */
    if (connection->redis->err || redisSetTimeout(connection->redis, timeout) != REDIS_OK)
        return yard_connection_fail(connection, "%s", connection->redis->errstr);
    fcntl(connection->redis->fd, F_SETFD, FD_CLOEXEC);
    if (!connection->url->tls)
        return true;
    const char *why;
    connection->tls =
        yard_tls_start(connection->redis->fd, connection->url, address.host, is_referral, &why);
    return connection->tls || yard_connection_fail(connection, "TLS: %s", why);
}

/* `cause` is an errno, or 0 for the end of the stream. */
static bool is_hang_up(int cause)
{
    return cause == 0 || cause == EPIPE || cause == ECONNRESET;
}

static bool fail_with_errno(yard_connection *connection, int cause)
{
    if (is_hang_up(cause)) {
        connection->failure = YARD_FAILURE_CLOSED;
        return yard_connection_fail(connection, "the server closed the connection");
    }
    if (cause == EPROTO && connection->tls)
        return yard_connection_fail(connection, "TLS: %s", yard_tls_error());
    return yard_connection_fail(connection, "%s",
                                cause == EAGAIN ? "no answer in time" : strerror(cause));
}

bool yard_connection_time_out(yard_connection *connection)
{
    return fail_with_errno(connection, EAGAIN);
}

/* "MOVED slot host:port". An empty host means the one that answered. */
static void note_redirect(yard_connection *connection, const char *error)
{
    const char *host = strrchr(error, ' ') + 1;
    const char *colon = strrchr(host, ':');
    uint64_t port;
    if (!colon || !yard_number_parse(yard_bytes_of(colon + 1), &port) || port > UINT16_MAX)
        return;
    connection->redirect = connection->address;
    if (colon > host)
        snprintf(connection->redirect.host, sizeof connection->redirect.host, "%.*s",
                 (int)(colon - host), host);
    connection->redirect.port = (int)port;
}

static void fail_with_reply(yard_connection *connection, const redisReply *error)
{
    yard_bytes text = {error->str, error->len};
    if (yard_bytes_begin_with(text, "MOVED "))
        note_redirect(connection, error->str);
    else if (yard_bytes_begin_with(text, "OOM "))
        connection->failure = YARD_FAILURE_FULL;
    else if (strstr(error->str, "invalid bulk length") ||
             strstr(error->str, "max request size exceeded"))
        connection->failure = YARD_FAILURE_TOO_LARGE;
    /* An unknown command is echoed with its arguments, which may be credentials. */
    const char *echo = strstr(error->str, ", with args");
    yard_connection_fail(connection, "%.*s", (int)(echo ? (size_t)(echo - error->str) : error->len),
                         error->str);
}

static bool read_more(yard_connection *connection)
{
    yard_reply_filter *filter = &connection->filter;
    yard_bytes next = yard_reply_filter_next(filter);
    if (next.size > 0)
        return redisReaderFeed(connection->redis->reader, next.at, next.size) == REDIS_OK ||
               yard_connection_fail(connection, "no memory for a reply");
    size_t room = yard_reply_filter_make_room(filter);
    if (room == 0)
        return yard_connection_fail(connection, "a line of its reply is too long");
    char *end = filter->bytes + filter->to;
    ssize_t size = connection->tls ? yard_tls_receive(connection->tls, end, room)
                                   : recv(connection->redis->fd, end, room, 0);
    if (size <= 0)
        return (size < 0 && errno == EINTR) || fail_with_errno(connection, size < 0 ? errno : 0);
    filter->to += (size_t)size;
    return true;
}

redisReply *yard_wire_receive(yard_connection *connection)
{
    void *received = NULL;
    while (connection->redis && !received) {
        redisReader *reader = connection->redis->reader;
        if (redisReaderGetReply(reader, &received) != REDIS_OK)
            yard_connection_fail(connection, "%s", reader->errstr);
        else if (!received)
            read_more(connection);
    }
    redisReply *reply = received;
    if (!reply || reply->type != REDIS_REPLY_ERROR)
        return reply;
    fail_with_reply(connection, reply);
    freeReplyObject(reply);
    return NULL;
}

bool yard_wire_send(yard_connection *connection, yard_bytes bytes)
{
    while (connection->redis && bytes.size > 0) {
        ssize_t sent = connection->tls
                           ? yard_tls_send(connection->tls, bytes.at, bytes.size)
                           : send(connection->redis->fd, bytes.at, bytes.size, MSG_NOSIGNAL);
        int cause = sent < 0 ? errno : 0;
        if (sent > 0) {
            bytes = (yard_bytes){bytes.at + sent, bytes.size - (size_t)sent};
        } else if (is_hang_up(cause)) {
            /* Redis may have said why before it hung up. */
            while (connection->redis)
                freeReplyObject(yard_wire_receive(connection));
        } else if (cause != EINTR) {
            fail_with_errno(connection, cause);
        }
    }
    return connection->redis != NULL;
}
