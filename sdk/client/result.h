/* A result is made with its request, so that even a lack of memory can be reported in it. */
#pragma once
#include <jansson.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "queue/stream.h"
#include <pathyard/client.h>

#define YARD_EXPIRED_MESSAGE "the deadline passed before a reply came"

struct pathyard_result {
    /* The mailbox's part. */
    uint64_t id;
    void *user;
    size_t partition, request_bytes;
    _Atomic uint64_t deadline_ms; /* its job's, once that is prepared; 0 for none */
    atomic_bool is_cancelled;
    bool is_ready;
    LIST_ENTRY(pathyard_result) in_bucket;
    TAILQ_ENTRY(pathyard_result) in_ready;

    /* The I/O thread's part, until it is ready. */
    char code[32], message[512], version[YARD_ID_TEXT_SIZE];
    char *json;
    pathyard_answer *answers;
    size_t count;
    struct pathyard_march *march; /* of a formation, or NULL */
    size_t bytes;                 /* of all that it owns */
};

/* Fills it from a reply and that reply's text, all but the stored fields. `reply` may be
 * NULL, to keep only the text. Any earlier content goes. A damaged march makes it an error. False
 * if memory ran out. */
bool yard_result_read(pathyard_result *result, const json_t *reply, yard_bytes text);

/* Fills it with an error of the client's own. */
void yard_result_fail(pathyard_result *result, const char *code, const char *message);
