#include "service/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "queue/entry.h"
#include "service/command.h"

enum { MOST_CONNECTIONS = 256, IDLE_SECONDS = 10 };

struct yard_http {
    struct MHD_Daemon *daemon;
    yard_worker *worker;
};

static int listen_on(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, MOST_CONNECTIONS) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

int yard_http_listen(const char *address)
{
    const char *colon = strrchr(address, ':');
    uint64_t port;
    if (!colon || !yard_number_parse(yard_bytes_of(colon + 1), &port) || port < 1 ||
        port > UINT16_MAX) {
        yard_complain("http: expected HOST:PORT, such as 127.0.0.1:9750, not \"%s\"", address);
        return -1;
    }
    int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    struct addrinfo *found;
    const struct addrinfo wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host[0] ? host : NULL, colon + 1, &wanted, &found);
    int listener = failure ? -1 : listen_on(found);
    if (listener < 0)
        yard_complain("http: cannot listen on %s: %s", address,
                      failure ? gai_strerror(failure) : strerror(errno));
    if (!failure)
        freeaddrinfo(found);
    return listener;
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
        fputs("the pages are /metrics, /healthz and /readyz\n", out);
        return MHD_HTTP_NOT_FOUND;
    }
    yard_worker_write_metrics(worker, out);
    return MHD_HTTP_OK;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)state;
    *upload_size = 0;
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    if (!out)
        return MHD_NO;
    unsigned status = write_page(((yard_http *)context)->worker, method, path, out);
    struct MHD_Response *response =
        fclose(out) == 0 ? MHD_create_response_from_buffer(size, page, MHD_RESPMEM_MUST_COPY)
                         : NULL;
    free(page);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

yard_http *yard_http_start(int socket, yard_worker *worker)
{
    yard_http *http = calloc(1, sizeof *http);
    if (http) {
        http->worker = worker;
        http->daemon =
            MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
                             http, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_CONNECTION_LIMIT,
                             (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                             (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    }
    if (http && http->daemon)
        return http;
    free(http);
    yard_complain("http: cannot start the server");
    return NULL;
}

void yard_http_stop(yard_http *http)
{
    if (http)
        MHD_stop_daemon(http->daemon);
    free(http);
}
