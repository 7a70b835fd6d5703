/* What a computation tells the scheduler of its thread, if the thread has one. A scheduler shares a
 * few CPUs among many threads, and can take one back only where the computation lets it.
 *
 * A *resource* is something that one thread makes while others wait for it, such as an item of a
 * cache. It is named by a hash. Knowing its owner lets a scheduler run that thread in the waiters'
 * place (priority inheritance). */
#pragma once
#include "maps/base/hash.h"

typedef struct {
    void (*run)(void *argument);
    void *argument;
} yard_task;

/* Each member does what the function of the same name says. */
typedef struct yard_scheduler yard_scheduler;
struct yard_scheduler {
    void (*yield)(yard_scheduler *self);
    void (*own)(yard_scheduler *self, yard_hash resource);
    void (*disown)(yard_scheduler *self, yard_hash resource);
    void (*await)(yard_scheduler *self, yard_hash resource);
    void (*fork_join)(yard_scheduler *self, yard_task first, yard_task second);
};

/* The calling thread's, which is NULL until it is set. */
yard_scheduler *yard_scheduler_current(void);
void yard_scheduler_set_current(yard_scheduler *scheduler);

/* May suspend the thread, so the caller must hold no lock. It takes a few nanoseconds otherwise.
 * A job's stop check calls it, and so may work that cannot be stopped. */
void yard_scheduler_yield(void);

/* The calling thread begins, or ends, making a resource. It may hold locks. */
void yard_scheduler_own(yard_hash resource);
void yard_scheduler_disown(yard_hash resource);

/* Gives up the CPU until the resource is disowned or the caller's work should stop, or for a
 * millisecond if the owner is not known. The caller must hold no lock. It then calls its stop
 * check, and looks again. */
void yard_scheduler_await(yard_hash resource);
