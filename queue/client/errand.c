#include "queue/client/errand.h"

#include <stdio.h>
#include <stdlib.h>

#include "queue/client/clock.h"
#include "queue/client/members.h"

enum { MOST_BYTES = 256 << 20, MOST_QUERIES = 1 << 20 };
#define LONGEST_DEADLINE_MS 1e12

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

size_t yard_request_size(const pathyard_request *request)
{
    bool has_queries = request->trips || request->goals;
    if ((!request->op && !request->json) || (request->trips && request->goals) ||
        request->count > (has_queries ? MOST_QUERIES : 0) ||
        request->data_size > (request->data ? MOST_BYTES : 0) ||
        text_size(request->json) > MOST_BYTES)
        return 0;
    return sizeof(yard_errand) + text_size(request->op) + text_size(request->world) +
           text_size(request->json) + request->count * sizeof *request->trips + request->data_size;
}

static void *copy(const void *bytes, size_t size, bool *ok)
{
    void *made = bytes ? malloc(size + 1) : NULL;
    *ok = *ok && (made || !bytes);
    return made ? memcpy(made, bytes, size) : NULL;
}

yard_errand *yard_errand_create(const pathyard_request *request)
{
    yard_errand *errand = calloc(1, sizeof *errand);
    if (!errand)
        return NULL;
    errand->result = calloc(1, sizeof *errand->result);
    bool ok = errand->result != NULL;
    pathyard_request *given = &errand->given;
    *given = *request;
    given->op = copy(request->op, text_size(request->op), &ok);
    given->world = copy(request->world, text_size(request->world), &ok);
    given->json = copy(request->json, text_size(request->json), &ok);
    given->trips = copy(request->trips, request->count * sizeof *request->trips, &ok);
    given->goals = copy(request->goals, request->count * sizeof *request->goals, &ok);
    given->data = copy(request->data, request->data_size, &ok);
    if (!ok) {
        yard_errand_destroy(errand);
        return NULL;
    }
    errand->result->user = request->user;
    errand->result->request_bytes = errand->bytes = yard_request_size(request);
    errand->submitted_ms = yard_uptime_ms();
    return errand;
}

static void drop_parts_of_body(pathyard_request *given)
{
    free((void *)given->op);
    free((void *)given->world);
    free((void *)given->json);
    free((void *)given->trips);
    free((void *)given->goals);
    *given =
        (pathyard_request){.data = given->data, .data_size = given->data_size, .bulk = given->bulk};
}

void yard_errand_destroy(yard_errand *errand)
{
    drop_parts_of_body(&errand->given);
    free((void *)errand->given.data);
    free(errand->body);
    pathyard_result_free(errand->result);
    free(errand);
}

static json_t *query_at(const pathyard_request *given, size_t index)
{
    if (given->goals)
        return json_pack("{s[ii]}", "to", given->goals[index].x, given->goals[index].y);
    pathyard_trip trip = given->trips[index];
    return json_pack("{s[ii] s[ii]}", "from", trip.from.x, trip.from.y, "to", trip.to.x, trip.to.y);
}

static bool add_queries(json_t *body, const pathyard_request *given)
{
    if (!given->trips && !given->goals)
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
static void take_deadline(yard_errand *errand, json_t *body)
{
    const json_t *deadline = json_object_get(body, "deadline_ms");
    double allowed_ms = json_number_value(deadline);
    if (json_is_number(deadline) && allowed_ms >= 0 && allowed_ms <= LONGEST_DEADLINE_MS) {
        errand->deadline_ms = errand->submitted_ms + (uint64_t)allowed_ms;
        json_object_del(body, "deadline_ms");
    }
}

static void classify(yard_errand *errand, json_t *body)
{
    copy_name(body, "world", errand->world);
    if (errand->kind == YARD_ERRAND_ACCEPT)
        return;
    if (strchr(yard_text_in(body, "op"), '.')) {
        errand->kind = YARD_ERRAND_EDIT;
        errand->needs_guard = !json_object_get(body, "once");
        errand->starts_world = !yard_text_in_is(body, "op", "world.edit");
        copy_name(body, "from", errand->parent);
        return;
    }
    errand->needs_guard = !json_object_get(body, "after");
    if (yard_text_in_is(body, "format", "heading"))
        errand->format = YARD_CELLS_HEADING;
    if (yard_text_in_is(body, "format", "cost"))
        errand->format = YARD_CELLS_COST;
    take_deadline(errand, body);
}

static bool write_body(yard_errand *errand, const json_t *body)
{
    size_t size = 0;
    FILE *text = open_memstream(&errand->body, &size);
    if (!text)
        return false;
    bool ok = json_dumpf(body, text, JSON_COMPACT) == 0;
    ok = fclose(text) == 0 && ok;
    errand->bytes = sizeof *errand + size + errand->given.data_size;
    return ok && errand->body;
}

static bool refuse(yard_errand *errand, const char *code, const char *message)
{
    yard_result_fail(errand->result, code, message);
    return false;
}

static bool complete(yard_errand *errand, json_t *body)
{
    const pathyard_request *given = &errand->given;
    if (!add_text(body, "op", given->op) || !add_text(body, "world", given->world))
        return refuse(errand, "bad_request", "op and world: expected UTF-8");
    if (!yard_text_in(body, "op")[0])
        return refuse(errand, "bad_request", "op: missing");
    classify(errand, body);
    return (add_queries(body, given) && write_body(errand, body)) ||
           refuse(errand, "no_memory", "the client has no memory for the request");
}

bool yard_errand_prepare(yard_errand *errand)
{
    json_error_t error;
    const char *text = errand->given.json ? errand->given.json : "{}";
    json_t *body = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    char message[sizeof error.text + sizeof "json: "];
    bool is_object = json_is_object(body);
    if (!is_object)
        snprintf(message, sizeof message, "json: %s", body ? "expected an object" : error.text);
    bool ok = is_object ? complete(errand, body) : refuse(errand, "bad_request", message);
    json_decref(body);
    drop_parts_of_body(&errand->given);
    return ok;
}

yard_stream yard_errand_stream(const yard_errand *errand)
{
    if (errand->kind == YARD_ERRAND_EDIT)
        return YARD_STREAM_EDITS;
    return errand->given.bulk ? YARD_STREAM_BULK : YARD_STREAM_JOBS;
}
