/* Keeps jobs' deadlines while their channel cannot, as it is waiting for a silent Redis. A thread
 * that uses only the mailbox gives the game an `expired` result in place of the job's own, which it
 * cancels. The channel drops the job in its next turn. */
#pragma once
#include "sdk/client/mailbox.h"

typedef struct {
    yard_mailbox *mailbox; /* NULL while there is no thread */
    pthread_t thread;
    int stop_event; /* an eventfd */
} yard_deadlines;

/* Takes a zeroed struct. The thread has all signals blocked. */
bool yard_deadlines_start(yard_deadlines *deadlines, yard_mailbox *mailbox);

/* Does nothing unless it was started. */
void yard_deadlines_stop(yard_deadlines *deadlines);
