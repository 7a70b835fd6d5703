/* The thread that does all of a client's talking to Redis.
 *
 * The game posts requests to the mailbox. Each turn, this thread moves them to its in-flight table,
 * reads the replies that have come (receiving.c), checks for losses if that is due (recovery.c),
 * and sends one batch as a transaction (sending.c, transaction.c). Results go back by the mailbox.
 *
 * Redis loses only the end of its history. So if requests go in the order of submission, and lost
 * edits go again before anything else, no job that Redis holds can lack an earlier edit. */
#pragma once
#include "queue/command.h"
#include "queue/connection.h"
#include "queue/token.h"
#include "sdk/client/in_flight.h"

enum { YARD_FIRST_AUDIT_MS = 2000 }; /* how long a request may go unanswered before it is sought */

typedef struct {
    yard_url url;
    yard_token name;
    uint32_t timeout_ms, once_ms;
    bool is_verbatim; /* see verbatim.h */
    yard_mailbox mailbox;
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
} yard_io_thread;

/* NULL, or why it failed. The thread does this itself, unless the client is verbatim. */
const char *yard_io_thread_connect(yard_io_thread *io);

/* The thread's function, given an I/O thread. It returns when the mailbox is closed. */
void *yard_io_thread_run(void *argument);

/* sending.c: sends one batch. True if there may be more to send at once. */
bool yard_io_thread_send(yard_io_thread *io);

/* sending.c: ends jobs that are cancelled or late, and queues those whose backoff is over. */
void yard_io_thread_sweep(yard_io_thread *io);

/* receiving.c: reads what has come, and waits for nothing more. */
void yard_io_thread_receive(yard_io_thread *io);

/* receiving.c: carries out and ends a YARD_REQUEST_FETCH. */
void yard_io_thread_fetch(yard_io_thread *io, yard_client_request *request);

/* receiving.c: begins a blocking pop if none is under way and the game has room. */
void yard_io_thread_listen(yard_io_thread *io);

/* receiving.c: reads the reply list to its end. False if that could not be done. */
bool yard_io_thread_drain(yard_io_thread *io);

/* recovery.c: finds what Redis or a connection has lost, and queues it to be sent again. Like
 * draining, it needs all earlier pops to have been read. */
void yard_io_thread_audit(yard_io_thread *io);
