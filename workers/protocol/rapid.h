/* For document.c: RapidJSON and fast_float behind a C function. Both are only headers, and need no
 * C++ library when the program runs. */
#pragma once
#include "workers/protocol/value.h"

/* The reader may look this far past a character that is cut short. */
enum { YARD_RAPID_PADDING = 4 };

typedef struct {
    const char *cause; /* NULL if the text was read */
    const char *key;   /* that is repeated, or NULL */
    size_t offset;     /* in bytes */
    bool is_too_deep;
} yard_rapid_error;

/* Fills `values` with a document whose strings are in `text`, which is changed, and must be
 * followed by the padding in NULs. Strings must be UTF-8 with no NUL, keys distinct, and numbers in
 * their type's range. An object of over 32 fields has them sorted by key. */
yard_rapid_error yard_rapid_parse(char *text, size_t size, unsigned max_depth, yard_value *values,
                                  size_t capacity);
