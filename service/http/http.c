#include "service/http/http.h"

#include <errno.h>
#include <malloc.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/array.h"
#include "maps/base/bytes.h"
#include "service/base/complain.h"
#include "service/inspector/inspector.h"
#include "workers/runtime/memory/charges.h"

enum {
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 10,
    MAX_BODY_BYTES = 4 << 20,
    MAX_DRAINED_BYTES = 4 * MAX_BODY_BYTES,
};

#define COOKIE_STEM "pathyard_inspector"

struct yard_http {
    struct MHD_Daemon *daemon;
    yard_worker *worker;
    yard_inspector inspector;
};

typedef struct {
    YARD_ARRAY(char) text;
    size_t received; /* bytes, kept or not */
    bool is_too_large;
} upload;

static int listen_on(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    /* The IPv6 wildcard then takes IPv4 too, whatever the system's default. */
    if (address->ai_family == AF_INET6)
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, MAX_CONNECTIONS) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

/* Complains unless the only fault is that the system has no such address family. */
static int listen_at(const char *address, const char *host, const char *port, bool *lacks_family)
{
    struct addrinfo *found;
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host, port, &wanted, &found);
    int listener = failure ? -1 : listen_on(found);
    if (listener < 0 && !failure && errno == EAFNOSUPPORT && lacks_family)
        *lacks_family = true;
    else if (listener < 0)
        yard_complain("http: cannot listen on %s: %s", address,
                      failure ? gai_strerror(failure) : strerror(errno));
    if (!failure)
        freeaddrinfo(found);
    return listener;
}

/* 0 if there is no colon, or no port after it. */
static uint16_t port_after(const char *colon)
{
    uint64_t port;
    bool is_port =
        colon && yard_number_parse(yard_bytes_of(colon + 1), &port) && port <= UINT16_MAX;
    return is_port ? (uint16_t)port : 0;
}

int yard_http_listen(const char *address)
{
    const char *colon = strrchr(address, ':');
    if (port_after(colon) == 0) {
        yard_complain("http: expected HOST:PORT, such as 127.0.0.1:9750, not \"%s\"", address);
        return -1;
    }
    int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    if (host[0])
        return listen_at(address, host, colon + 1, NULL);
    bool lacks_ipv6 = false;
    int listener = listen_at(address, "::", colon + 1, &lacks_ipv6);
    return lacks_ipv6 ? listen_at(address, "0.0.0.0", colon + 1, NULL) : listener;
}

static unsigned write_verdict(FILE *out, bool is_good, const char *otherwise)
{
    fputs(is_good ? "ok\n" : otherwise, out);
    return is_good ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

static unsigned write_page(yard_worker *worker, const char *method, const char *path, FILE *out)
{
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    if (strcmp(path, "/healthz") == 0)
        return write_verdict(out, yard_worker_is_healthy(worker), "a fetch loop has stalled\n");
    if (strcmp(path, "/readyz") == 0)
        return write_verdict(out, yard_worker_is_ready(worker), "not serving every partition\n");
    if (strcmp(path, "/metrics") != 0) {
        fputs("the pages are /, /metrics, /healthz and /readyz\n", out);
        return MHD_HTTP_NOT_FOUND;
    }
    yard_worker_write_metrics(worker, out);
    return MHD_HTTP_OK;
}

static const char *value_of(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                            const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, kind, name);
    return value ? value : "";
}

typedef struct {
    char text[sizeof COOKIE_STEM "_65535"];
} cookie_name;

/* A browser shares a host's cookies among its ports, so the name has the port that it asked for.
 * The worker's own would not do: containers and tunnels map many ports to the same one. */
static cookie_name cookie_name_for(struct MHD_Connection *connection)
{
    cookie_name name = {COOKIE_STEM};
    const char *colon = strrchr(value_of(connection, MHD_HEADER_KIND, "Host"), ':');
    uint16_t port = port_after(colon);
    if (port != 0)
        snprintf(name.text, sizeof name.text, COOKIE_STEM "_%u", port);
    return name;
}

static const char *token_of(struct MHD_Connection *connection)
{
    const char *in_query = value_of(connection, MHD_GET_ARGUMENT_KIND, "token");
    const char *header = value_of(connection, MHD_HEADER_KIND, "Authorization");
    if (strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return header + strlen("Bearer ");
    if (in_query[0])
        return in_query;
    return value_of(connection, MHD_COOKIE_KIND, cookie_name_for(connection).text);
}

static bool is_forwarded(struct MHD_Connection *connection)
{
    return value_of(connection, MHD_HEADER_KIND, "Forwarded")[0] ||
           value_of(connection, MHD_HEADER_KIND, "X-Forwarded-For")[0];
}

static enum MHD_Result send_page(struct MHD_Connection *connection, const yard_page *page,
                                 char *text, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", page->content_type);
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; img-src data:; frame-ancestors 'none'");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (page->token_to_keep) {
        char cookie[256];
        snprintf(cookie, sizeof cookie, "%s=%s; HttpOnly; SameSite=Strict",
                 cookie_name_for(connection).text, page->token_to_keep);
        MHD_add_response_header(response, "Set-Cookie", cookie);
    }
    enum MHD_Result result = MHD_queue_response(connection, page->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond(yard_http *http, struct MHD_Connection *connection,
                               const char *method, const char *path, const upload *body)
{
    const yard_page_request request = {method,
                                       path,
                                       value_of(connection, MHD_HEADER_KIND, "Host"),
                                       value_of(connection, MHD_HEADER_KIND, "Content-Type"),
                                       token_of(connection),
                                       value_of(connection, MHD_GET_ARGUMENT_KIND, "partition"),
                                       body->text.items ? body->text.items : "",
                                       is_forwarded(connection)};
    char *text = NULL;
    size_t size = 0;
    yard_page page = {MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                      open_memstream(&text, &size), NULL};
    if (!page.out)
        return MHD_NO;
    if (body->is_too_large) {
        page.status = MHD_HTTP_CONTENT_TOO_LARGE;
        fprintf(page.out, "the body is over the limit of %d MiB\n", MAX_BODY_BYTES >> 20);
    } else if (!yard_inspector_answer(&http->inspector, &request, &page)) {
        page.status = write_page(http->worker, method, path, page.out);
    }
    enum MHD_Result result =
        fclose(page.out) == 0 ? send_page(connection, &page, text, size) : MHD_NO;
    yard_charge(malloc_usable_size(text), false); /* libc allocated it, uncounted */
    free(text);
    return result;
}

static bool append(upload *body, const char *piece, size_t size)
{
    if (!YARD_RESERVE(body->text, body->text.count + size + 1))
        return false;
    *(char *)mempcpy(body->text.items + body->text.count, piece, size) = '\0';
    body->text.count += size;
    return true;
}

/* It is called for the headers, for each piece of the body, and at the end. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **state)
{
    (void)version;
    upload *body = *state;
    if (!body) {
        *state = body = calloc(1, sizeof *body);
        if (!body)
            return MHD_NO;
        body->is_too_large = strtoull(value_of(connection, MHD_HEADER_KIND, "Content-Length"), NULL,
                                      10) > MAX_BODY_BYTES;
        return body->is_too_large ? respond(context, connection, method, path, body) : MHD_YES;
    }
    if (*piece_size == 0)
        return respond(context, connection, method, path, body);
    /* A chunked body states no size, and the library takes no response until it has ended. One
     * that goes on and on is hung up on. */
    body->received += *piece_size;
    body->is_too_large |= body->received > MAX_BODY_BYTES;
    if (body->received > MAX_DRAINED_BYTES ||
        (!body->is_too_large && !append(body, piece, *piece_size)))
        return MHD_NO;
    *piece_size = 0;
    return MHD_YES;
}

static void forget_upload(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    if (*state)
        free(((upload *)*state)->text.items);
    free(*state);
}

static bool is_on_loopback(int socket)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address = {.six = {0}};
    if (getsockname(socket, &address.any, &(socklen_t){sizeof address}) != 0)
        return false;
    return address.any.sa_family == AF_INET
               ? ntohl(address.four.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address.six.sin6_addr);
}

/* Each connection has a thread, so that a slow job of the inspector's does not hold up a probe. */
yard_http *yard_http_start(int socket, yard_worker *worker, const yard_settings *settings,
                           const char *redis_url)
{
    yard_http *http = calloc(1, sizeof *http);
    if (http) {
        http->worker = worker;
        http->inspector = (yard_inspector){settings, redis_url, is_on_loopback(socket), false};
        http->daemon = MHD_start_daemon(
            MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
            NULL, answer, http, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_CONNECTION_LIMIT,
            (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
            MHD_OPTION_NOTIFY_COMPLETED, forget_upload, NULL, MHD_OPTION_END);
    }
    if (http && http->daemon)
        return http;
    free(http);
    yard_complain("http: cannot start the server");
    return NULL;
}

void yard_http_stop(yard_http *http)
{
    if (http) {
        http->inspector.is_stopping = true;
        MHD_stop_daemon(http->daemon);
    }
    free(http);
}
