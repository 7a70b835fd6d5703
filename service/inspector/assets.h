/* The page's files, which the build puts into the program. */
#pragma once
#include <stddef.h>

typedef struct {
    const char *name, *content_type;
    const unsigned char *bytes;
    size_t size;
} yard_asset;

/* Ends with a NULL name. */
extern const yard_asset yard_assets[];
