/* The threads that give a client's channels their turns.
 *
 * A turn blocks while Redis answers, so a silent node holds the thread that called it. A client of
 * several partitions therefore keeps one thread free, and starts another when that one takes a
 * turn. Only a few turns run at once for each node, so the threads number about twice the nodes,
 * however many partitions there are. A client of one partition has one of them. */
#pragma once
#include "sdk/client/channel.h"

typedef struct {
    yard_channel channel; /* the rest is guarded by the threads' lock */
    bool is_in_use, is_due, is_running;
    uint64_t began_ms; /* of the turn that is running */
    yard_address node; /* where its last turn left it connected; zeros for nowhere */
} yard_scheduled_channel;

typedef struct {
    yard_mailbox *mailbox;
    yard_scheduled_channel *channels; /* one for each of the mailbox's partitions */
    int events;                       /* an epoll of the work event and the channels' pops */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t all_ended;
    size_t count, running;  /* threads, and those of them that are in a turn */
    size_t next;            /* the channel whose turn is next, if it is due */
    uint64_t tick_ms;       /* when all channels are next due */
    uint64_t needed_ms;     /* when there was last no thread to spare */
    yard_address answering; /* the node that ended a turn last */
    bool has_ended;
    pthread_t ended; /* the latest to end, which the next one joins */
} yard_io_threads;

/* Takes a zeroed struct with `mailbox` and `channels` set. On false there is nothing to stop. */
bool yard_io_threads_start(yard_io_threads *threads);

/* Closes the mailbox, and waits for the turns that are running. */
void yard_io_threads_stop(yard_io_threads *threads);
