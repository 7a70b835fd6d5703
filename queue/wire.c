#include "queue/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum { READ_BYTES = 1 << 16 };

void yard_link_close(yard_link *link)
{
    yard_tls_destroy(link->tls);
    if (link->connection)
        redisFree(link->connection);
    link->tls = NULL;
    link->connection = NULL;
    link->output.size = 0;
}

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

bool yard_wire_connect(yard_link *link, yard_address address, bool is_referral)
{
    struct timeval timeout = {link->timeout_ms / 1000, link->timeout_ms % 1000 * 1000L};
    yard_link_close(link);
    link->address = address;
    link->failure = YARD_FAILURE_OTHER;
    link->connection = address.port ? redisConnectWithTimeout(address.host, address.port, timeout)
                                    : redisConnectUnixWithTimeout(address.host, timeout);
    if (!link->connection) {
        snprintf(link->error, sizeof link->error, "no memory for a connection");
        return false;
    }
    /* The timeout for connecting does not cover commands. */
    if (link->connection->err || redisSetTimeout(link->connection, timeout) != REDIS_OK)
        return yard_link_fail(link, "%s", link->connection->errstr);
    fcntl(link->connection->fd, F_SETFD, FD_CLOEXEC);
    if (!link->url->tls)
        return true;
    const char *why;
    link->tls = yard_tls_start(link->connection->fd, link->url, address.host, is_referral, &why);
    return link->tls || yard_link_fail(link, "TLS: %s", why);
}

/* `cause` is an errno, or 0 for the end of the stream. */
static bool is_hang_up(int cause)
{
    return cause == 0 || cause == EPIPE || cause == ECONNRESET;
}

static bool fail_with_errno(yard_link *link, int cause)
{
    if (is_hang_up(cause)) {
        link->failure = YARD_FAILURE_CLOSED;
        return yard_link_fail(link, "the server closed the connection");
    }
    if (cause == EPROTO && link->tls)
        return yard_link_fail(link, "TLS: %s", yard_tls_error());
    return yard_link_fail(link, "%s", cause == EAGAIN ? "no answer in time" : strerror(cause));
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

static void fail_with_reply(yard_link *link, const redisReply *error)
{
    if (begins_with(error->str, "MOVED "))
        note_redirect(link, error->str);
    else if (begins_with(error->str, "OOM "))
        link->failure = YARD_FAILURE_FULL;
    else if (strstr(error->str, "invalid bulk length") ||
             strstr(error->str, "max request size exceeded"))
        link->failure = YARD_FAILURE_TOO_LARGE;
    /* An unknown command is echoed with its arguments, which may be credentials. */
    const char *echo = strstr(error->str, ", with args");
    yard_link_fail(link, "%.*s", (int)(echo ? (size_t)(echo - error->str) : error->len),
                   error->str);
}

static bool read_more(yard_link *link)
{
    char bytes[READ_BYTES];
    ssize_t size = link->tls ? yard_tls_receive(link->tls, bytes, sizeof bytes)
                             : recv(link->connection->fd, bytes, sizeof bytes, 0);
    if (size <= 0)
        return (size < 0 && errno == EINTR) || fail_with_errno(link, size < 0 ? errno : 0);
    return redisReaderFeed(link->connection->reader, bytes, (size_t)size) == REDIS_OK ||
           yard_link_fail(link, "no memory for a reply");
}

redisReply *yard_wire_receive(yard_link *link)
{
    void *received = NULL;
    while (link->connection && !received) {
        redisReader *reader = link->connection->reader;
        if (redisReaderGetReply(reader, &received) != REDIS_OK)
            yard_link_fail(link, "%s", reader->errstr);
        else if (!received)
            read_more(link);
    }
    redisReply *reply = received;
    if (!reply || reply->type != REDIS_REPLY_ERROR)
        return reply;
    fail_with_reply(link, reply);
    freeReplyObject(reply);
    return NULL;
}

bool yard_wire_send(yard_link *link, yard_bytes bytes)
{
    while (link->connection && bytes.size > 0) {
        ssize_t sent = link->tls ? yard_tls_send(link->tls, bytes.at, bytes.size)
                                 : send(link->connection->fd, bytes.at, bytes.size, MSG_NOSIGNAL);
        int cause = sent < 0 ? errno : 0;
        if (sent > 0) {
            bytes = (yard_bytes){bytes.at + sent, bytes.size - (size_t)sent};
        } else if (is_hang_up(cause)) {
            /* Redis may have said why before it hung up. */
            while (link->connection)
                freeReplyObject(yard_wire_receive(link));
        } else if (cause != EINTR) {
            fail_with_errno(link, cause);
        }
    }
    return link->connection != NULL;
}
