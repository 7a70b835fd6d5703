/* `send`: any requests, as JSON, with their replies in the same order. */
#include <stdlib.h>
#include <unistd.h>

#include "service/cli/commands/send/requests.h"
#include "service/cli/map_file.h"
#include "service/cli/session.h"

/* Enough to keep workers busy, and few enough to stay under a client's limit of unread bytes. */
enum { WINDOW = 32 };

/* A request and a partition that it goes to. */
typedef struct {
    const yard_given_request *request;
    size_t partition;
} delivery;

typedef struct {
    yard_session session;
    yard_given_requests requests;
    YARD_ARRAY(delivery) deliveries;
    yard_stream job_stream;
    size_t sent, printed;
    json_t *early[WINDOW]; /* replies that wait for earlier ones, by their delivery's index */
    bool had_error;
} sending;

static bool may_send_next(const sending *run)
{
    size_t unprinted = run->sent - run->printed;
    if (run->sent == run->deliveries.count || unprinted == (run->session.engine ? 1 : WINDOW))
        return false;
    /* A job may see later edits, so an edit waits for the jobs that were written before it. */
    const delivery *next = &run->deliveries.items[run->sent];
    return unprinted == 0 || !yard_request_is_edit(next->request) ||
           yard_request_is_edit(next[-1].request);
}

static bool send_next(sending *run)
{
    run->session.partition = run->deliveries.items[run->sent].partition;
    const yard_given_request *given = run->deliveries.items[run->sent++].request;
    char *body = json_dumps(given->body, JSON_COMPACT);
    if (!body)
        return yard_request_blame(given, "out of memory");
    bool ok = yard_session_send(&run->session,
                                yard_request_is_edit(given) ? YARD_STREAM_EDITS : run->job_stream,
                                body, (yard_bytes){given->data.items, given->data.count});
    free(body);
    return ok;
}

static void print_ready_replies(sending *run)
{
    for (json_t **reply; *(reply = &run->early[run->printed % WINDOW]); run->printed++) {
        size_t partition = run->deliveries.items[run->printed].partition;
        if (yard_session_partition_count(&run->session) > 1)
            json_object_set_new(
                *reply, "partition",
                json_string(pathyard_partition_name(run->session.client, partition)));
        yard_print_json(*reply);
        const char *code;
        const char *message;
        if (yard_reply_is_error(*reply, &code, &message)) {
            run->had_error = true;
            fflush(stdout);
            yard_request_blame(run->deliveries.items[run->printed].request, "%s (%s)", message,
                               code);
        }
        json_decref(*reply);
        *reply = NULL;
    }
}

static bool receive_next(sending *run)
{
    json_t *reply = yard_session_receive(&run->session);
    if (!reply)
        return false;
    size_t number = strtoul(json_string_value(json_object_get(reply, "id")), NULL, 10);
    run->early[(number - 1) % WINDOW] = reply;
    print_ready_replies(run);
    return true;
}

static bool exchange_all(sending *run)
{
    while (run->printed < run->deliveries.count)
        if (!(may_send_next(run) ? send_next(run) : receive_next(run)))
            return yard_request_blame(run->deliveries.items[run->printed].request,
                                      "no reply from here on; %zu may still be carried out, and "
                                      "%zu were not sent",
                                      run->sent - run->printed, run->deliveries.count - run->sent);
    return true;
}

static bool needs_world(const yard_given_request *request)
{
    const char *op = yard_request_op(request);
    return strcmp(op, "worlds") != 0 && strstr(op, "partition.") != op;
}

static bool plan_deliveries(sending *run, bool is_for_all)
{
    size_t count = yard_session_partition_count(&run->session);
    for (size_t i = 0; i < run->requests.count; i++) {
        const yard_given_request *request = &run->requests.items[i];
        if (count > 1 && !is_for_all && strcmp(yard_request_op(request), "partition.restore") == 0)
            return yard_request_blame(
                request, "choose one partition with --partition, or give --everywhere");
        const char *world = json_string_value(json_object_get(request->body, "world"));
        size_t own = yard_session_partition_of(&run->session, world ? world : "");
        bool goes_to_all = is_for_all || !needs_world(request);
        for (size_t to = goes_to_all ? 0 : own; to < (goes_to_all ? count : own + 1); to++)
            if (!YARD_PUSH(run->deliveries, (delivery){request, to}))
                return !yard_complain("out of memory");
    }
    return true;
}

/* The map takes the name of the world that the first request reads, so that requests written for
 * a service work unchanged. */
static const char *name_for_map(const yard_given_requests *requests)
{
    const char *name = NULL;
    if (requests->count > 0 && strcmp(yard_request_op(requests->items), "world.create") != 0) {
        const json_t *from = json_object_get(requests->items[0].body, "from");
        name = json_string_value(from ? from : json_object_get(requests->items[0].body, "world"));
    }
    return name && yard_name_valid(yard_bytes_of(name)) ? name : "map";
}

static bool open_map(sending *run, const yard_call *call)
{
    const char *world = name_for_map(&run->requests);
    for (size_t i = 0; i < run->requests.count; i++) {
        const yard_given_request *request = &run->requests.items[i];
        if (needs_world(request) && !json_object_get(request->body, "world"))
            json_object_set_new(request->body, "world", json_string(world));
    }
    return yard_session_open_map(&run->session, call, world);
}

static bool read_requests(yard_given_requests *requests, const yard_call *call)
{
    bool ok = call->word_count > 0 || yard_requests_read(requests, "-");
    for (size_t i = 0; ok && i < call->word_count; i++)
        ok = yard_requests_read(requests, call->words[i]);
    const char *data = yard_call_option(call, "data");
    return ok && (!data || yard_requests_attach_data(requests, data));
}

static int send_requests(yard_call *call)
{
    bool has_map = yard_call_option(call, "map");
    if (call->word_count == 0 && isatty(STDIN_FILENO))
        return yard_call_misuse(call, "expected JSON or a file's name, or requests on stdin");
    if (!yard_check_map_flags(call, has_map))
        return YARD_EXIT_USAGE;
    sending run = {.job_stream =
                       yard_call_option(call, "bulk") ? YARD_STREAM_BULK : YARD_STREAM_JOBS};
    bool ok = read_requests(&run.requests, call) &&
              (has_map ? open_map(&run, call) : yard_session_connect_all(&run.session, call)) &&
              plan_deliveries(&run, yard_call_option(call, "everywhere")) && exchange_all(&run);
    for (size_t i = 0; i < WINDOW; i++)
        json_decref(run.early[i]);
    yard_session_close(&run.session);
    free(run.deliveries.items);
    yard_requests_clear(&run.requests);
    return ok && !run.had_error ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_send_requests = {
    .name = "send",
    .usage = "[JSON | FILE | -]... [FLAGS]",
    .summary = "Send any requests, from JSON or JSON Lines, and print their replies in order.",
    .max_words = SIZE_MAX,
    .options =
        (const yard_option[]){
            {"bulk", NULL, "put the jobs on the low-priority stream"},
            {"everywhere", NULL, "send each request to every partition, as for a base map"},
            {"data", "FILE", "the bytes of a new world, a cost layer or a saved file"},
            {"map", "FILE", "answer on a map file, with no Redis or worker"},
            YARD_TIMEOUT_OPTION,
            YARD_MAP_OPTIONS,
            {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = send_requests,
};
