#include "service/cli/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "maps/base/partition_list.h"
#include "service/cli/connection.h"
#include "service/cli/map_file.h"

bool yard_session_connect_all(yard_session *session, const yard_call *call)
{
    *session = (yard_session){.timeout_ms = call->timeout_ms};
    yard_socket_url socket;
    const char *url = yard_call_redis_url(call, &socket);
    if (!url)
        return false;
    char names[YARD_MAX_PARTITIONS * sizeof(yard_partition_name)];
    char *end = names;
    for (size_t i = 0; i < call->settings.partitions.count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), call->settings.partitions.items[i]);
    char why[512];
    session->client = yard_client_open_verbatim(url, names, (uint32_t)call->settings.redis_timeout,
                                                why, sizeof why);
    if (!session->client)
        yard_complain("%s", why);
    return session->client != NULL;
}

bool yard_session_connect(yard_session *session, const yard_call *call)
{
    *session = (yard_session){0};
    return yard_call_partition(call) && yard_session_connect_all(session, call);
}

size_t yard_session_partition_count(const yard_session *session)
{
    return session->client ? pathyard_partition_count(session->client) : 1;
}

size_t yard_session_partition_of(const yard_session *session, const char *world)
{
    return session->client ? pathyard_partition_of(session->client, world) : 0;
}

/* The name in the change that a message is about, or NULL. A map file does not number them. */
static const char *culprit_of(const json_t *changes, const char *message)
{
    static const char opening[] = "changes[";
    if (strncmp(message, opening, strlen(opening)) != 0)
        return NULL;
    size_t index = strtoul(message + strlen(opening), NULL, 10);
    const char *name = json_string_value(json_object_get(json_array_get(changes, index), "name"));
    return name && yard_name_valid(yard_bytes_of(name)) ? name : NULL;
}

static void complain_of_error(const json_t *changes, const char *code, const char *message)
{
    const char *culprit = culprit_of(changes, message);
    yard_complain("%s%s%s (%s)", culprit ? culprit : "", culprit ? ": " : "", message, code);
}

static bool open_engine(yard_session *session)
{
    *session = (yard_session){
        .engine = yard_engine_create((yard_cache_options){.budget_bytes = SIZE_MAX})};
    return session->engine || !yard_complain("out of memory");
}

json_t *yard_session_rehearse(yard_session *session, const char *world, const yard_map *map)
{
    return open_engine(session) ? yard_session_create_world(session, world, map, false) : NULL;
}

bool yard_check_map_request(const yard_map *map, const char *world)
{
    yard_session session;
    json_auto_t *reply = yard_session_rehearse(&session, world, map);
    yard_session_close(&session);
    return reply != NULL;
}

bool yard_session_open_map(yard_session *session, const yard_call *call, const char *world)
{
    *session = (yard_session){0};
    yard_map map;
    bool ok = yard_read_map(yard_call_option(call, "map"), call, &map) && open_engine(session);
    if (ok) {
        yard_engine_reply loaded = yard_engine_load(session->engine, world, &map);
        ok = loaded.ok;
        if (!ok)
            complain_of_error(map.changes, yard_fault_name(loaded.fault->code),
                              loaded.fault->message);
    }
    yard_map_free(&map);
    return ok;
}

void yard_session_close(yard_session *session)
{
    pathyard_close(session->client);
    yard_engine_destroy(session->engine);
    json_decref(session->engine_reply);
}

static bool check_submitted(uint64_t id)
{
    return id != 0 || !yard_complain(errno == EINVAL ? "the request is over the limit of 256 MiB"
                                                     : "out of memory");
}

bool yard_session_send(yard_session *session, yard_stream stream, const char *body, yard_bytes data)
{
    if (session->client)
        return check_submitted(
            yard_client_send_to(session->client, session->partition, stream, body, data, NULL));
    yard_engine_reply answer =
        stream == YARD_STREAM_EDITS
            ? yard_engine_edit(session->engine, body, data.at, data.size)
            : yard_engine_job_with_data(session->engine, body, data.at, data.size);
    json_decref(session->engine_reply);
    session->engine_reply = json_loadb(answer.json, answer.size, 0, NULL);
    json_object_set_new(session->engine_reply, "id",
                        json_sprintf("%zu", ++session->engine_requests));
    return true;
}

pathyard_result *yard_session_wait(yard_session *session)
{
    pathyard_result *result = pathyard_wait(session->client, (int)session->timeout_ms);
    if (result && !yard_result_is_disconnected(result))
        return result;
    yard_complain("%s", result ? pathyard_result_message(result) : YARD_NO_REPLY_MESSAGE);
    pathyard_result_free(result);
    return NULL;
}

json_t *yard_session_receive(yard_session *session)
{
    json_t *reply = session->engine_reply;
    session->engine_reply = NULL;
    if (session->client) {
        pathyard_result *result = yard_session_wait(session);
        if (!result)
            return NULL;
        reply = json_loads(pathyard_result_json(result), 0, NULL);
        pathyard_result_free(result);
    }
    if (!reply)
        yard_complain("cannot read the reply");
    return reply;
}

bool yard_reply_is_error(const json_t *reply, const char **code, const char **message)
{
    return json_unpack((json_t *)reply, "{s:{s:s,s:s}}", "error", "code", code, "message",
                       message) == 0;
}

json_t *yard_session_ask(yard_session *session, yard_stream stream, json_t *body, yard_bytes data)
{
    json_auto_t *request = body;
    char *text = json_dumps(request, JSON_COMPACT);
    if (!text) {
        yard_complain("an argument is not UTF-8, or memory ran out");
        return NULL;
    }
    json_auto_t *reply =
        yard_session_send(session, stream, text, data) ? yard_session_receive(session) : NULL;
    free(text);
    const char *code;
    const char *message;
    if (!yard_reply_is_error(reply, &code, &message))
        return json_incref(reply);
    complain_of_error(json_object_get(request, "changes"), code, message);
    return NULL;
}

bool yard_session_do(yard_session *session, yard_stream stream, json_t *body, yard_bytes data)
{
    json_auto_t *reply = yard_session_ask(session, stream, body, data);
    return reply != NULL;
}

char *yard_session_get(yard_session *session, const char *key, size_t *size)
{
    yard_bytes field = {0};
    pathyard_result *result = NULL;
    if (session->engine)
        field.at = yard_engine_field(session->engine, key, &field.size);
    else if (key && !(check_submitted(yard_client_fetch(session->client, key, NULL)) &&
                      (result = yard_session_wait(session))))
        return NULL;
    const char *error =
        result && pathyard_result_error(result) ? pathyard_result_message(result) : NULL;
    if (result && !error)
        field = yard_result_bytes(result);
    char *copy = field.at ? malloc(field.size + 1) : NULL;
    if (copy)
        memcpy(copy, field.at, *size = field.size);
    else
        yard_complain("%s", error ? error : "cannot read the field");
    pathyard_result_free(result);
    return copy;
}

json_t *yard_session_create_world(yard_session *session, const char *world, const yard_map *map,
                                  bool replace)
{
    json_t *body = yard_map_request(map, world);
    json_object_set_new(body, "replace", json_boolean(replace));
    return yard_session_ask(session, YARD_STREAM_EDITS, body, yard_map_data(map));
}
