#include <pathyard/client.h>

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "sdk/client/clock.h"
#include "sdk/client/io_thread.h"
#include "sdk/client/verbatim.h"
#include "sdk/sized.h"

enum {
    DEFAULT_TIMEOUT_MS = 2000,
    DEFAULT_ONCE_MS = 50000,
    DEFAULT_MAX_PENDING = 4096,
    DEFAULT_MAX_BYTES = 64 << 20,
    DEFAULT_JOURNAL_BYTES = 16 << 20,
};

struct pathyard_client {
    yard_io_thread io;
    pthread_t thread;
};

static size_t or_default(size_t value, size_t fallback)
{
    return value ? value : fallback;
}

/* The thread blocks all signals: the program's own must not land on it, and the SIGPIPE of a
 * broken connection goes only to the thread that wrote. */
static bool start_thread(pathyard_client *client)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&client->thread, NULL, yard_io_thread_run, &client->io) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Returns NULL, or what is wrong. Either way the client can be destroyed. */
static const char *start(pathyard_client *client, const pathyard_options *options)
{
    yard_io_thread *io = &client->io;
    yard_in_flight_init(&io->in_flight, &io->mailbox,
                        or_default(options->journal_bytes, DEFAULT_JOURNAL_BYTES));
    if (!yard_mailbox_init(&io->mailbox, or_default(options->max_pending, DEFAULT_MAX_PENDING),
                           or_default(options->max_bytes, DEFAULT_MAX_BYTES)))
        return "out of file descriptors";
    const char *why = "the options have no url";
    if (!options->url || !yard_url_parse(options->url, &io->url, &why))
        return why;
    const char *partition = options->partition ? options->partition : "main";
    why = yard_partition_name_fault(partition);
    if (why)
        return why;
    io->name = yard_token_create(io->is_verbatim ? "client" : YARD_REPLAYING_CLIENT);
    io->timeout_ms = (uint32_t)or_default(options->timeout_ms, DEFAULT_TIMEOUT_MS);
    io->once_ms = (uint32_t)or_default(options->once_ms, DEFAULT_ONCE_MS);
    io->commands = yard_connection_create(&io->url, partition, io->timeout_ms);
    io->replies = yard_connection_create(&io->url, partition, io->timeout_ms);
    if (!io->commands || !io->replies)
        return "out of memory";
    why = io->is_verbatim ? yard_io_thread_connect(io) : NULL;
    return why || start_thread(client) ? why : "cannot start a thread";
}

static void destroy(pathyard_client *client)
{
    yard_connection_destroy(client->io.commands);
    yard_connection_destroy(client->io.replies);
    yard_in_flight_clear(&client->io.in_flight);
    yard_mailbox_clear(&client->io.mailbox);
    free(client);
}

pathyard_client *pathyard_open_sized(const pathyard_options *options, size_t size, const char **why)
{
    pathyard_options known;
    pathyard_client *client = NULL;
    const char *fault = "the options are missing, or need a newer library";
    if (options && yard_sized_read(&known, sizeof known, options, size)) {
        client = calloc(1, sizeof *client);
        fault = client ? start(client, &known) : "out of memory";
    }
    if (why)
        *why = fault ? fault : "";
    if (fault && client)
        destroy(client);
    return fault ? NULL : client;
}

pathyard_client *yard_client_open_verbatim(const char *url, const char *partition,
                                           uint32_t timeout_ms, char *why, size_t why_size)
{
    const pathyard_options options = {url, partition, timeout_ms, .max_pending = SIZE_MAX,
                                      .max_bytes = SIZE_MAX};
    pathyard_client *client = calloc(1, sizeof *client);
    if (client)
        client->io.is_verbatim = true;
    const char *fault = client ? start(client, &options) : "out of memory";
    if (!fault)
        return client;
    snprintf(why, why_size, "%s", fault);
    if (client)
        destroy(client);
    return NULL;
}

void pathyard_close(pathyard_client *client)
{
    if (!client)
        return;
    yard_mailbox_close(&client->io.mailbox);
    pthread_join(client->thread, NULL);
    destroy(client);
}

bool pathyard_is_connected(pathyard_client *client, char *why, size_t why_size)
{
    return yard_mailbox_is_connected(&client->io.mailbox, why, why_size);
}

static uint64_t refuse(int error)
{
    errno = error;
    return 0;
}

/* What a request is, beyond its public fields. */
typedef struct {
    bool is_silent;         /* the game gets no result */
    yard_request_kind kind; /* yard_request_prepare finds which of a game's requests are edits */
} posting;

static uint64_t post(pathyard_client *client, const pathyard_request *submitted, posting how)
{
    if (yard_request_size(submitted) == 0)
        return refuse(EINVAL);
    yard_client_request *request = yard_request_create(submitted);
    if (!request)
        return refuse(ENOMEM);
    request->result->is_cancelled = how.is_silent;
    request->kind = how.kind;
    if (how.kind == YARD_REQUEST_EDIT)
        request->stream = YARD_STREAM_EDITS;
    if (client->io.is_verbatim)
        yard_request_keep_verbatim(request);
    uint64_t id = yard_mailbox_post(&client->io.mailbox, request);
    if (id)
        return id;
    yard_request_destroy(request);
    return refuse(EAGAIN);
}

uint64_t pathyard_submit_sized(pathyard_client *client, const pathyard_request *request,
                               size_t size)
{
    pathyard_request known;
    if (!request || !yard_sized_read(&known, sizeof known, request, size))
        return refuse(EINVAL);
    return post(client, &known, (posting){0});
}

uint64_t yard_client_send(pathyard_client *client, yard_stream stream, const char *body,
                          yard_bytes data, void *user)
{
    const pathyard_request request = {.json = body,
                                      .data = data.at,
                                      .data_size = data.size,
                                      .bulk = stream == YARD_STREAM_BULK,
                                      .user = user};
    return post(
        client, &request,
        (posting){.kind = stream == YARD_STREAM_EDITS ? YARD_REQUEST_EDIT : YARD_REQUEST_JOB});
}

uint64_t yard_client_fetch(pathyard_client *client, const char *key, void *user)
{
    return post(client, &(pathyard_request){.json = key, .user = user},
                (posting){.kind = YARD_REQUEST_FETCH});
}

bool pathyard_accept_world(pathyard_client *client, const char *world)
{
    /* The first clears this client's own record of the loss, and the second the workers'. */
    const pathyard_request own = {.op = "accept", .world = world};
    const pathyard_request edit = {
        .op = "world.edit", .world = world, .json = "{\"accept_loss\":true}"};
    return post(client, &own, (posting){true, YARD_REQUEST_ACCEPT}) != 0 &&
           post(client, &edit, (posting){.is_silent = true}) != 0;
}

bool pathyard_cancel(pathyard_client *client, uint64_t id)
{
    return yard_mailbox_cancel(&client->io.mailbox, id);
}

pathyard_result *pathyard_poll(pathyard_client *client)
{
    return yard_mailbox_take(&client->io.mailbox);
}

pathyard_result *pathyard_wait(pathyard_client *client, int timeout_ms)
{
    uint64_t began_ms = yard_uptime_ms();
    for (;;) {
        pathyard_result *result = pathyard_poll(client);
        uint64_t waited_ms = yard_uptime_ms() - began_ms;
        if (result || (timeout_ms >= 0 && waited_ms >= (uint64_t)timeout_ms))
            return result;
        struct pollfd results = {.fd = pathyard_descriptor(client), .events = POLLIN};
        poll(&results, 1, timeout_ms < 0 ? -1 : timeout_ms - (int)waited_ms);
    }
}

int pathyard_descriptor(const pathyard_client *client)
{
    return client->io.mailbox.result_event;
}
