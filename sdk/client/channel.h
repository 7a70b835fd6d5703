/* A client's link to one partition: its connections, and the requests that are on their way.
 *
 * The game posts requests to the mailbox. Each turn, the channel moves its own to its in-flight
 * table, reads the replies that have come (receiving.c), checks for losses if that is due
 * (recovery.c), and sends one batch as a transaction (sending.c, transaction.c). Results go back by
 * the mailbox. One thread at a time gives it a turn (io_threads.h).
 *
 * Redis loses only the end of its history. So if requests go in the order of submission, and lost
 * edits go again before anything else, no job that Redis holds can lack an earlier edit. */
#pragma once
#include "queue/command.h"
#include "queue/connection.h"
#include "queue/token.h"
#include "sdk/client/in_flight.h"

enum { YARD_FIRST_AUDIT_MS = 2000 }; /* how long a request may go unanswered before it is sought */

enum { YARD_TURN_EVERY_MS = 50 }; /* the longest that a channel in use goes without a turn */

typedef struct {
    uint64_t sweep_ms, audit_ms, sentinel_ms, ping_ms, connect_ms; /* when each is next due */
    uint64_t pause_ms; /* after the next failure; 0 until the game is told how the first try went */
} yard_channel_timers;

typedef struct {
    yard_token name;
    uint32_t timeout_ms, once_ms;
    bool is_verbatim; /* see verbatim.h */
    yard_mailbox *mailbox;
    size_t partition; /* its place in the mailbox */
    yard_channel_timers due;
    yard_in_flight in_flight;

    /* There are two, since a blocking pop holds up all that follows it. */
    yard_connection *commands, *replies;
    bool is_popping;
    uint64_t pop_sent_ms;
    redisReply *popped; /* NULL once all of it is read */
    size_t next_popped;
    /* A full Redis may refuse a batch and take its requests singly, so batches then shrink. */
    unsigned batch_halvings;

    bool must_recover;   /* Redis may have lost data; nothing is sent until that is known */
    bool may_have_a_gap; /* and it may have taken more since */
    uint64_t recoveries;
    yard_token epoch; /* the partition's; it changes if Redis is flushed */
} yard_channel;

/* NULL, or why it failed. A turn does this when it is needed. */
const char *yard_channel_connect(yard_channel *channel);

bool yard_channel_is_online(const yard_channel *channel);

/* True if there is more to do at once. */
bool yard_channel_take_turn(yard_channel *channel);

/* The last turn, which disconnects. */
void yard_channel_finish(yard_channel *channel);

/* sending.c: sends one batch. True if there may be more to send at once. */
bool yard_channel_send(yard_channel *channel);

/* sending.c: ends jobs that are cancelled or late, and queues those whose backoff is over. */
void yard_channel_sweep(yard_channel *channel);

/* receiving.c: reads what has come, and waits for nothing more. */
void yard_channel_receive(yard_channel *channel);

/* receiving.c: carries out and ends a YARD_REQUEST_FETCH. */
void yard_channel_fetch(yard_channel *channel, yard_client_request *request);

/* receiving.c: begins a blocking pop if none is under way and the game has room. */
void yard_channel_listen(yard_channel *channel);

/* receiving.c: reads the reply list to its end. False if that could not be done. */
bool yard_channel_drain(yard_channel *channel);

/* recovery.c: finds what Redis or a connection has lost, and queues it to be sent again. Like
 * draining, it needs all earlier pops to have been read. */
void yard_channel_audit(yard_channel *channel);
