/* For document.c: RapidJSON and fast_float behind a C function. Both are only headers, and need no
 * C++ library when the program runs. */
#pragma once
#include "workers/protocol/value.h"

/* Fills `values` with a document whose strings are in `text`, which is changed, and must be
 * followed by a NUL. It allocates nothing.
 *
 * False if the text is not valid JSON, repeats a key or does not fit, or if it is not *ordinary*:
 * all strings are ASCII with no NUL, numbers are in their type's range, and objects have up to 32
 * fields. */
bool yard_rapid_parse(char *text, size_t size, unsigned max_depth, yard_value *values,
                      size_t capacity);
