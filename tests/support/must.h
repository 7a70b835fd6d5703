/* Tests and benchmarks cannot go on without their set-up, so these end the program on failure. */
#pragma once
#include <stddef.h>

#include "maps/base/status.h"

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed. `count` may be 0. */
void *must_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for item number `count` in an array that was NULL at 0 and grew only this way. */
void *must_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#define MUST(call) must_succeed(call, #call, __FILE__, __LINE__)
void must_succeed(yard_status status, const char *call, const char *file, int line);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
