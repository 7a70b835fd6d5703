/* A job's account: the bytes that it has allocated, and whether it may have more.
 *
 * Needs are metered, not estimated. A job starts at once, and is *small* while it stays within an
 * allowance. To grow past that it needs a *reservation*. Clients take turns at reservations, and
 * large jobs together leave some of the limit to small ones. A job that cannot have what it asks
 * for is *refused*: the allocation fails, the job unwinds, and it runs again from the start once it
 * has a reservation for what it was seen to need. So no job waits while it holds memory. Each
 * refusal doubles that need, until the job runs with no other large one. If it is refused even
 * then, it can never fit, unless other things hold much of the room: then it is tried for a few
 * seconds more.
 *
 * Every call is safe from any thread, and with any lock held. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

typedef enum { YARD_ACCOUNT_SMALL, YARD_ACCOUNT_WAITING, YARD_ACCOUNT_LARGE } yard_account_state;

typedef struct yard_account {
    uint64_t client;
    size_t body_bytes;
    _Atomic int64_t bytes, peak; /* allocated less freed, in this run */
    _Atomic yard_account_state state;
    uint64_t build;            /* that it has begun and not ended, or 0 */
    atomic_bool is_refused;    /* in this run */
    _Atomic uint64_t retry_ms; /* before which it should not run again, or 0 */

    /* Under the lock of all accounts. */
    int64_t need;              /* that it waits for or has reserved */
    unsigned lone_refusals;    /* while no other job was large */
    uint64_t patience_ends_ms; /* until when such a refusal is not counted; 0 before the first */
    bool has_reply, can_never_fit;
    TAILQ_ENTRY(yard_account) in_state;
} yard_account;

/* `client` is any number that tells clients apart. `body_bytes` are held until it is closed. */
void yard_account_open(yard_account *account, uint64_t client, size_t body_bytes);

/* Once its reply has been freed. It may still be waiting. */
void yard_account_close(yard_account *account);

/* Charges this thread's allocations to the account from now on, and returns the one that it
 * charged before. With NULL they are only counted, and never refused. */
yard_account *yard_account_charge(yard_account *account);

/* For the job's stop check: a refused job should unwind, even if it allocates no more. */
static inline bool yard_account_is_refused(const yard_account *account)
{
    return atomic_load_explicit(&account->is_refused, memory_order_relaxed);
}

/* Call these around opening a structure that other jobs need too. `build` is a hash of what it is.
 * False, and the job is refused for good, if that was lately found never to fit. */
bool yard_account_begin_build(yard_account *account, uint64_t build);

static inline void yard_account_end_build(yard_account *account)
{
    account->build = 0;
}

typedef enum {
    YARD_RUN_STANDS,    /* its reply is to be sent */
    YARD_RUN_AGAIN,     /* from the start, once it need not wait */
    YARD_RUN_TOO_LARGE, /* it can never fit */
} yard_run_verdict;

/* Call it when a run has freed all but its reply, and no thread charges the account. */
yard_run_verdict yard_account_end_run(yard_account *account, bool has_failed);

/* After YARD_RUN_AGAIN. The `wake` hook of limit.h is called when it gets its reservation, but not
 * when a pause ends, so ask again from time to time. */
bool yard_account_must_wait(const yard_account *account);

/* The message for YARD_RUN_TOO_LARGE. */
#define YARD_TOO_LARGE_FOR_MEMORY                                                                  \
    "the job needs more memory than the worker's memory_limit leaves; ask for less at a time, "    \
    "use a smaller world, or raise memory_limit"

/* For charges.c: counts a block that is about to be allocated, and charges it. False if the job is
 * refused. With no account it always succeeds, but may first evict and stop large jobs. */
bool yard_account_take(yard_account *account, int64_t bytes);

/* For charges.c: malloc has failed, although the limit left room. Frees what can be freed, and
 * says whether to try again. `attempt` counts from 0. */
bool yard_account_recover(yard_account *account, int64_t bytes, unsigned attempt);

/* The bytes of further job bodies that the worker may hold now. */
size_t yard_accounts_body_room(void);

typedef struct {
    size_t body_bytes;  /* of all jobs in hand */
    size_t large_bytes; /* that large jobs hold, with their unsent replies */
    size_t large_jobs, waiting_jobs;
    uint64_t reruns, too_large; /* since the process started */
} yard_account_stats;

yard_account_stats yard_accounts_read_stats(void);
