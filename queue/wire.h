/* A connection's state, and the bytes and replies that pass over its socket. */
#pragma once
#include <hiredis/hiredis.h>

#include "maps/base/array.h"
#include "maps/base/entry.h"
#include "queue/connection_state.h"
#include "queue/reply_filter.h"
#include "queue/scripts.h"
#include "queue/tls.h"

typedef YARD_ARRAY(char) yard_buffer;

/* The command that is being put together. */
typedef struct {
    yard_buffer arguments; /* encoded as RESP, Redis's protocol */
    size_t count, key_count;
    const char *script_hash; /* NULL unless it is an EVALSHA */
} yard_draft;

struct yard_connection {
    const yard_url *url;
    yard_url *own_url; /* NULL if `url` is borrowed */
    char key_prefix[YARD_MAX_NAME + sizeof YARD_KEY_PREFIX];
    uint32_t timeout_ms;
    redisContext *redis; /* NULL while closed */
    yard_tls *tls;       /* NULL on a plain connection */
    yard_address address;
    char identity[YARD_IDENTITY_SIZE]; /* of the server, as first inspected after opening */
    bool may_borrow;                   /* it gave its socket back: see sockets.h */
    char error[512];
    yard_failure failure;
    yard_address redirect; /* where the last MOVED pointed; its port is 0 if there was none */
    struct yard_connection *sentinel; /* to the URL's host `host_index` */
    size_t host_index; /* it answered last and is tried first, so a silent one costs one timeout */
    char script_hashes[YARD_SCRIPT_COUNT][41];
    yard_draft draft;
    yard_buffer output;       /* whole commands that are not yet sent */
    yard_reply_filter filter; /* last, as its buffer is not zeroed */
};

/* Closes the connection, with this cause unless it is closed already. Returns false. */
__attribute__((format(printf, 2, 3))) bool yard_connection_fail(yard_connection *connection,
                                                                const char *format, ...);

/* Connects, and starts TLS if the URL asks for it; `is_referral` is as for yard_tls_start. */
bool yard_wire_connect(yard_connection *connection, yard_address address, bool is_referral);

bool yard_wire_send(yard_connection *connection, yard_bytes bytes);

/* The next reply, which the caller frees. An error reply fails the connection, and gives NULL. */
redisReply *yard_wire_receive(yard_connection *connection);
