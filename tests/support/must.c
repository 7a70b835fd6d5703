#include "tests/support/must.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *must_allocate(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        die("out of memory");
    return items;
}

void *must_grow(void *items, size_t count, size_t size)
{
    /* The capacity doubles, so the array is full exactly at the powers of two. */
    if (count & (count - 1))
        return items;
    void *grown = realloc(items, (count ? 2 * count : 1) * size);
    if (!grown)
        die("out of memory");
    return grown;
}

void must_succeed(yard_status status, const char *call, const char *file, int line)
{
    if (status != YARD_OK)
        die("%s:%d: %s gave status %d", file, line, call, status);
}
