#include "service/inspector/overview.h"

#include "queue/admin.h"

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

json_t *yard_overview_read(yard_connection *connection, const char *partition)
{
    yard_overview overview;
    json_auto_t *workers = json_array();
    if (!yard_admin_overview(connection, &overview) ||
        !yard_admin_workers(connection, add_worker, workers))
        return NULL;
    return json_pack(
        "{s:s,s:s,s:o,s:o,s:o,s:{s:I,s:o,s:o,s:o},s:I,s:I,s:O}", "partition", partition, "redis",
        yard_connection_address(connection).text, "worlds", count_worlds(workers), "jobs",
        queue_as_json(overview.streams[YARD_STREAM_JOBS]), "bulk",
        queue_as_json(overview.streams[YARD_STREAM_BULK]), "edits", "length",
        (json_int_t)overview.streams[YARD_STREAM_EDITS].length, "answered",
        id_or_null(overview.answered), "first_unanswered", id_or_null(overview.first_unanswered),
        "checkpoint", id_or_null(overview.checkpoint), "dead", (json_int_t)overview.dead,
        "field_bytes", (json_int_t)overview.field_bytes, "workers", workers);
}
