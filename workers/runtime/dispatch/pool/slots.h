/* Hands the CPU slots to runners, in the order that the fair shares give. Every call needs the
 * lock.
 *
 * A slot is taken from a runner at once, and the runner suspends itself at its next stop check. So
 * one that is blocked, or slow to check, delays nobody; it pays for the time afterwards.
 *
 * A suspended step keeps its thread and scratch memory, so each client and each queue may have only
 * so many. Past that bound, a step that may be short runs as a *trial*: it is never suspended, and
 * if it outruns a budget its job starts again later. Short jobs thus pass any number of long ones.
 *
 * Jobs with deadlines that share the CPUs evenly all finish late. So of the overloaded clients'
 * jobs only one for each slot is under way at a time. Those are the *pressed* jobs. */
#pragma once
#include "workers/runtime/dispatch/pool/state.h"

/* Gives out the free slots. */
void yard_slots_fill(yard_pool *pool, uint64_t now_us);

/* Charges those that are running, and also takes slots from any that have had their share. */
void yard_slots_rebalance(yard_pool *pool, uint64_t now_us);

/* Adds an idle runner. False if its thread could not be started. */
bool yard_slots_add_thread(yard_pool *pool);

/* Whether the client is within the bounds on threads. */
bool yard_slots_have_thread(const yard_pool *pool, const yard_pool_client *client);

/* Queues the job's next step if the phase is one that runs, and otherwise withdraws it. */
void yard_slots_set_phase(yard_claimed_job *claimed, yard_job_phase phase, uint64_t now_us);

/* Makes a runner that is in neither list busy with a job. Set its `root` and `budget_us` first. */
void yard_runner_engage(yard_runner *runner, yard_claimed_job *claimed, uint64_t now_us);

/* Leaves it in neither list. Charge it first. */
void yard_runner_disengage(yard_runner *runner);

void yard_runner_grant(yard_runner *runner, uint64_t now_us);
void yard_runner_charge(yard_runner *runner, uint64_t now_us);

/* Call it after changing whether the runner is blocked, or who pays for it. */
void yard_runner_requeue(yard_runner *runner);

/* On the runner's own thread: sleeps until it has a slot. */
void yard_runner_suspend(yard_runner *runner);

/* The job is no longer pressed, if it was. */
void yard_slots_unpress(yard_claimed_job *claimed);
