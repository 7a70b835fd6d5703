#pragma once
#include <stdint.h>
#include <time.h>

/* It runs on while the machine is suspended, as the life of a `once` token does. */
static inline uint64_t yard_uptime_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
