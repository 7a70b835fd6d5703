#include "service/inspector/overview.h"

#include "queue/admin.h"
#include "queue/census.h"
#include "service/inspector/busiest.h"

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

/* Takes one of the workers' tallies out of their descriptions, and returns its sum. */
static json_t *take_tally(json_t *workers, const char *key)
{
    json_t *sum = json_object();
    for (size_t i = 0; i < json_array_size(workers); i++) {
        yard_busiest_merge(sum, json_object_get(json_array_get(workers, i), key));
        json_object_del(json_array_get(workers, i), key);
    }
    return sum;
}

/* NULL if the connection failed. */
static json_t *read_clients(yard_connection *connection, const yard_overview *overview,
                            json_t *workers, unsigned census_steps)
{
    json_auto_t *queued = json_object();
    json_auto_t *cpu_us = take_tally(workers, "client_cpu_us");
    json_auto_t *unread = json_object();
    for (yard_stream stream = YARD_STREAM_JOBS; stream <= YARD_STREAM_BULK; stream++)
        if (overview->streams[stream].length > 0 &&
            !yard_census_jobs(connection, stream, census_steps, yard_busiest_add, queued))
            return NULL;
    if (!yard_census_unread(connection, yard_busiest_add, unread))
        return NULL;
    return yard_busiest_clients((json_t *const[]){
        [YARD_BY_QUEUED] = queued, [YARD_BY_CPU] = cpu_us, [YARD_BY_UNREAD] = unread});
}

static json_t *memory_as_json(yard_server server)
{
    return json_pack("{s:I,s:o,s:b}", "used_bytes", (json_int_t)server.used_memory, "max_bytes",
                     server.max_memory ? json_integer((json_int_t)server.max_memory) : json_null(),
                     "nearly_full", yard_server_is_nearly_full(server));
}

json_t *yard_overview_read(yard_connection *connection, const char *partition,
                           unsigned census_steps)
{
    yard_overview overview;
    json_auto_t *workers = json_array();
    if (!yard_admin_overview(connection, &overview) ||
        !yard_admin_workers(connection, add_worker, workers))
        return NULL;
    json_auto_t *clients = read_clients(connection, &overview, workers, census_steps);
    if (!clients)
        return NULL;
    json_auto_t *world_cpu_us = take_tally(workers, "world_cpu_us");
    /* clang-format off */
    return json_pack(
        "{s:s,s:s,s:o,s:o,s:o,s:{s:I,s:o,s:o,s:o},s:I,s:I,s:O,s:O,s:o,s:o}",
        "partition", partition,
        "redis", yard_connection_address(connection).text,
        "worlds", count_worlds(workers),
        "jobs", queue_as_json(overview.streams[YARD_STREAM_JOBS]),
        "bulk", queue_as_json(overview.streams[YARD_STREAM_BULK]),
        "edits",
            "length", (json_int_t)overview.streams[YARD_STREAM_EDITS].length,
            "answered", id_or_null(overview.answered),
            "first_unanswered", id_or_null(overview.first_unanswered),
            "checkpoint", id_or_null(overview.checkpoint),
        "dead", (json_int_t)overview.dead,
        "field_bytes", (json_int_t)overview.field_bytes,
        "workers", workers,
        "clients", clients,
        "busiest_worlds", yard_busiest_worlds(world_cpu_us),
        "redis_memory", memory_as_json(overview.server));
    /* clang-format on */
}
