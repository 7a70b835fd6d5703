#include "service/cli/session.h"

#include <stdlib.h>
#include <string.h>

#include "service/cli/connection.h"
#include "service/cli/map_file.h"

bool yard_session_connect(yard_session *session, const yard_call *call)
{
    *session = (yard_session){.timeout_ms = call->timeout_ms};
    yard_socket_url socket;
    const char *partition = yard_call_partition(call);
    const char *url = partition ? yard_call_redis_url(call, &socket) : NULL;
    if (!url)
        return false;
    char why[512];
    session->requester = yard_requester_connect(
        url, partition, (uint32_t)call->settings.redis_timeout, why, sizeof why);
    if (!session->requester)
        yard_complain("%s", why);
    return session->requester != NULL;
}

bool yard_session_hold_map(yard_session *session, const yard_map *map, const char *world)
{
    *session = (yard_session){
        .offline = yard_engine_create((yard_cache_options){.budget_bytes = SIZE_MAX})};
    if (!session->offline) {
        yard_complain("out of memory");
        return false;
    }
    json_t *reply = yard_session_create_world(session, world, map, false);
    bool ok = reply != NULL;
    json_decref(reply);
    return ok;
}

bool yard_session_open_map(yard_session *session, const yard_call *call, const char *world)
{
    *session = (yard_session){0};
    yard_map map;
    bool ok = yard_read_map(yard_call_option(call, "map"), call, &map) &&
              yard_session_hold_map(session, &map, world);
    yard_map_free(&map);
    return ok;
}

void yard_session_close(yard_session *session)
{
    yard_requester_close(session->requester);
    yard_engine_destroy(session->offline);
    json_decref(session->offline_reply);
}

static json_t *answer_offline(yard_engine *offline, const yard_request *request)
{
    yard_engine_reply answer =
        request->stream == YARD_STREAM_EDITS
            ? yard_engine_edit(offline, request->body, request->data, request->data_size)
            : yard_engine_job(offline, request->body);
    json_t *reply = json_loadb(answer.json, answer.size, 0, NULL);
    json_object_set_new(reply, "id", json_string(request->id));
    return reply;
}

bool yard_session_send(yard_session *session, const yard_request *request)
{
    if (session->offline) {
        json_decref(session->offline_reply);
        session->offline_reply = answer_offline(session->offline, request);
    } else if (!yard_requester_send(session->requester, request)) {
        yard_complain("%s", yard_requester_error(session->requester));
        return false;
    }
    return true;
}

json_t *yard_session_receive(yard_session *session)
{
    json_t *reply = session->offline_reply;
    session->offline_reply = NULL;
    const char *cause = "";
    if (session->requester) {
        char *text = yard_requester_wait(session->requester, session->timeout_ms);
        reply = text ? json_loads(text, 0, NULL) : NULL;
        cause = yard_requester_error(session->requester);
        free(text);
    }
    if (!reply)
        yard_complain("%s", cause[0] ? cause : "cannot read the reply");
    return reply;
}

bool yard_reply_is_error(const json_t *reply, const char **code, const char **message)
{
    return json_unpack((json_t *)reply, "{s:{s:s,s:s}}", "error", "code", code, "message",
                       message) == 0;
}

/* The name in the change that a message is about, or NULL. A map file does not number them. */
static const char *culprit_of(const json_t *body, const char *message)
{
    static const char opening[] = "changes[";
    if (strncmp(message, opening, strlen(opening)) != 0)
        return NULL;
    size_t index = strtoul(message + strlen(opening), NULL, 10);
    const char *name = json_string_value(
        json_object_get(json_array_get(json_object_get(body, "changes"), index), "name"));
    return name && yard_name_valid(yard_bytes_of(name)) ? name : NULL;
}

json_t *yard_session_ask(yard_session *session, yard_stream stream, json_t *body, yard_bytes data)
{
    char *text = json_dumps(body, JSON_COMPACT);
    if (!text) {
        json_decref(body);
        yard_complain("an argument is not UTF-8, or memory ran out");
        return NULL;
    }
    yard_request request = {stream, "1", text, data.at, data.size};
    json_t *reply = yard_session_send(session, &request) ? yard_session_receive(session) : NULL;
    free(text);
    const char *code;
    const char *message;
    if (reply && yard_reply_is_error(reply, &code, &message)) {
        const char *culprit = culprit_of(body, message);
        yard_complain("%s%s%s (%s)", culprit ? culprit : "", culprit ? ": " : "", message, code);
        json_decref(reply);
        reply = NULL;
    }
    json_decref(body);
    return reply;
}

bool yard_session_do(yard_session *session, yard_stream stream, json_t *body, yard_bytes data)
{
    json_t *reply = yard_session_ask(session, stream, body, data);
    bool ok = reply != NULL;
    json_decref(reply);
    return ok;
}

char *yard_session_get(yard_session *session, const char *key, size_t *size)
{
    if (session->offline) {
        const void *field = yard_engine_field(session->offline, key, size);
        char *copy = field ? malloc(*size + 1) : NULL;
        if (!copy)
            yard_complain("cannot read the field");
        return copy ? memcpy(copy, field, *size) : NULL;
    }
    char *bytes = yard_requester_get(session->requester, key, size);
    if (!bytes)
        yard_complain("%s", yard_requester_error(session->requester));
    return bytes;
}

json_t *yard_session_create_world(yard_session *session, const char *world, const yard_map *map,
                                  bool replace)
{
    json_t *body = yard_map_request(map, world);
    json_object_set_new(body, "replace", json_boolean(replace));
    yard_bytes cells = {(const char *)map->terrain, (size_t)map->width * (size_t)map->height};
    return yard_session_ask(session, YARD_STREAM_EDITS, body, cells);
}
