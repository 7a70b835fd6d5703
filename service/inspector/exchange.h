/* An HTTP request and its answer, apart from the server. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/* Texts that the request lacks are empty. */
typedef struct {
    const char *method, *path;
    const char *host, *content_type;
    const char *token; /* from the query, a bearer header or the cookie */
    const char *partition;
    const char *body;
    bool is_forwarded; /* a proxy says that it passed the request on */
} yard_page_request;

typedef struct {
    unsigned status;
    const char *content_type;
    FILE *out;
    const char *token_to_keep; /* for the browser's cookie, or NULL */
} yard_page;
