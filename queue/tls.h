/* TLS, where hiredis has it. */
#pragma once
#include <hiredis/hiredis.h>

#include "queue/url.h"

bool yard_tls_is_built(void);

/* Shakes hands on a fresh connection, and checks that the certificate is for `host`.
 * Returns NULL, or what went wrong; that text lasts as long as the connection. */
const char *yard_tls_start(redisContext *connection, const yard_url *url, const char *host);
