#include "workers/runtime/memory/usage.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a sanitizer defines this. Its own memory is not ours to limit. */
extern size_t __sanitizer_get_heap_size(void) __attribute__((weak)); // NOLINT(*reserved*,cert-*)

static _Atomic int64_t live, retained, overhead;

void yard_usage_add(int64_t bytes)
{
    live += bytes;
    if (bytes < 0)
        retained -= bytes;
}

void yard_usage_cancel(int64_t bytes)
{
    live -= bytes;
}

int64_t yard_usage_bytes(void)
{
    return live + overhead;
}

int64_t yard_usage_retained(void)
{
    return retained;
}

/* 0 if it is not known. */
static int64_t resident_bytes(void)
{
    char text[128] = {0};
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    char *after_size;
    if (size <= 0 || strtoll(text, &after_size, 10) <= 0)
        return 0;
    return strtoll(after_size, NULL, 10) * sysconf(_SC_PAGESIZE);
}

void yard_usage_trim(void)
{
    retained = 0;
    if (__sanitizer_get_heap_size)
        return;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    int64_t measured = resident_bytes() - live - retained;
    /* Pages of live blocks that are not yet touched hide overhead, so it falls only by steps. */
    int64_t least = overhead - overhead / 4;
    overhead = measured > least ? measured : least;
}
