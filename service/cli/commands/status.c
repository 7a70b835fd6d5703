#include <ctype.h>
#include <string.h>

#include "service/cli/connection.h"
#include "service/inspector/overview.h"

enum { CENSUS_STEPS = 200 }; /* 100,000 small jobs of each stream */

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

typedef struct {
    char text[32];
} size_text;

static size_text size_in(const json_t *object, const char *key)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double size = (double)number_in(object, key);
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1024;
    size_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0 && size < 10, size, units[unit]);
    return result;
}

static void print_redis_memory(const json_t *memory)
{
    printf("  Redis    %s", size_in(memory, "used_bytes").text);
    if (number_in(memory, "max_bytes") > 0)
        printf(" of %s", size_in(memory, "max_bytes").text);
    else
        printf(", with no maxmemory");
    if (json_is_true(json_object_get(memory, "nearly_full")))
        printf("; nearly full: raise its maxmemory");
    printf("\n");
}

static void print_worker(const json_t *worker)
{
    print_text("    ", worker, "name");
    print_text(": ", worker, "state");
    print_text(", release ", worker, "release");
    printf(", %lld threads, %lld jobs in hand, cache %lld MiB\n", number_in(worker, "threads"),
           number_in(worker, "jobs_in_hand"), number_in(worker, "cache_bytes") >> 20);
    if (number_in(worker, "memory_limit_bytes") > 0) {
        printf("      memory %s of %s", size_in(worker, "memory_bytes").text,
               size_in(worker, "memory_limit_bytes").text);
        if (number_in(worker, "jobs_waiting_for_memory") > 0)
            printf("; jobs waiting for it: %lld", number_in(worker, "jobs_waiting_for_memory"));
        printf("\n");
    }
    if (json_is_true(json_object_get(worker, "cache_thrashing")))
        printf("      its cache is thrashing: raise memory_limit, or cache_size if it is set\n");
    if (json_is_true(json_object_get(worker, "field_cache_thrashing")))
        printf("      its field cache is thrashing: raise memory_limit, or field_cache_size if it "
               "is set\n");
}

static const char *name_in(const json_t *rows, size_t row, const char *key)
{
    return json_string_value(json_object_get(json_array_get(rows, row), key));
}

static int widest_name(const json_t *rows, const char *key, int width)
{
    for (size_t row = 0; row < json_array_size(rows); row++)
        if ((int)strlen(name_in(rows, row, key)) > width)
            width = (int)strlen(name_in(rows, row, key));
    return width;
}

/* These tables hold only valid names, which have no control characters. */
static void print_busiest(const json_t *clients, const json_t *worlds)
{
    int width = widest_name(clients, "client", widest_name(worlds, "world", 14));
    if (json_array_size(clients) > 0)
        printf("\n  %-*s  CPU, last minute    queued    unread\n", width + 2, "busiest clients");
    for (size_t row = 0; row < json_array_size(clients); row++) {
        const json_t *client = json_array_get(clients, row);
        printf("    %-*s  %13lld ms  %8lld  %8s\n", width, name_in(clients, row, "client"),
               number_in(client, "cpu_ms"), number_in(client, "queued"),
               size_in(client, "unread_bytes").text);
    }
    if (json_array_size(worlds) > 0)
        printf("\n  %-*s  CPU, last minute\n", width + 2, "busiest worlds");
    for (size_t row = 0; row < json_array_size(worlds); row++)
        printf("    %-*s  %13lld ms\n", width, name_in(worlds, row, "world"),
               number_in(json_array_get(worlds, row), "cpu_ms"));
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
    printf("\n  dead     %lld\n  fields   %lld MiB\n", number_in(status, "dead"),
           number_in(status, "field_bytes") >> 20);
    print_redis_memory(json_object_get(status, "redis_memory"));
    printf("  workers  %zu\n", json_array_size(workers));
    for (size_t i = 0; i < json_array_size(workers); i++)
        print_worker(json_array_get(workers, i));
    print_busiest(json_object_get(status, "clients"), json_object_get(status, "busiest_worlds"));
}

static int status(yard_call *call)
{
    const yard_strings *partitions = &call->settings.partitions;
    for (size_t i = 0; i < partitions->count; i++) {
        yard_connection *connection = yard_call_connect(call, partitions->items[i]);
        json_auto_t *found =
            connection ? yard_overview_read(connection, partitions->items[i], CENSUS_STEPS) : NULL;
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
    .summary = "Show a partition's workers, queues, and busiest clients and worlds.",
    .options =
        (const yard_option[]){{"json", NULL, "print a line of JSON for each partition"}, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = status,
};
