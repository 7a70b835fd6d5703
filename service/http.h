/* /metrics, /healthz and /readyz, on a thread of their own. */
#pragma once
#include "workers/worker.h"

typedef struct yard_http yard_http;

/* Opens HOST:PORT, so that a bad address is found before any job is taken. An empty host means
 * every interface. -1 after complaining. */
int yard_http_listen(const char *address);

/* Takes over the socket. The worker must outlive it. NULL after complaining. */
yard_http *yard_http_start(int socket, yard_worker *worker);

/* Accepts NULL. */
void yard_http_stop(yard_http *http);
