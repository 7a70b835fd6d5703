#include <ctype.h>

#include "queue/admin.h"
#include "service/session.h"

static json_t *id_or_null(yard_id id)
{
    char text[YARD_ID_TEXT_SIZE];
    return yard_id_is_set(id) ? json_string(yard_id_format(id, text)) : json_null();
}

static json_t *queue_as_json(yard_stream_state state)
{
    return json_pack("{s:I,s:I,s:I}", "length", (json_int_t)state.length, "in_hand",
                     (json_int_t)state.in_hand, "oldest_ms", (json_int_t)state.oldest_ms);
}

static void add_worker(void *workers, yard_bytes name, yard_bytes description)
{
    json_t *worker = json_loadb(description.at, description.size, 0, NULL);
    json_object_set_new(worker, "name", json_stringn(name.at, name.size));
    json_array_append_new(workers, worker);
}

/* Only workers know the worlds. The one that is furthest on knows best. */
static json_t *count_worlds(const json_t *workers)
{
    json_t *count = json_null();
    yard_id furthest = {0};
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const char *last_edit;
        json_t *worlds;
        yard_id id;
        if (json_unpack(json_array_get(workers, i), "{s:s,s:o}", "last_edit", &last_edit, "worlds",
                        &worlds) == 0 &&
            yard_id_parse(yard_bytes_of(last_edit), &id) && yard_id_compare(id, furthest) >= 0) {
            furthest = id;
            count = worlds;
        }
    }
    return json_incref(count);
}

static json_t *read_status(const yard_direct *direct)
{
    yard_overview overview;
    json_t *workers = json_array();
    if (!yard_admin_overview(direct->link, &overview) ||
        !yard_admin_workers(direct->link, add_worker, workers)) {
        yard_complain("%s", yard_link_error(direct->link));
        json_decref(workers);
        return NULL;
    }
    return json_pack(
        "{s:s,s:s,s:o,s:o,s:o,s:{s:I,s:o,s:o,s:o},s:I,s:I,s:o}", "partition", direct->partition,
        "redis", yard_link_address(direct->link).text, "worlds", count_worlds(workers), "jobs",
        queue_as_json(overview.streams[YARD_STREAM_JOBS]), "bulk",
        queue_as_json(overview.streams[YARD_STREAM_BULK]), "edits", "length",
        (json_int_t)overview.streams[YARD_STREAM_EDITS].length, "answered",
        id_or_null(overview.answered), "first_unanswered", id_or_null(overview.first_unanswered),
        "checkpoint", id_or_null(overview.checkpoint), "dead", (json_int_t)overview.dead,
        "field_bytes", (json_int_t)overview.field_bytes, "workers", workers);
}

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
        yard_direct direct;
        json_t *found =
            yard_direct_open(&direct, call, partitions->items[i]) ? read_status(&direct) : NULL;
        yard_link_destroy(direct.link);
        if (!found)
            return YARD_EXIT_FAILED;
        if (yard_call_option(call, "json"))
            yard_print_json(found);
        else
            print_status(found);
        json_decref(found);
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
