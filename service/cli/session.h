/* How a command talks to a partition: through Redis, or in its own process if it was given a map
 * file. Every call that fails has complained already. */
#pragma once
#include <jansson.h>

#include "maps/formats/map.h"
#include "sdk/client/verbatim.h"
#include "service/cli/command.h"
#include "workers/engine/engine.h"

/* Either `client` or `engine` is set. Close it whether or not it opened. */
typedef struct {
    pathyard_client *client;
    yard_engine *engine;
    json_t *engine_reply; /* not yet received */
    size_t engine_requests;
    uint32_t timeout_ms;
    size_t partition; /* where requests go, as a place in the settings' list; at first 0 */
} yard_session;

/* Uses the call's settings and its --timeout. It fails if they name several partitions. */
bool yard_session_connect(yard_session *session, const yard_call *call);

/* The same for any number of partitions. Each is connected when it is first used. */
bool yard_session_connect_all(yard_session *session, const yard_call *call);

/* 1 for a session with a map. */
size_t yard_session_partition_count(const yard_session *session);

/* The partition in which a game's client would look for this world. */
size_t yard_session_partition_of(const yard_session *session, const char *world);

/* Opens a session in this process, and sends it the request that loads this map, as to a partition
 * with the default limits. As yard_session_ask. */
json_t *yard_session_rehearse(yard_session *session, const char *world, const yard_map *map);

/* Whether that succeeds. */
bool yard_check_map_request(const yard_map *map, const char *world);

/* The call's --map, read by its flags, becomes a world of this name. */
bool yard_session_open_map(yard_session *session, const yard_call *call, const char *world);

void yard_session_close(yard_session *session);

/* Takes the next `id`, from 1. Through Redis, any number of requests may await replies. A session
 * with a map holds one. */
bool yard_session_send(yard_session *session, yard_stream stream, const char *body,
                       yard_bytes data);

/* Through Redis: the next result, which the caller frees. NULL if none came in time or the
 * connection failed. */
pathyard_result *yard_session_wait(yard_session *session);

/* The next reply to come, whatever its status, which the caller owns. */
json_t *yard_session_receive(yard_session *session);

/* The texts belong to the reply. It does not complain. */
bool yard_reply_is_error(const json_t *reply, const char **code, const char **message);

/* Takes over `body`, which may be NULL if it could not be built. Returns a reply that the caller
 * owns, or NULL unless its status is "ok". */
json_t *yard_session_ask(yard_session *session, yard_stream stream, json_t *body, yard_bytes data);

/* The same, where all that matters is whether the status is "ok". */
bool yard_session_do(yard_session *session, yard_stream stream, json_t *body, yard_bytes data);

/* The flow field that a reply named, which the caller frees. No request may be awaiting its reply.
 */
char *yard_session_get(yard_session *session, const char *key, size_t *size);

json_t *yard_session_create_world(yard_session *session, const char *world, const yard_map *map,
                                  bool replace);
