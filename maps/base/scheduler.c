#include "maps/base/scheduler.h"

#include <time.h>

static _Thread_local yard_scheduler *current;

yard_scheduler *yard_scheduler_current(void)
{
    return current;
}

void yard_scheduler_set_current(yard_scheduler *scheduler)
{
    current = scheduler;
}

void yard_scheduler_yield(void)
{
    if (current)
        current->yield(current);
}

void yard_scheduler_own(yard_hash resource)
{
    if (current)
        current->own(current, resource);
}

void yard_scheduler_disown(yard_hash resource)
{
    if (current)
        current->disown(current, resource);
}

void yard_scheduler_await(yard_hash resource)
{
    if (current)
        current->await(current, resource);
    else
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
