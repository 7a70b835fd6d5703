/* Idle threads wait in epoll, which wakes the one that came last. So a task whose socket is
 * readable runs on the thread that the kernel woke. */
#include "workers/runtime/base/tasks.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "maps/base/clock.h"

enum {
    MIN_THREADS = 4,
    LONGEST_WAIT_MS = 1000,
    SHRINK_MS = 500, /* in which the spare threads would all end, at their present rate */
    OVERDUE_MS = 3,  /* no thread is added for a task that has been ready for less */
    TICK_MS = 1,     /* of the timer thread, while no service thread is idle */
    EVENTS_AT_ONCE = 64,
};

struct yard_tasks {
    int epoll;
    int wake_up; /* an eventfd, which ends one thread's wait in epoll */
    void (*at_thread_end)(void);
    pthread_t timer;

    pthread_mutex_t lock; /* guards the rest, and the tasks */
    pthread_cond_t timer_wake, ended;
    TAILQ_HEAD(, yard_task) resting, ready;
    unsigned threads, idle_threads;
    unsigned leaving_threads; /* no longer among `threads` */
    uint64_t timer_due_ms;
    uint64_t taken_ms, added_ms, ended_ms; /* when a thread last took a task, began, and ended */
    bool is_closing;
};

/* The static functions are called with the lock, but for the threads' own. */

static void make_ready(yard_task *task)
{
    task->was_woken = task->state == YARD_TASK_RUNNING;
    if (task->state != YARD_TASK_RESTING)
        return;
    TAILQ_REMOVE(&task->tasks->resting, task, in_state);
    TAILQ_INSERT_TAIL(&task->tasks->ready, task, in_state);
    task->state = YARD_TASK_READY;
    task->due_ms = yard_clock_ms();
}

static bool has_work_for_idle_thread(const yard_tasks *tasks)
{
    return tasks->idle_threads > 0 && !TAILQ_EMPTY(&tasks->ready);
}

/* The thread that this wakes needs the lock at once. */
static void unlock_and_delegate(yard_tasks *tasks)
{
    bool has_work = has_work_for_idle_thread(tasks);
    pthread_mutex_unlock(&tasks->lock);
    if (has_work)
        eventfd_write(tasks->wake_up, 1);
}

static void set_timer(yard_tasks *tasks, uint64_t due_ms)
{
    if (due_ms >= tasks->timer_due_ms)
        return;
    tasks->timer_due_ms = due_ms;
    pthread_cond_signal(&tasks->timer_wake);
}

/* Lets go of the lock meanwhile. */
static void poll_sockets(yard_tasks *tasks, int wait_ms)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    pthread_mutex_unlock(&tasks->lock);
    int count = epoll_wait(tasks->epoll, events, EVENTS_AT_ONCE, wait_ms);
    pthread_mutex_lock(&tasks->lock);
    for (int i = 0; i < count; i++)
        if (events[i].data.ptr)
            make_ready(events[i].data.ptr);
}

/* For one event. Closing the socket undoes it. */
static bool watch(yard_task *task, int socket)
{
    struct epoll_event event = {EPOLLIN | EPOLLONESHOT, {.ptr = task}};
    return epoll_ctl(task->tasks->epoll, EPOLL_CTL_MOD, socket, &event) == 0 ||
           epoll_ctl(task->tasks->epoll, EPOLL_CTL_ADD, socket, &event) == 0;
}

static void rest(yard_task *task, uint64_t wait_ms)
{
    task->state = YARD_TASK_RESTING;
    task->due_ms = yard_clock_ms() + wait_ms;
    TAILQ_INSERT_TAIL(&task->tasks->resting, task, in_state);
    if (wait_ms == 0)
        make_ready(task);
    else
        set_timer(task->tasks, task->due_ms);
}

static void run_first(yard_tasks *tasks)
{
    yard_task *task = TAILQ_FIRST(&tasks->ready);
    TAILQ_REMOVE(&tasks->ready, task, in_state);
    task->state = YARD_TASK_RUNNING;
    task->was_woken = false;
    if (tasks->idle_threads == 0) {
        tasks->taken_ms = yard_clock_ms();
        set_timer(tasks, tasks->taken_ms + TICK_MS);
    }
    unlock_and_delegate(tasks);
    yard_task_plan plan = task->run(task);
    if (!plan.is_over && plan.socket >= 0 && !watch(task, plan.socket))
        plan.wait_ms = TICK_MS;
    pthread_mutex_lock(&tasks->lock);
    if (plan.is_over) {
        task->state = YARD_TASK_OVER;
        pthread_cond_broadcast(&tasks->ended);
    } else {
        rest(task, task->was_woken ? 0 : plan.wait_ms);
    }
}

static bool is_spare(const yard_tasks *tasks)
{
    return tasks->threads > MIN_THREADS && tasks->idle_threads > 2 && TAILQ_EMPTY(&tasks->ready) &&
           yard_clock_ms() >= tasks->ended_ms + SHRINK_MS / tasks->threads;
}

static void *run_service_thread(void *argument)
{
    yard_tasks *tasks = argument;
    pthread_setname_np(pthread_self(), "service");
    pthread_mutex_lock(&tasks->lock);
    while (!tasks->is_closing && !is_spare(tasks)) {
        poll_sockets(tasks, TAILQ_EMPTY(&tasks->ready) ? LONGEST_WAIT_MS : 0);
        if (TAILQ_EMPTY(&tasks->ready))
            continue;
        tasks->idle_threads--;
        run_first(tasks);
        tasks->idle_threads++;
    }
    tasks->idle_threads--;
    tasks->threads--;
    tasks->leaving_threads++;
    tasks->ended_ms = yard_clock_ms();
    if (tasks->is_closing)
        eventfd_write(tasks->wake_up, 1); /* the next thread ends too */
    pthread_mutex_unlock(&tasks->lock);
    tasks->at_thread_end();
    pthread_mutex_lock(&tasks->lock);
    tasks->leaving_threads--;
    pthread_cond_broadcast(&tasks->ended);
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

static bool add_thread(yard_tasks *tasks)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_service_thread, tasks) != 0)
        return false;
    pthread_detach(thread);
    tasks->added_ms = yard_clock_ms();
    tasks->threads++;
    tasks->idle_threads++;
    return true;
}

/* Returns when the next is due. */
static uint64_t ready_due_tasks(yard_tasks *tasks, uint64_t now_ms)
{
    uint64_t next_ms = now_ms + LONGEST_WAIT_MS;
    for (yard_task *task = TAILQ_FIRST(&tasks->resting), *next; task; task = next) {
        next = TAILQ_NEXT(task, in_state);
        if (task->due_ms <= now_ms)
            make_ready(task);
        else
            next_ms = MIN(next_ms, task->due_ms);
    }
    return next_ms;
}

/* While the threads still take tasks, it may be the CPU or Redis that is short, which more threads
 * would not mend. They are then added ever more slowly. */
static bool needs_thread(const yard_tasks *tasks, uint64_t now_ms)
{
    const yard_task *first = TAILQ_FIRST(&tasks->ready);
    if (tasks->idle_threads > 0 || !first || now_ms < first->due_ms + OVERDUE_MS)
        return false;
    bool are_all_blocked = now_ms > tasks->taken_ms + TICK_MS;
    return are_all_blocked || now_ms >= tasks->added_ms + (uint64_t)tasks->threads * tasks->threads;
}

/* It runs no task, so it is there to add a thread when all the others are blocked. */
static void *run_timer(void *argument)
{
    yard_tasks *tasks = argument;
    pthread_setname_np(pthread_self(), "service-timer");
    pthread_mutex_lock(&tasks->lock);
    while (!tasks->is_closing) {
        uint64_t now_ms = yard_clock_ms();
        tasks->timer_due_ms = ready_due_tasks(tasks, now_ms);
        if (tasks->idle_threads == 0) {
            tasks->timer_due_ms = now_ms + TICK_MS;
            poll_sockets(tasks, 0);
        }
        if (needs_thread(tasks, now_ms))
            add_thread(tasks);
        unlock_and_delegate(tasks);
        pthread_mutex_lock(&tasks->lock);
        if (!tasks->is_closing && tasks->timer_due_ms > now_ms)
            yard_wait_on(&tasks->timer_wake, &tasks->lock, tasks->timer_due_ms - now_ms);
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

static void free_tasks(yard_tasks *tasks)
{
    close(tasks->epoll);
    close(tasks->wake_up);
    pthread_cond_destroy(&tasks->timer_wake);
    pthread_cond_destroy(&tasks->ended);
    pthread_mutex_destroy(&tasks->lock);
    free(tasks);
}

yard_tasks *yard_tasks_create(void (*at_thread_end)(void))
{
    yard_tasks *tasks = malloc(sizeof *tasks);
    if (!tasks)
        return NULL;
    *tasks = (yard_tasks){.epoll = epoll_create1(EPOLL_CLOEXEC),
                          .wake_up = eventfd(0, EFD_CLOEXEC),
                          .at_thread_end = at_thread_end,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .timer_wake = PTHREAD_COND_INITIALIZER,
                          .ended = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&tasks->resting);
    TAILQ_INIT(&tasks->ready);
    /* Each write is an edge, so it is never read. */
    struct epoll_event event = {EPOLLIN | EPOLLET, {.ptr = NULL}};
    if (epoll_ctl(tasks->epoll, EPOLL_CTL_ADD, tasks->wake_up, &event) != 0 ||
        pthread_create(&tasks->timer, NULL, run_timer, tasks) != 0) {
        free_tasks(tasks);
        return NULL;
    }
    pthread_mutex_lock(&tasks->lock);
    bool ok = true;
    while (ok && tasks->threads < MIN_THREADS)
        ok = add_thread(tasks);
    pthread_mutex_unlock(&tasks->lock);
    if (ok)
        return tasks;
    yard_tasks_destroy(tasks);
    return NULL;
}

void yard_tasks_destroy(yard_tasks *tasks)
{
    if (!tasks)
        return;
    pthread_mutex_lock(&tasks->lock);
    tasks->is_closing = true;
    pthread_cond_signal(&tasks->timer_wake);
    pthread_mutex_unlock(&tasks->lock);
    pthread_join(tasks->timer, NULL);
    eventfd_write(tasks->wake_up, 1);
    pthread_mutex_lock(&tasks->lock);
    while (tasks->threads + tasks->leaving_threads > 0)
        pthread_cond_wait(&tasks->ended, &tasks->lock);
    pthread_mutex_unlock(&tasks->lock);
    free_tasks(tasks);
}

void yard_task_init(yard_task *task, yard_tasks *tasks, yard_task_plan (*run)(yard_task *task))
{
    *task = (yard_task){.tasks = tasks, .run = run, .state = YARD_TASK_OVER};
}

void yard_task_start(yard_task *task)
{
    pthread_mutex_lock(&task->tasks->lock);
    rest(task, 0);
    unlock_and_delegate(task->tasks);
}

void yard_task_wake(yard_task *task)
{
    pthread_mutex_lock(&task->tasks->lock);
    bool was_resting = task->state == YARD_TASK_RESTING;
    make_ready(task);
    if (was_resting)
        unlock_and_delegate(task->tasks);
    else
        pthread_mutex_unlock(&task->tasks->lock);
}

bool yard_task_may_keep_thread(yard_task *task)
{
    yard_tasks *tasks = task->tasks;
    pthread_mutex_lock(&tasks->lock);
    bool is_alone = tasks->idle_threads + 1 == tasks->threads && TAILQ_EMPTY(&tasks->ready);
    pthread_mutex_unlock(&tasks->lock);
    return is_alone;
}

void yard_task_join(yard_task *task)
{
    pthread_mutex_lock(&task->tasks->lock);
    while (task->state != YARD_TASK_OVER)
        pthread_cond_wait(&task->tasks->ended, &task->tasks->lock);
    pthread_mutex_unlock(&task->tasks->lock);
}
