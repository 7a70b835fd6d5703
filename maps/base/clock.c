#include "maps/base/clock.h"

#include <time.h>

uint64_t yard_clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void yard_wait_on(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t wait_ms)
{
    uint64_t until_us = yard_clock_us() + wait_ms * 1000;
    struct timespec until = {(time_t)(until_us / 1000000), (long)(until_us % 1000000 * 1000)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}
