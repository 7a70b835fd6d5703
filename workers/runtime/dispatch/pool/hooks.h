/* A runner as the scheduler of its thread: what it does when its computation yields, waits or
 * forks. */
#pragma once
#include "workers/runtime/dispatch/pool/state.h"

extern const yard_scheduler yard_runner_hooks;

/* The CPU time of the calling thread. */
uint64_t yard_thread_cpu_us(void);

/* On the runner's own thread: brings its job's `work_us` up to date. Shares are charged for the
 * time that a slot is held, which on a busy or throttled machine is far more than this. */
void yard_runner_count_cpu(yard_runner *self);
