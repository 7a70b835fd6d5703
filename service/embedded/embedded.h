/* A private redis-server that keeps its data in a folder and listens on a socket there.
 * It ends when the thread that started it does, even if that is killed. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "workers/runtime/base/log.h"

typedef struct {
    char text[3 * PATH_MAX];
} yard_socket_url;

typedef struct {
    uint64_t max_memory; /* bytes, set before starting; 0 for a share of the machine's */
    char folder[PATH_MAX];
    yard_socket_url url;
    bool is_persistent;
    int lock; /* a file that keeps other servers out of the folder */
    pid_t process;
    uint64_t started_ms;
} yard_embedded;

/* The address of the server in this folder, which must exist. False after complaining. */
bool yard_embedded_url(const char *folder, yard_socket_url *url);

/* Creates the folder if need be. False after complaining; there is then nothing to stop. */
bool yard_embedded_start(yard_embedded *redis, const char *folder, bool is_persistent);

/* The bytes that it may take, when it is full and is rewriting its log. */
uint64_t yard_embedded_peak_memory(const yard_embedded *redis);

/* Starts the server again if it has ended. Call it often, from the thread that started it.
 * False after complaining, if its files are damaged. */
bool yard_embedded_supervise(yard_embedded *redis, const yard_logger *logger);

/* Waits until the server has saved its data and ended. */
void yard_embedded_stop(yard_embedded *redis);
