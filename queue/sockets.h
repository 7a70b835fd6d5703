/* Open sockets to Redis servers, which the connections of all partitions share. A connection gives
 * its socket back when it has nothing to do, and later borrows any that leads to the same server,
 * by the identity of yard_connection_inspect. Every call is safe from any thread. */
#pragma once
#include "queue/connection.h"

typedef struct yard_sockets yard_sockets;

/* NULL if memory ran out. */
yard_sockets *yard_sockets_create(void);

/* Accepts NULL. */
void yard_sockets_destroy(yard_sockets *sockets);

/* If the connection is open, it must have been inspected and must expect no reply. It then counts
 * as closed. */
void yard_sockets_give_back(yard_sockets *sockets, yard_connection *connection);

/* Reopens a connection that gave its socket back, with a new socket if none is free. It stays
 * closed if the partition is no longer on that server. Any other connection is left as it is. */
void yard_sockets_borrow(yard_sockets *sockets, yard_connection *connection);
