/* Runs many tasks on a few *service threads*. A task is a function that is called again and again,
 * never on two threads at once: when its timer is due, its socket is readable, or it is woken.
 *
 * A task may block. Whenever one has waited a few milliseconds for a thread, another thread is
 * started, and those that are no longer needed end. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

typedef struct yard_tasks yard_tasks;
typedef struct yard_task yard_task;

/* When a task is to run next. It may also be run sooner, for no reason. */
typedef struct {
    bool is_over; /* never */
    uint64_t wait_ms;
    int socket; /* or -1 */
} yard_task_plan;

/* All of it is private to tasks.c. */
struct yard_task {
    yard_tasks *tasks;
    yard_task_plan (*run)(yard_task *task);
    enum { YARD_TASK_OVER, YARD_TASK_RESTING, YARD_TASK_READY, YARD_TASK_RUNNING } state;
    bool was_woken;  /* while it ran */
    uint64_t due_ms; /* when it is to be ready, or became so */
    TAILQ_ENTRY(yard_task) in_state;
};

/* Each service thread calls `at_thread_end` last. NULL if memory or threads ran out. */
yard_tasks *yard_tasks_create(void (*at_thread_end)(void));

/* Every task must be over. Accepts NULL. */
void yard_tasks_destroy(yard_tasks *tasks);

/* A task must outlive `tasks`. It does nothing until it is started. */
void yard_task_init(yard_task *task, yard_tasks *tasks, yard_task_plan (*run)(yard_task *task));
void yard_task_start(yard_task *task);

/* Has it run as soon as possible, or once more if it is running. Any lock may be held. */
void yard_task_wake(yard_task *task);

/* Whether a running task may as well wait on its thread, as all the others are idle. */
bool yard_task_may_keep_thread(yard_task *task);

/* Waits until it is over, unless it was never started. */
void yard_task_join(yard_task *task);
