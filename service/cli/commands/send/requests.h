/* The requests that `send` is given. All are read before any is sent. */
#pragma once
#include <jansson.h>

#include "service/cli/files.h"

typedef struct {
    json_t *body;       /* an object with an `op` */
    const char *source; /* borrowed; with `line`, where to tell the user to look */
    size_t line;
    size_t item; /* its place in a list, from 1; 0 if it is in none */
    yard_owned_bytes data;
} yard_given_request;

typedef YARD_ARRAY(yard_given_request) yard_given_requests;

/* Adds the requests in a word of the command line, which must outlive them: JSON, a file's name,
 * or "-" for stdin. False after complaining. */
bool yard_requests_read(yard_given_requests *requests, const char *word);

/* Gives a file's bytes to the one request that lacks data. False after complaining. */
bool yard_requests_attach_data(yard_given_requests *requests, const char *path);

void yard_requests_clear(yard_given_requests *requests);

const char *yard_request_op(const yard_given_request *request);

static inline bool yard_request_is_edit(const yard_given_request *request)
{
    return strchr(yard_request_op(request), '.') != NULL;
}

/* Complains, with the request's place first. Returns false. */
__attribute__((format(printf, 2, 3))) bool yard_request_blame(const yard_given_request *request,
                                                              const char *format, ...);
