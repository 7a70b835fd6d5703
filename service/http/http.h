/* /metrics, /healthz, /readyz and the inspector, on threads of their own. */
#pragma once
#include "config/settings.h"
#include "workers/runtime/worker.h"

typedef struct yard_http yard_http;

/* Opens HOST:PORT, so that a bad address is found before any job is taken. An empty host means
 * every interface. -1 after complaining. */
int yard_http_listen(const char *address);

/* Takes over the socket. The rest must outlive it. NULL after complaining. */
yard_http *yard_http_start(int socket, yard_worker *worker, const yard_settings *settings,
                           const char *redis_url);

/* Accepts NULL. */
void yard_http_stop(yard_http *http);
