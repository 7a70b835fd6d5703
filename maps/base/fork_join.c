#include "maps/base/fork_join.h"

#include <pthread.h>

static void *run_task(void *argument)
{
    const yard_task *task = argument;
    task->run(task->argument);
    return NULL;
}

void yard_fork_join(yard_task first, yard_task second)
{
    yard_scheduler *scheduler = yard_scheduler_current();
    if (scheduler) {
        scheduler->fork_join(scheduler, first, second);
        return;
    }
    pthread_t helper;
    bool is_forked = pthread_create(&helper, NULL, run_task, &first) == 0;
    if (!is_forked)
        run_task(&first);
    run_task(&second);
    if (is_forked)
        pthread_join(helper, NULL);
}
