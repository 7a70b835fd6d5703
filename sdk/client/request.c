#include "sdk/client/request.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sdk/client/clock.h"
#include "sdk/client/json_read.h"

enum { MAX_BYTES = 256 << 20, MAX_QUERIES = 1 << 20 };
#define LONGEST_DEADLINE_MS 1e12

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static int lists_of_queries(const pathyard_request *given)
{
    return !!given->trips + !!given->goals + !!given->world_trips + !!given->world_goals +
           !!given->trips_3d + !!given->goals_3d;
}

static bool has_heights(const pathyard_request *given)
{
    return given->trips_3d || given->goals_3d;
}

static bool is_in_world(const pathyard_request *given)
{
    return given->world_trips || given->world_goals || has_heights(given);
}

static size_t ends_of_query(const pathyard_request *given)
{
    return given->trips || given->world_trips || given->trips_3d ? 2 : 1;
}

static size_t floors_size(const pathyard_request *given)
{
    return given->floors ? given->count * ends_of_query(given) * sizeof *given->floors : 0;
}

size_t yard_request_size(const pathyard_request *submitted)
{
    int lists = lists_of_queries(submitted);
    if ((!submitted->op && !submitted->json) || lists > 1 ||
        (submitted->floors && (lists == 0 || has_heights(submitted))) ||
        submitted->count > (lists ? MAX_QUERIES : 0) ||
        submitted->data_size > (submitted->data ? MAX_BYTES : 0) ||
        text_size(submitted->json) > MAX_BYTES)
        return 0;
    const size_t query_size = has_heights(submitted)   ? sizeof(pathyard_trip_3d)
                              : is_in_world(submitted) ? sizeof(pathyard_world_trip)
                                                       : sizeof(pathyard_trip);
    return sizeof(yard_client_request) + text_size(submitted->op) + text_size(submitted->world) +
           text_size(submitted->json) + submitted->count * query_size + floors_size(submitted) +
           submitted->data_size;
}

static void *copy(const void *bytes, size_t size, bool *ok)
{
    void *made = bytes ? malloc(size + 1) : NULL;
    *ok = *ok && (made || !bytes);
    return made ? memcpy(made, bytes, size) : NULL;
}

yard_client_request *yard_request_create(const pathyard_request *submitted)
{
    yard_client_request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->result = calloc(1, sizeof *request->result);
    bool ok = request->result != NULL;
    pathyard_request *given = &request->given;
    *given = *submitted;
    given->partition = NULL;
    given->op = copy(submitted->op, text_size(submitted->op), &ok);
    given->world = copy(submitted->world, text_size(submitted->world), &ok);
    given->json = copy(submitted->json, text_size(submitted->json), &ok);
    given->trips = copy(submitted->trips, submitted->count * sizeof *submitted->trips, &ok);
    given->goals = copy(submitted->goals, submitted->count * sizeof *submitted->goals, &ok);
    given->world_trips =
        copy(submitted->world_trips, submitted->count * sizeof *submitted->world_trips, &ok);
    given->world_goals =
        copy(submitted->world_goals, submitted->count * sizeof *submitted->world_goals, &ok);
    given->floors = copy(submitted->floors, floors_size(submitted), &ok);
    given->trips_3d =
        copy(submitted->trips_3d, submitted->count * sizeof *submitted->trips_3d, &ok);
    given->goals_3d =
        copy(submitted->goals_3d, submitted->count * sizeof *submitted->goals_3d, &ok);
    given->data = copy(submitted->data, submitted->data_size, &ok);
    if (!ok) {
        yard_request_destroy(request);
        return NULL;
    }
    request->result->user = submitted->user;
    request->result->request_bytes = request->bytes = yard_request_size(submitted);
    request->stream = submitted->bulk ? YARD_STREAM_BULK : YARD_STREAM_JOBS;
    request->submitted_ms = yard_uptime_ms();
    return request;
}

static void drop_parts_of_body(pathyard_request *given)
{
    free((void *)given->op);
    free((void *)given->world);
    free((void *)given->json);
    free((void *)given->trips);
    free((void *)given->goals);
    free((void *)given->world_trips);
    free((void *)given->world_goals);
    free((void *)given->floors);
    free((void *)given->trips_3d);
    free((void *)given->goals_3d);
    *given = (pathyard_request){.data = given->data, .data_size = given->data_size};
}

void yard_request_destroy(yard_client_request *request)
{
    drop_parts_of_body(&request->given);
    free((void *)request->given.data);
    free(request->body);
    pathyard_result_free(request->result);
    free(request);
}

/* JSON has no NaN, and the service takes null for it. */
static json_t *position_of(pathyard_point position)
{
    return isfinite(position.x) && isfinite(position.y) ? json_pack("[ff]", position.x, position.y)
                                                        : json_pack("[nn]");
}

static json_t *position_3d_of(pathyard_point_3d position)
{
    return isfinite(position.x) && isfinite(position.y) && isfinite(position.z)
               ? json_pack("[fff]", position.x, position.y, position.z)
               : json_pack("[nnn]");
}

/* The start or the goal of a query, without its floor. */
static json_t *end_of(const pathyard_request *given, size_t index, bool is_goal)
{
    if (given->goals_3d)
        return position_3d_of(given->goals_3d[index]);
    if (given->trips_3d)
        return position_3d_of(is_goal ? given->trips_3d[index].to : given->trips_3d[index].from);
    if (given->world_goals)
        return position_of(given->world_goals[index]);
    if (given->world_trips)
        return position_of(is_goal ? given->world_trips[index].to : given->world_trips[index].from);
    const pathyard_cell cell = given->goals ? given->goals[index]
                               : is_goal    ? given->trips[index].to
                                            : given->trips[index].from;
    return json_pack("[ii]", cell.x, cell.y);
}

static json_t *query_at(const pathyard_request *given, size_t index)
{
    const size_t ends = ends_of_query(given);
    json_auto_t *query = json_object();
    for (size_t i = 0; i < ends; i++) {
        const bool is_goal = i + 1 == ends;
        json_t *end = end_of(given, index, is_goal);
        const int32_t floor = given->floors ? given->floors[index * ends + i] : 0;
        if (json_object_set_new(query, is_goal ? "to" : "from", end) != 0 ||
            (floor != 0 && json_array_append_new(end, json_integer(floor)) != 0))
            return NULL;
    }
    return json_incref(query);
}

static bool add_queries(json_t *body, const pathyard_request *given)
{
    if (lists_of_queries(given) == 0)
        return true;
    json_t *queries = json_array();
    bool ok = json_object_set_new(body, "queries", queries) == 0;
    for (size_t i = 0; ok && i < given->count; i++)
        ok = json_array_append_new(queries, query_at(given, i)) == 0;
    return ok;
}

static bool add_text(json_t *body, const char *name, const char *text)
{
    return !text || json_object_set_new(body, name, json_string(text)) == 0;
}

/* A name that is too long must not pass for its first part. */
static void copy_name(const json_t *body, const char *field, char name[YARD_MAX_NAME + 1])
{
    yard_bytes text = yard_bytes_of(yard_text_in(body, field));
    if (yard_name_valid(text))
        memcpy(name, text.at, text.size + 1);
}

/* The client counts it from submission, and tells the service what is left at each sending. */
static void take_deadline(yard_client_request *request, json_t *body)
{
    const json_t *deadline = json_object_get(body, "deadline_ms");
    double allowed_ms = json_number_value(deadline);
    if (json_is_number(deadline) && allowed_ms >= 0 && allowed_ms <= LONGEST_DEADLINE_MS) {
        request->deadline_ms = request->submitted_ms + (uint64_t)allowed_ms;
        request->result->deadline_ms = request->deadline_ms;
        json_object_del(body, "deadline_ms");
    }
}

static void classify(yard_client_request *request, json_t *body)
{
    copy_name(body, "world", request->world);
    if (request->kind == YARD_REQUEST_ACCEPT)
        return;
    if (strchr(yard_text_in(body, "op"), '.')) {
        request->kind = YARD_REQUEST_EDIT;
        request->stream = YARD_STREAM_EDITS;
        request->needs_guard = !json_object_get(body, "once");
        request->starts_world = !yard_text_in_is(body, "op", "world.edit");
        copy_name(body, "from", request->parent);
        return;
    }
    request->needs_guard = !json_object_get(body, "after");
    if (yard_text_in_is(body, "format", "heading"))
        request->format = YARD_FIELD_HEADING;
    if (yard_text_in_is(body, "format", "cost"))
        request->format = YARD_FIELD_COST;
    take_deadline(request, body);
}

static bool write_body(yard_client_request *request, const json_t *body)
{
    size_t size = 0;
    FILE *text = open_memstream(&request->body, &size);
    if (!text)
        return false;
    bool ok = json_dumpf(body, text, JSON_COMPACT) == 0;
    ok = fclose(text) == 0 && ok;
    request->bytes = sizeof *request + size + request->given.data_size;
    return ok && request->body;
}

static bool refuse(yard_client_request *request, const char *code, const char *message)
{
    yard_result_fail(request->result, code, message);
    return false;
}

static bool complete(yard_client_request *request, json_t *body)
{
    const pathyard_request *given = &request->given;
    if (!add_text(body, "op", given->op) || !add_text(body, "world", given->world))
        return refuse(request, "bad_request", "op and world: expected UTF-8");
    if (!yard_text_in(body, "op")[0])
        return refuse(request, "bad_request", "op: missing");
    if (request->lacks_partition)
        return refuse(
            request, "bad_request",
            "the client has several partitions, so a request needs a world or a partition");
    if (is_in_world(given) && json_object_get(body, "coordinates") &&
        !yard_text_in_is(body, "coordinates", "world"))
        return refuse(request, "bad_request",
                      "coordinates: world_trips and world_goals need world");
    classify(request, body);
    request->lacks_floors = lists_of_queries(given) > 0 && !given->floors && !has_heights(given);
    return (add_text(body, "coordinates", is_in_world(given) ? "world" : NULL) &&
            add_queries(body, given) && write_body(request, body)) ||
           refuse(request, "no_memory", "the client has no memory for the request");
}

void yard_request_keep_verbatim(yard_client_request *request)
{
    request->body = (char *)request->given.json;
    request->given.json = NULL;
}

bool yard_request_prepare(yard_client_request *request)
{
    if (request->body)
        return true;
    json_error_t error;
    const char *text = request->given.json ? request->given.json : "{}";
    json_auto_t *body = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    char message[sizeof error.text + sizeof "json: "];
    bool is_object = json_is_object(body);
    if (!is_object)
        snprintf(message, sizeof message, "json: %s", body ? "expected an object" : error.text);
    bool ok = is_object ? complete(request, body) : refuse(request, "bad_request", message);
    drop_parts_of_body(&request->given);
    return ok;
}
