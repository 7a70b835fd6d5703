/* A clock that never goes back, and waits on it. */
#pragma once
#include <pthread.h>
#include <stdint.h>

uint64_t yard_clock_us(void);

static inline uint64_t yard_clock_ms(void)
{
    return yard_clock_us() / 1000;
}

/* Waits for the condition, but for no longer than `wait_ms`. */
void yard_wait_on(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t wait_ms);
