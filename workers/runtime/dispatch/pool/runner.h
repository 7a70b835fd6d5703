/* Runs the steps of jobs, and decides what follows each. */
#pragma once
#include "workers/runtime/dispatch/pool/state.h"

/* The body of a runner's thread. It frees the runner when the thread is no longer needed. */
void *yard_runner_main(void *runner);

/* Runs a whole job as a guest, which has been engaged and has a slot. Called without the lock.
 * False if the job is not quick, or must start again. */
bool yard_runner_run_guest(yard_runner *guest);

/* These two need the lock. They begin and end a job's time in the pool. */
void yard_pool_admit(yard_pool *pool, yard_claimed_job *claimed);
void yard_pool_dismiss(yard_pool *pool, yard_claimed_job *claimed, uint64_t now_us);

yard_hash yard_pool_client_key(const yard_job_site *site, const char *client);
