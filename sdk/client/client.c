#include <pathyard/client.h>

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "maps/base/partition_list.h"
#include "sdk/client/clock.h"
#include "sdk/client/deadlines.h"
#include "sdk/client/io_threads.h"
#include "sdk/client/json_read.h"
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
    yard_url url;
    yard_partition_list partitions;
    bool is_verbatim;
    yard_mailbox mailbox;
    yard_journal_budget journal;
    yard_io_threads threads;
    yard_deadlines deadlines;
};

static size_t or_default(size_t value, size_t fallback)
{
    return value ? value : fallback;
}

/* Two channels to one partition would take each other's replies. */
static const char *read_partitions(yard_partition_list *list, const char *text)
{
    const char *why = yard_partition_list_read(list, text ? text : "main");
    for (size_t i = 0; !why && i < list->count; i++)
        if (yard_partition_list_find(list, yard_bytes_of(list->items[i].text)) != i)
            why = "a partition is named twice";
    return why;
}

static bool add_channels(pathyard_client *client, const pathyard_options *options)
{
    yard_token name = yard_token_create(client->is_verbatim ? "client" : YARD_REPLAYING_CLIENT);
    client->threads.channels = calloc(client->partitions.count, sizeof *client->threads.channels);
    bool ok = client->threads.channels != NULL;
    for (size_t i = 0; ok && i < client->partitions.count; i++) {
        yard_channel *channel = &client->threads.channels[i].channel;
        const char *partition = client->partitions.items[i].text;
        channel->name = name;
        channel->timeout_ms = (uint32_t)or_default(options->timeout_ms, DEFAULT_TIMEOUT_MS);
        channel->once_ms = (uint32_t)or_default(options->once_ms, DEFAULT_ONCE_MS);
        channel->is_verbatim = client->is_verbatim;
        channel->mailbox = &client->mailbox;
        channel->partition = i;
        yard_in_flight_init(&channel->in_flight, &client->mailbox, i, &client->journal);
        channel->commands = yard_connection_create(&client->url, partition, channel->timeout_ms);
        channel->replies = yard_connection_create(&client->url, partition, channel->timeout_ms);
        ok = channel->commands && channel->replies;
    }
    return ok;
}

/* Returns NULL, or what is wrong. Either way the client can be destroyed. */
static const char *start(pathyard_client *client, const pathyard_options *options)
{
    const char *why = "the options have no url";
    if (!options->url || !yard_url_parse(options->url, &client->url, &why))
        return why;
    why = read_partitions(&client->partitions, options->partition);
    if (why)
        return why;
    client->journal.max_bytes = or_default(options->journal_bytes, DEFAULT_JOURNAL_BYTES);
    client->threads.mailbox = &client->mailbox;
    if (!yard_mailbox_init(&client->mailbox, client->partitions.count,
                           or_default(options->max_pending, DEFAULT_MAX_PENDING),
                           or_default(options->max_bytes, DEFAULT_MAX_BYTES)))
        return "out of file descriptors or memory";
    if (!add_channels(client, options))
        return "out of memory";
    if (!client->is_verbatim && !yard_deadlines_start(&client->deadlines, &client->mailbox))
        return "cannot start a thread";
    /* The first partition is connected at once, so that a wrong URL shows before any request. */
    yard_scheduled_channel *first = client->threads.channels;
    first->is_in_use = !client->is_verbatim || client->partitions.count == 1;
    if (!client->is_verbatim)
        yard_mailbox_report(&client->mailbox, 0, "not connected yet");
    else if (first->is_in_use)
        why = yard_channel_connect(&first->channel);
    return why || yard_io_threads_start(&client->threads) ? why : "cannot start a thread";
}

static void destroy(pathyard_client *client)
{
    yard_deadlines_stop(&client->deadlines);
    for (size_t i = 0; client->threads.channels && i < client->partitions.count; i++) {
        yard_channel *channel = &client->threads.channels[i].channel;
        yard_connection_destroy(channel->commands);
        yard_connection_destroy(channel->replies);
        yard_in_flight_clear(&channel->in_flight);
    }
    if (client->threads.mailbox)
        yard_mailbox_clear(&client->mailbox);
    free(client->threads.channels);
    free(client->partitions.items);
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

pathyard_client *yard_client_open_verbatim(const char *url, const char *partitions,
                                           uint32_t timeout_ms, char *why, size_t why_size)
{
    const pathyard_options options = {url, partitions, timeout_ms, .max_pending = SIZE_MAX,
                                      .max_bytes = SIZE_MAX};
    pathyard_client *client = calloc(1, sizeof *client);
    if (client)
        client->is_verbatim = true;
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
    yard_io_threads_stop(&client->threads);
    destroy(client);
}

bool pathyard_is_connected(pathyard_client *client, char *why, size_t why_size)
{
    char cause[sizeof client->mailbox.partitions->last_error];
    const char *name = pathyard_partition_name(
        client, yard_mailbox_find_error(&client->mailbox, cause, sizeof cause));
    if (why && name && client->partitions.count > 1)
        snprintf(why, why_size, "partition %s: %s", name, cause);
    else if (why)
        snprintf(why, why_size, "%s", cause);
    return !name;
}

size_t pathyard_partition_count(const pathyard_client *client)
{
    return client->partitions.count;
}

const char *pathyard_partition_name(const pathyard_client *client, size_t index)
{
    return index < client->partitions.count ? client->partitions.items[index].text : NULL;
}

/* Games in other languages follow the same rule, and stored worlds depend on it. */
size_t pathyard_partition_of(const pathyard_client *client, const char *world)
{
    return crc32_z(0, (const Bytef *)world, strlen(world)) % client->partitions.count;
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
    size_t partition;
    bool lacks_partition;
} posting;

/* False if it names a partition that the client does not have. */
static bool route(const pathyard_client *client, const pathyard_request *request, posting *how)
{
    if (request->partition) {
        how->partition =
            yard_partition_list_find(&client->partitions, yard_bytes_of(request->partition));
        return how->partition < client->partitions.count;
    }
    if (client->partitions.count == 1)
        return true;
    json_auto_t *body =
        !request->world && request->json ? json_loads(request->json, 0, NULL) : NULL;
    const char *world = request->world ? request->world : yard_text_in(body, "world");
    how->partition = pathyard_partition_of(client, world);
    how->lacks_partition = !world[0];
    return true;
}

static uint64_t post(pathyard_client *client, const pathyard_request *submitted, posting how)
{
    if (yard_request_size(submitted) == 0 ||
        (!client->is_verbatim && !route(client, submitted, &how)))
        return refuse(EINVAL);
    yard_client_request *request = yard_request_create(submitted);
    if (!request)
        return refuse(ENOMEM);
    request->result->is_cancelled = how.is_silent;
    request->result->partition = how.partition;
    request->lacks_partition = how.lacks_partition;
    request->kind = how.kind;
    if (how.kind == YARD_REQUEST_EDIT)
        request->stream = YARD_STREAM_EDITS;
    if (client->is_verbatim)
        yard_request_keep_verbatim(request);
    uint64_t id = yard_mailbox_post(&client->mailbox, request);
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

uint64_t yard_client_send_to(pathyard_client *client, size_t partition, yard_stream stream,
                             const char *body, yard_bytes data, void *user)
{
    const pathyard_request request = {.json = body,
                                      .data = data.at,
                                      .data_size = data.size,
                                      .bulk = stream == YARD_STREAM_BULK,
                                      .user = user};
    return post(
        client, &request,
        (posting){.kind = stream == YARD_STREAM_EDITS ? YARD_REQUEST_EDIT : YARD_REQUEST_JOB,
                  .partition = partition});
}

uint64_t yard_client_fetch(pathyard_client *client, const char *key, void *user)
{
    const char *tag = strchr(key, '{'); /* see YARD_KEY_PREFIX */
    tag = tag ? tag + 1 : "";
    size_t partition =
        yard_partition_list_find(&client->partitions, (yard_bytes){tag, strcspn(tag, "}")});
    if (partition == client->partitions.count)
        return refuse(EINVAL);
    return post(client, &(pathyard_request){.json = key, .user = user},
                (posting){.kind = YARD_REQUEST_FETCH, .partition = partition});
}

bool pathyard_accept_world(pathyard_client *client, const char *world)
{
    /* The first clears this client's own record of the loss, and the second the workers'. */
    const pathyard_request own = {.op = "accept", .world = world};
    const pathyard_request edit = {
        .op = "world.edit", .world = world, .json = "{\"accept_loss\":true}"};
    return post(client, &own, (posting){.is_silent = true, .kind = YARD_REQUEST_ACCEPT}) != 0 &&
           post(client, &edit, (posting){.is_silent = true}) != 0;
}

bool pathyard_cancel(pathyard_client *client, uint64_t id)
{
    return yard_mailbox_cancel(&client->mailbox, id);
}

pathyard_result *pathyard_poll(pathyard_client *client)
{
    return yard_mailbox_take(&client->mailbox);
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
    return client->mailbox.result_event;
}
