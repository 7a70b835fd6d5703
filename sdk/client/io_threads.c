#include "sdk/client/io_threads.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "sdk/client/clock.h"

enum {
    TURNS_PER_NODE = 2,
    /* A turn this long gives up its place at its node, and adds another. Otherwise the channels of
     * a silent node would wait out their timeouts one after another, and miss a failover. */
    STALLED_MS = 250,
    SPARE_THREAD_MS = 5000, /* how long threads that are not needed are kept */
    EVENTS_PER_WAIT = 64,
};

static bool is_same_node(const yard_address *a, const yard_address *b)
{
    return a->port == b->port && strcmp(a->host, b->host) == 0;
}

/* Channels that are not connected count as being at one node, as they begin by calling one. */
static bool has_room_at(const yard_io_threads *threads, const yard_address *node, uint64_t now_ms)
{
    size_t turns = 0, places = TURNS_PER_NODE;
    for (size_t i = 0; threads->running >= TURNS_PER_NODE && i < threads->mailbox->count; i++) {
        const yard_scheduled_channel *other = &threads->channels[i];
        if (!other->is_running || !is_same_node(&other->node, node))
            continue;
        if (now_ms - other->began_ms >= STALLED_MS)
            places++;
        else
            turns++;
    }
    return turns < places;
}

static void note_what_is_due(yard_io_threads *threads, uint64_t now_ms)
{
    bool is_tick = now_ms >= threads->tick_ms;
    if (is_tick)
        threads->tick_ms = now_ms + YARD_TURN_EVERY_MS;
    for (size_t i = 0; i < threads->mailbox->count; i++) {
        yard_scheduled_channel *each = &threads->channels[i];
        yard_mailbox_partition *partition = &threads->mailbox->partitions[i];
        if (partition->has_work && atomic_exchange(&partition->has_work, false))
            each->is_in_use = each->is_due = true;
        each->is_due |= is_tick && each->is_in_use;
    }
}

/* NULL if no channel can have a turn now. */
static yard_scheduled_channel *find_next(yard_io_threads *threads, uint64_t now_ms)
{
    size_t count = threads->mailbox->count;
    for (size_t i = 0; i < count; i++) {
        yard_scheduled_channel *each = &threads->channels[(threads->next + i) % count];
        if (each->is_due && !each->is_running && has_room_at(threads, &each->node, now_ms))
            return each;
    }
    return NULL;
}

static void *run(void *argument);

static bool add_thread(yard_io_threads *threads)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, threads) == 0;
    threads->count += started;
    return started;
}

/* If no thread can be started, the channels share those that there are. */
static void keep_one_free(yard_io_threads *threads, uint64_t now_ms)
{
    if (threads->count - threads->running <= 1)
        threads->needed_ms = now_ms;
    if (threads->count > threads->running) {
        if (find_next(threads, now_ms))
            yard_mailbox_wake(threads->mailbox);
    } else if (threads->count < threads->mailbox->count) {
        add_thread(threads);
    }
}

/* Closing a socket takes it out of the epoll. If this fails, the next tick finds the replies. */
static void watch_pop(yard_io_threads *threads, yard_scheduled_channel *scheduled)
{
    if (!scheduled->channel.is_popping)
        return;
    int socket = scheduled->channel.replies->redis->fd;
    struct epoll_event event = {EPOLLIN | EPOLLONESHOT, {.ptr = scheduled}};
    if (epoll_ctl(threads->events, EPOLL_CTL_MOD, socket, &event) != 0 && errno == ENOENT)
        epoll_ctl(threads->events, EPOLL_CTL_ADD, socket, &event);
}

/* This and await_events release the lock meanwhile. */
static void give_turn(yard_io_threads *threads, yard_scheduled_channel *scheduled, uint64_t now_ms)
{
    yard_channel *channel = &scheduled->channel;
    scheduled->is_due = false;
    scheduled->is_running = true;
    scheduled->began_ms = now_ms;
    threads->running++;
    threads->next = channel->partition + 1;
    keep_one_free(threads, now_ms);
    /* Any node of a Cluster can say where a partition is, and the URL's first may be silent. */
    if (threads->mailbox->count > 1 && !yard_channel_is_online(channel))
        channel->commands->redirect = threads->answering;
    pthread_mutex_unlock(&threads->lock);

    uint64_t pop_sent_ms = channel->pop_sent_ms;
    bool has_more = yard_channel_take_turn(channel);
    watch_pop(threads, scheduled);

    pthread_mutex_lock(&threads->lock);
    bool is_online = yard_channel_is_online(channel);
    if (!is_online && is_same_node(&scheduled->node, &threads->answering))
        threads->answering = (yard_address){0};
    scheduled->node = is_online ? channel->commands->address : (yard_address){0};
    if (is_online && channel->pop_sent_ms != pop_sent_ms)
        threads->answering = scheduled->node;
    scheduled->is_due |= has_more;
    scheduled->is_running = false;
    threads->running--;
}

static void await_events(yard_io_threads *threads, int timeout_ms)
{
    struct epoll_event events[EVENTS_PER_WAIT];
    pthread_mutex_unlock(&threads->lock);
    int count = epoll_wait(threads->events, events, EVENTS_PER_WAIT, timeout_ms);
    pthread_mutex_lock(&threads->lock);
    for (int i = 0; i < count; i++)
        if (events[i].data.ptr)
            ((yard_scheduled_channel *)events[i].data.ptr)->is_due = true;
}

static bool is_spare(const yard_io_threads *threads, uint64_t now_ms)
{
    return threads->count - threads->running > 2 && now_ms - threads->needed_ms >= SPARE_THREAD_MS;
}

static void *run(void *argument)
{
    yard_io_threads *threads = argument;
    /* Otherwise, when CPUs are short, waking this thread takes the CPU from the game's tick. */
    if (!threads->channels->channel.is_verbatim)
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    pthread_mutex_lock(&threads->lock);
    while (!threads->mailbox->is_closing) {
        uint64_t now_ms = yard_uptime_ms();
        note_what_is_due(threads, now_ms);
        yard_scheduled_channel *next = find_next(threads, now_ms);
        if (next)
            give_turn(threads, next, now_ms);
        else if (is_spare(threads, now_ms))
            break;
        else
            await_events(threads, (int)(threads->tick_ms - now_ms));
    }
    yard_mailbox_wake(threads->mailbox);
    for (size_t i = 0; threads->count == 1 && i < threads->mailbox->count; i++)
        yard_channel_finish(&threads->channels[i].channel);
    if (threads->has_ended)
        pthread_join(threads->ended, NULL);
    threads->has_ended = true;
    threads->ended = pthread_self();
    if (--threads->count == 0)
        pthread_cond_signal(&threads->all_ended);
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

static void release(yard_io_threads *threads)
{
    close(threads->events);
    pthread_cond_destroy(&threads->all_ended);
    pthread_mutex_destroy(&threads->lock);
}

/* The threads block all signals: the program's own must not land on them, and the SIGPIPE of a
 * broken connection goes only to the thread that wrote. Later ones inherit that from the first. */
bool yard_io_threads_start(yard_io_threads *threads)
{
    threads->events = epoll_create1(EPOLL_CLOEXEC);
    if (threads->events < 0)
        return false;
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->all_ended, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&threads->lock);
    /* Edge-triggered, each write wakes one thread, and the event need not be read. */
    bool started = epoll_ctl(threads->events, EPOLL_CTL_ADD, threads->mailbox->work_event,
                             &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0 &&
                   add_thread(threads);
    pthread_mutex_unlock(&threads->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        release(threads);
    return started;
}

void yard_io_threads_stop(yard_io_threads *threads)
{
    yard_mailbox_close(threads->mailbox);
    pthread_mutex_lock(&threads->lock);
    while (threads->count > 0)
        pthread_cond_wait(&threads->all_ended, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
    pthread_join(threads->ended, NULL);
    release(threads);
}
