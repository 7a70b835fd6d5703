#include <ctype.h>

#include "service/cli/connection.h"
#include "service/inspector/overview.h"

static long long number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_text(const char *before, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (!text)
        return;
    fputs(before, stdout);
    for (; *text; text++)
        putchar(iscntrl((unsigned char)*text) ? '?' : *text);
}

static void print_status(const json_t *status)
{
    print_text("partition ", status, "partition");
    print_text(" at ", status, "redis");
    if (json_is_null(json_object_get(status, "worlds")))
        printf("\n  worlds   unknown, since no worker is running\n");
    else
        printf("\n  worlds   %lld\n", number_in(status, "worlds"));
    for (yard_stream stream = YARD_STREAM_JOBS; stream <= YARD_STREAM_BULK; stream++) {
        const json_t *queue = json_object_get(status, yard_stream_name(stream));
        printf("  %s     %lld, of which %lld in hand; the oldest has waited %lld ms\n",
               yard_stream_name(stream), number_in(queue, "length"), number_in(queue, "in_hand"),
               number_in(queue, "oldest_ms"));
    }
    const json_t *edits = json_object_get(status, "edits");
    printf("  edits    %lld kept", number_in(edits, "length"));
    print_text("; checkpoint at ", edits, "checkpoint");
    print_text("; unanswered from ", edits, "first_unanswered");
    const json_t *workers = json_object_get(status, "workers");
    printf("\n  dead     %lld\n  fields   %lld MiB\n  workers  %zu\n", number_in(status, "dead"),
           number_in(status, "field_bytes") >> 20, json_array_size(workers));
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const json_t *worker = json_array_get(workers, i);
        print_text("    ", worker, "name");
        print_text(": ", worker, "state");
        print_text(", release ", worker, "release");
        printf(", %lld threads, %lld jobs in hand, cache %lld MiB\n", number_in(worker, "threads"),
               number_in(worker, "jobs_in_hand"), number_in(worker, "cache_bytes") >> 20);
    }
}

static int status(yard_call *call)
{
    const yard_strings *partitions = &call->settings.partitions;
    for (size_t i = 0; i < partitions->count; i++) {
        yard_connection *connection = yard_call_connect(call, partitions->items[i]);
        json_auto_t *found =
            connection ? yard_overview_read(connection, partitions->items[i]) : NULL;
        if (!connection || yard_call_disconnect(connection) != YARD_EXIT_OK || !found)
            return YARD_EXIT_FAILED;
        if (yard_call_option(call, "json"))
            yard_print_json(found);
        else
            print_status(found);
    }
    return YARD_EXIT_OK;
}

const yard_command yard_command_status = {
    .name = "status",
    .usage = "[FLAGS]",
    .summary = "Show a partition's workers, queues and worlds.",
    .options =
        (const yard_option[]){{"json", NULL, "print a line of JSON for each partition"}, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = status,
};
