/* The real program, with its default settings and an embedded Redis, for one benchmark. */
#pragma once
#include <sys/types.h>

#include "sdk/client/verbatim.h"
#include "tests/support/grid.h"

typedef struct {
    char folder[64], url[128];
    pid_t process;
    pathyard_client *client;
} service;

/* Its partition "main" has the map as the world "w", with the hierarchy built. */
service service_start(const grid *map);
void service_stop(service *running);

pathyard_client *service_connect(const service *running, const char *partition);

/* Seconds that the worker has used, without Redis's. */
double service_cpu(const service *running);
double service_redis_cpu(const service *running);

uint64_t service_bulk_length(const service *running);

/* These free the request. The result is the caller's, and has the status "ok". */
void service_send(pathyard_client *client, yard_stream stream, char *request);
pathyard_result *service_receive(pathyard_client *client);

/* The time from sending a request to having its reply. */
double service_round_trip(pathyard_client *client, yard_stream stream, char *request);
